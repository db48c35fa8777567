//! The wrapped estimators and their settings.

use crate::space::Space;
use crate::{Class, Kernel, Observer, Scaling};

/// Declares the wrapper of an estimator, with its constructor and the listed settings.
macro_rules! wrap {
    ($name:ident $(<$label:ident>)?, new($($argument:tt)+), $($settings:tt)*) => {
        #[doc = concat!("[`rkbs::", stringify!($name), "`](crate::", stringify!($name), ") for linfa.")]
        #[derive(Clone)]
        #[must_use]
        pub struct $name $(<$label>)? (pub(super) crate::$name $(<$label>)?);

        impl $(<$label>)? From<crate::$name $(<$label>)?> for $name $(<$label>)? {
            fn from(estimator: crate::$name $(<$label>)?) -> Self {
                Self(estimator)
            }
        }

        impl $(<$label: Class>)? $name $(<$label>)? {
            constructor!($name, $($argument)+);
            settings!($name: scaling(scaling: Scaling) threads(threads: usize));
            settings!($name: observer(observer: impl Observer) $($settings)*);
        }
    };
}

macro_rules! constructor {
    ($name:ident, $argument:ident: $type:ty) => {
        #[doc = concat!("An estimator with the given ", stringify!($argument), " and default settings.")]
        pub fn new($argument: $type) -> Self {
            Self(crate::$name::new($argument))
        }
    };
}

/// Forwards builder methods. `..solver` stands for those of every SVM, `..classes` for those of
/// every classifier that weighs its classes.
macro_rules! settings {
    ($name:ident:) => {};
    ($name:ident: ..solver $($rest:tt)*) => {
        settings!($name: tolerance(tolerance: f64) max_iterations(steps: u64));
        settings!($name: cache_mb(megabytes: f64) probability(probability: bool) $($rest)*);
    };
    ($name:ident: ..classes $($rest:tt)*) => {
        settings!($name: class_weight(class: L, weight: f64) balanced(balanced: bool) $($rest)*);
    };
    ($name:ident: $method:ident($($argument:ident: $type:ty),*) $($rest:tt)*) => {
        #[doc = concat!(
            "See [`rkbs::", stringify!($name), "::", stringify!($method), "`]",
            "(crate::", stringify!($name), "::", stringify!($method), ")."
        )]
        pub fn $method(self $(, $argument: $type)*) -> Self {
            Self(self.0.$method($($argument),*))
        }

        settings!($name: $($rest)*);
    };
}

wrap!(Svc<L>, new(kernel: impl Kernel), c(c: f64) hard_margin() seed(seed: u64) ..classes ..solver);
wrap!(NuSvc<L>, new(kernel: impl Kernel), nu(nu: f64) seed(seed: u64) ..classes ..solver);
wrap!(BanachSvc<L>, new(space: impl Space + 'static), c(c: f64) seed(seed: u64) ..classes ..solver);
wrap!(Parzen<L>, new(kernel: impl Kernel),);
wrap!(ParzenDensity<L>, new(kernel: impl Kernel), priors(priors: impl IntoIterator<Item = (L, f64)>) ..classes);
wrap!(BanachParzen<L>, new(space: impl Space + 'static), tolerance(tolerance: f64) seed(seed: u64));
wrap!(Svr, new(kernel: impl Kernel), c(c: f64) epsilon(epsilon: f64) seed(seed: u64) ..solver);
wrap!(NuSvr, new(kernel: impl Kernel), c(c: f64) nu(nu: f64) seed(seed: u64) ..solver);
wrap!(OneClassSvm, new(kernel: impl Kernel), nu(nu: f64) ..solver);

/// An estimator whose model predicts the probability of `true`, as `Svm<_, Pr>` does in linfa-svm.
/// [`Svc::with_pr`] and its like make one.
#[derive(Clone)]
#[must_use]
pub struct WithPr<E>(pub(super) E);

macro_rules! with_pr {
    ($($name:ident $(.$setting:ident($value:expr))?),+) => {$(
        impl $name<bool> {
            /// Makes the model predict the probability of `true`, in place of the label.
            pub fn with_pr(self) -> WithPr<Self> {
                WithPr(self $(.$setting($value))?)
            }
        }
    )+};
}

with_pr!(
    Svc.probability(true),
    NuSvc.probability(true),
    BanachSvc.probability(true),
    ParzenDensity
);
