//! Every estimator. Each is one [`Builder`] around a plan.

mod builder;
mod fitting;
pub mod kinds;

pub use builder::Builder;
pub use fitting::Estimator;
use kinds::{ByKernel, InSpace, Labels, OnTable, Outliers, Values, rule};
use rkbs_kernel::Point;

/// The table model of classes. It learns its kernel from the columns, which need no preparing, and
/// chooses C unless one is given. Its loss is the logistic one, and it always has probabilities.
pub type TableClassifier<L> = Builder<rule::Svc, OnTable, Labels, L, Point>;

/// The table model of quantities, with the squared loss. It is otherwise like [`TableClassifier`].
pub type TableRegressor = Builder<rule::Svr, OnTable, Values, (), Point>;

/// The support vector classifier with a penalty C on margin errors.
///
/// It solves one problem for each pair of classes, and the pairs vote. `L` is the type of the
/// labels and `T` that of the inputs; both are inferred.
pub type Svc<L, T = Point> = Builder<rule::Svc, ByKernel, Labels, L, T>;

/// The support vector classifier whose parameter nu bounds the share of margin errors from above,
/// and that of support vectors from below. It is otherwise like [`Svc`].
pub type NuSvc<L, T = Point> = Builder<rule::NuSvc, ByKernel, Labels, L, T>;

/// Support vector regression, which ignores errors up to epsilon and penalises the rest by C.
pub type Svr<T = Point> = Builder<rule::Svr, ByKernel, Values, (), T>;

/// Support vector regression that finds its own epsilon, such that at most the share nu of the
/// rows has a larger error.
pub type NuSvr<T = Point> = Builder<rule::NuSvr, ByKernel, Values, (), T>;

/// Learns the region that holds most of the inputs, in order to flag outliers.
///
/// At most the share nu of the training rows is flagged: rows on the boundary count as inside.
pub type OneClassSvm<T = Point> = Builder<rule::OneClass, ByKernel, Outliers, (), T>;

/// The classifier that picks the class whose mean is nearest in the kernel's feature space.
///
/// The score of two classes is the function of norm one that best separates their means, shifted
/// to be zero midway. Row weights shape the means. Class weights cannot move them, and only leave
/// out a class of weight zero. A fit takes time quadratic in the rows, and no matrix of that size.
pub type Parzen<L, T = Point> = Builder<rule::Parzen, ByKernel, Labels, L, T>;

/// The classifier that picks the class of highest prior × kernel density, with probabilities.
///
/// The kernel must never be negative. The score of two classes is the logarithm of their odds,
/// which stays exact far from the data if the kernel has
/// [`log_eval`](rkbs_kernel::Kernel::log_eval). Where no class has any density, the priors decide.
/// By default a class's prior is its share of all weight, and a scale that is left open follows
/// Scott's rule, so that it shrinks with the rows.
pub type ParzenDensity<L, T = Point> = Builder<rule::ParzenDensity, ByKernel, Labels, L, T>;

/// The support vector classifier that measures its function in the p-norm of a Banach space.
///
/// For each pair of classes it minimises ‖f‖²/2 + C Σ max(0, 1 − y (f(x) + offset)). With p below 2
/// it learns which nodes matter, as its [`spectrum`](crate::NodeExpansion::spectrum) shows, or in a
/// sum which [parts](crate::Classifier::learned_sum) do. The tolerance bounds the relative duality gap
/// of the very function in the model, and a grid of nodes is refined until the objective changes by
/// less than that too.
pub type BanachSvc<L> = Builder<rule::Svc, InSpace, Labels, L, Point>;

/// The regression that measures its function in the p-norm of a Banach space.
///
/// It minimises ‖f‖²/2 + C Σ max(0, |y − f(x) − offset| − epsilon), and is otherwise like
/// [`BanachSvc`].
pub type BanachSvr = Builder<rule::Svr, InSpace, Values, (), Point>;

/// The [`Parzen`] classifier of a Banach space. A fit takes time linear in the rows.
///
/// A grid of nodes is refined until the scores change by less than the tolerance, as a share of the
/// distance between the classes.
pub type BanachParzen<L> = Builder<rule::Parzen, InSpace, Labels, L, Point>;
