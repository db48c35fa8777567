//! The exponential of the city-block distance.

use super::shaped::{Shaped, check_length, mean_metric, shaped_kernel};
use crate::gram::{Metric, Profile, Shape};
use crate::{Definiteness, Domain, Points, Result, Scale, ScaleKind, Spec};

/// exp(−Σ |a_k − b_k| / sigma). scikit-learn calls it `laplacian`, with gamma = 1 / sigma.
///
/// By default an estimator sets sigma to the mean of that sum between training rows.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Manhattan {
    pub(super) sigma: Option<f64>,
}

impl Manhattan {
    /// The kernel of the given length scale.
    pub fn with_sigma(sigma: f64) -> Self {
        Self { sigma: Some(sigma) }
    }
}

impl Shaped for Manhattan {
    const DOMAIN: Domain = Domain::Any;
    const IS_NON_NEGATIVE: bool = true;

    fn shape(&self) -> Shape {
        Shape::new(Metric::Manhattan, Profile::Decay, self.sigma.unwrap_or(1.0).recip())
    }

    fn describe(&self) -> Spec {
        Spec::new("manhattan").with("sigma", self.sigma)
    }

    fn check(&self) -> Result<()> {
        check_length("sigma", self.sigma)
    }

    fn scale(&self) -> Option<Scale> {
        Some(Scale { name: "sigma", kind: ScaleKind::SumDivisor, value: self.sigma })
    }

    fn scaled_to(&self, points: &Points) -> Self {
        Self::with_sigma(mean_metric(Metric::Manhattan, points).unwrap_or(1.0))
    }

    fn claim(&self, _features: usize) -> Definiteness {
        Definiteness::PositiveDefinite
    }
}

shaped_kernel!(Manhattan);
