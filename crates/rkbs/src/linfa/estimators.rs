//! The wrapped estimators and their settings.

use rkbs_solver::estimators::kinds::{
    AnyLoss, ByKernel, InSpace, Labels, Nu, Outliers, Penalised, Rule, Svm, Values, rule,
};

use crate::space::IntoSpace;
use crate::{Builder, Class, Kernel, Loss, Observer, Point, Scaling};

/// A setting that is handed on to the wrapped builder.
macro_rules! forward {
    ($method:ident($($argument:ident: $type:ty),*)) => {
        #[doc = concat!("See [`Builder::", stringify!($method), "`].")]
        pub fn $method(self $(, $argument: $type)*) -> Self {
            Self(self.0.$method($($argument),*))
        }
    };
}

/// A [`Builder`] for linfa. Use it by a name such as [`Svc`].
#[derive(Clone)]
#[must_use]
pub struct Params<R, W, Y, L>(pub(super) Builder<R, W, Y, L, Point>);

/// [`rkbs::Svc`](crate::Svc) for linfa.
pub type Svc<L> = Params<rule::Svc, ByKernel, Labels, L>;
/// [`rkbs::NuSvc`](crate::NuSvc) for linfa.
pub type NuSvc<L> = Params<rule::NuSvc, ByKernel, Labels, L>;
/// [`rkbs::BanachSvc`](crate::BanachSvc) for linfa.
pub type BanachSvc<L> = Params<rule::Svc, InSpace, Labels, L>;
/// [`rkbs::Parzen`](crate::Parzen) for linfa.
pub type Parzen<L> = Params<rule::Parzen, ByKernel, Labels, L>;
/// [`rkbs::ParzenDensity`](crate::ParzenDensity) for linfa.
pub type ParzenDensity<L> = Params<rule::ParzenDensity, ByKernel, Labels, L>;
/// [`rkbs::BanachParzen`](crate::BanachParzen) for linfa.
pub type BanachParzen<L> = Params<rule::Parzen, InSpace, Labels, L>;
/// [`rkbs::Svr`](crate::Svr) for linfa.
pub type Svr = Params<rule::Svr, ByKernel, Values, ()>;
/// [`rkbs::NuSvr`](crate::NuSvr) for linfa.
pub type NuSvr = Params<rule::NuSvr, ByKernel, Values, ()>;
/// [`rkbs::OneClassSvm`](crate::OneClassSvm) for linfa.
pub type OneClassSvm = Params<rule::OneClass, ByKernel, Outliers, ()>;

impl<R, W, Y, L> From<Builder<R, W, Y, L, Point>> for Params<R, W, Y, L> {
    fn from(estimator: Builder<R, W, Y, L, Point>) -> Self {
        Self(estimator)
    }
}

impl<R: Rule, Y, L: Class> Params<R, ByKernel, Y, L> {
    /// An estimator with the given kernel and default settings.
    pub fn new(kernel: impl Kernel) -> Self {
        Self(Builder::<R, ByKernel, Y, L, Point>::new(kernel))
    }
}

impl<R: Rule, Y, L: Class> Params<R, InSpace, Y, L> {
    /// An estimator in the given space, with default settings.
    pub fn new(space: impl IntoSpace) -> Self {
        Self(Builder::<R, InSpace, Y, L, Point>::new(space))
    }
}

impl<R, W, Y, L: Class> Params<R, W, Y, L> {
    forward!(scaling(scaling: Scaling));
    forward!(tolerance(tolerance: f64));
    forward!(seed(seed: u64));
    forward!(threads(threads: usize));
    forward!(observer(observer: impl Observer));
}

impl<R: Svm, W, Y, L: Class> Params<R, W, Y, L> {
    forward!(probability(probability: bool));
    forward!(max_iterations(steps: u64));
    forward!(cache_mb(megabytes: f64));
}

impl<R: Penalised, W, Y, L: Class> Params<R, W, Y, L> {
    forward!(c(c: f64));
}

impl<R: Nu, W, Y, L: Class> Params<R, W, Y, L> {
    forward!(nu(nu: f64));
}

impl<R: AnyLoss, W, Y, L: Class> Params<R, W, Y, L> {
    forward!(loss(loss: Loss));
}

impl Svr {
    forward!(epsilon(epsilon: f64));
}

impl<R, W, L: Class> Params<R, W, Labels, L> {
    forward!(class_weight(class: L, weight: f64));
    forward!(balanced(balanced: bool));
}

impl<L: Class> Svc<L> {
    forward!(hard_margin());
}

impl<L: Class> ParzenDensity<L> {
    forward!(priors(priors: impl IntoIterator<Item = (L, f64)>));
}

/// An estimator whose model predicts the probability of `true`, as `Svm<_, Pr>` does in linfa-svm.
/// The `with_pr` of [`Svc`] and its like makes one.
#[derive(Clone)]
#[must_use]
pub struct WithPr<E>(pub(super) E);

impl NuSvc<bool> {
    /// Makes the model predict the probability of `true`, in place of the label.
    pub fn with_pr(self) -> WithPr<Self> {
        WithPr(self.probability(true))
    }
}

impl<W> Params<rule::Svc, W, Labels, bool> {
    /// Makes the model predict the probability of `true`, in place of the label.
    pub fn with_pr(self) -> WithPr<Self> {
        WithPr(self.probability(true))
    }
}

impl ParzenDensity<bool> {
    /// Makes the model predict the probability of `true`, in place of the label.
    pub fn with_pr(self) -> WithPr<Self> {
        WithPr(self)
    }
}
