//! Kernels on counts and histograms.

use super::shaped::{Shaped, check_scale, mean_metric, shaped_kernel};
use crate::gram::{Metric, Profile, Shape};
use crate::{Definiteness, Domain, Points, Result, Scale, ScaleKind, Spec};

/// The χ² kernel exp(−gamma Σ (a_k − b_k)² / (a_k + b_k)).
///
/// Training refuses a negative value, and in a query one counts as zero. By default an estimator
/// sets gamma to one over the mean of that sum between training rows.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Chi2 {
    pub(super) gamma: Option<f64>,
}

impl Chi2 {
    /// The kernel with the given factor on the sum.
    pub fn with_gamma(gamma: f64) -> Self {
        Self { gamma: Some(gamma) }
    }
}

impl Shaped for Chi2 {
    const DOMAIN: Domain = Domain::Counts;
    const IS_NON_NEGATIVE: bool = true;

    fn shape(&self) -> Shape {
        Shape::new(Metric::ChiSquared, Profile::Decay, self.gamma.unwrap_or(1.0))
    }

    fn describe(&self) -> Spec {
        Spec::new("chi2").with("gamma", self.gamma)
    }

    fn check(&self) -> Result<()> {
        check_scale("gamma", self.gamma)
    }

    fn scale(&self) -> Option<Scale> {
        Some(Scale { name: "gamma", kind: ScaleKind::SumFactor, value: self.gamma })
    }

    fn scaled_to(&self, points: &Points) -> Self {
        Self::with_gamma(mean_metric(Metric::ChiSquared, points).unwrap_or(1.0).recip())
    }

    fn claim(&self, _features: usize) -> Definiteness {
        Definiteness::PositiveDefinite
    }
}

/// The histogram intersection kernel Σ min(a_k, b_k). It treats negative values as [`Chi2`] does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Intersection;

impl Shaped for Intersection {
    const DOMAIN: Domain = Domain::Counts;
    const IS_NON_NEGATIVE: bool = true;

    fn shape(&self) -> Shape {
        Shape::new(Metric::Minimum, Profile::Identity, 1.0)
    }

    fn describe(&self) -> Spec {
        Spec::new("intersection")
    }

    fn check(&self) -> Result<()> {
        Ok(())
    }

    fn scale(&self) -> Option<Scale> {
        None
    }

    fn scaled_to(&self, _points: &Points) -> Self {
        Self
    }

    fn claim(&self, _features: usize) -> Definiteness {
        Definiteness::PositiveDefinite
    }
}

shaped_kernel!(Chi2, Intersection);
