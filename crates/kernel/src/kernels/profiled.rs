//! A function of the user's own, applied to a distance or a dot product.

use std::sync::Arc;

use crate::gram::{Gram, Metric, ProfiledGram};
use crate::{Batch, Definiteness, Kernel, Point};

/// profile(metric(a, b)), for any function as the profile.
///
/// It runs nearly as fast as a built-in kernel. The profile is replaced by piecewise polynomials that
/// agree with it to rounding, and is itself called only near kinks and jumps.
///
/// ```
/// # use rkbs_kernel::kernels::Profiled;
/// let cauchy = Profiled::of_squared_distance(|s| 1.0 / (1.0 + s));
/// ```
#[derive(Clone)]
pub struct Profiled {
    metric: Metric,
    profile: Arc<dyn Fn(f64) -> f64 + Send + Sync>,
    definiteness: Definiteness,
}

impl Profiled {
    fn new(metric: Metric, profile: impl Fn(f64) -> f64 + Send + Sync + 'static) -> Self {
        Self { metric, profile: Arc::new(profile), definiteness: Definiteness::Unknown }
    }

    /// A function of ‖a − b‖².
    pub fn of_squared_distance(profile: impl Fn(f64) -> f64 + Send + Sync + 'static) -> Self {
        Self::new(Metric::SquaredDistance, profile)
    }

    /// A function of ⟨a, b⟩.
    pub fn of_dot(profile: impl Fn(f64) -> f64 + Send + Sync + 'static) -> Self {
        Self::new(Metric::Dot, profile)
    }

    /// Claims that the kernel is positive definite, which spares each fit a test of that.
    pub fn positive_definite(self) -> Self {
        Self { definiteness: Definiteness::PositiveDefinite, ..self }
    }
}

impl Kernel for Profiled {
    fn eval(&self, a: &Point, b: &Point) -> f64 {
        (self.profile)(self.metric.between(1.0, a.row(), b.row()))
    }

    fn definiteness(&self, _features: usize) -> Definiteness {
        self.definiteness
    }

    fn gram(&self, sources: &Batch) -> Option<Box<dyn Gram>> {
        ProfiledGram::bind(self.metric, self.profile.clone(), sources.points()?)
    }
}
