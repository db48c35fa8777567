//! The marks that tell one kind of builder from another, and so decide which methods it has.

use crate::Method;

/// Any of the marks.
pub trait Mark: Clone + Send + Sync + 'static {}

impl<M: Clone + Send + Sync + 'static> Mark for M {}

/// It learns from kernel values.
#[derive(Clone)]
pub struct ByKernel;
/// It learns in the norm of a space.
#[derive(Clone)]
pub struct InSpace;
/// It learns its own kernel from a table.
#[derive(Clone)]
pub struct OnTable;

/// It predicts labels.
#[derive(Clone)]
pub struct Labels;
/// It predicts numbers.
#[derive(Clone)]
pub struct Values;
/// It flags outliers.
#[derive(Clone)]
pub struct Outliers;

/// The mark of a method.
pub trait Rule: Mark {
    /// Which one.
    const METHOD: Method;
}

/// A method that runs the solver.
pub trait Svm: Rule {}
/// A method with a penalty C.
pub trait Penalised: Rule {}
/// A method that takes any loss of its task.
pub trait AnyLoss: Rule {}
/// A method with a parameter nu.
pub trait Nu: Rule {}

/// One mark for each method.
#[allow(missing_docs)]
pub mod rule {
    use super::{AnyLoss, Method, Nu, Penalised, Rule, Svm};

    #[derive(Clone)]
    pub struct Svc;
    impl Rule for Svc {
        const METHOD: Method = Method::Svc;
    }
    impl Svm for Svc {}
    impl Penalised for Svc {}
    impl AnyLoss for Svc {}

    #[derive(Clone)]
    pub struct NuSvc;
    impl Rule for NuSvc {
        const METHOD: Method = Method::NuSvc;
    }
    impl Svm for NuSvc {}
    impl Nu for NuSvc {}

    #[derive(Clone)]
    pub struct Svr;
    impl Rule for Svr {
        const METHOD: Method = Method::Svr;
    }
    impl Svm for Svr {}
    impl Penalised for Svr {}
    impl AnyLoss for Svr {}

    #[derive(Clone)]
    pub struct NuSvr;
    impl Rule for NuSvr {
        const METHOD: Method = Method::NuSvr;
    }
    impl Svm for NuSvr {}
    impl Penalised for NuSvr {}
    impl Nu for NuSvr {}

    #[derive(Clone)]
    pub struct OneClass;
    impl Rule for OneClass {
        const METHOD: Method = Method::OneClass;
    }
    impl Svm for OneClass {}
    impl Nu for OneClass {}

    #[derive(Clone)]
    pub struct Parzen;
    impl Rule for Parzen {
        const METHOD: Method = Method::Parzen;
    }

    #[derive(Clone)]
    pub struct ParzenDensity;
    impl Rule for ParzenDensity {
        const METHOD: Method = Method::ParzenDensity;
    }
}
