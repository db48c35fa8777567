//! The Gaussian kernel.

use super::shaped::{Shaped, check_length, check_scale, shaped_kernel, spread};
use crate::gram::{Metric, Profile, Shape};
use crate::{Definiteness, Domain, Points, Result, Scale, ScaleKind, Spec};

/// The Gaussian kernel exp(−gamma ‖a − b‖²), where gamma = 1 / (2 sigma²).
///
/// By default an estimator sets gamma to 1 / (features × variance of the training data).
/// Outside an estimator that default is 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rbf {
    gamma: Option<f64>,
    sigma: Option<f64>,
}

impl Rbf {
    /// exp(−gamma ‖a − b‖²).
    pub fn with_gamma(gamma: f64) -> Self {
        Self { gamma: Some(gamma), sigma: None }
    }

    /// exp(−‖a − b‖² / (2 sigma²)).
    pub fn with_sigma(sigma: f64) -> Self {
        Self { gamma: None, sigma: Some(sigma) }
    }

    fn given_gamma(&self) -> Option<f64> {
        self.gamma.or(self.sigma.map(|sigma| 0.5 / (sigma * sigma)))
    }

    pub(super) fn read(spec: &mut Spec) -> Result<Self> {
        let (gamma, sigma) = (spec.take("gamma"), spec.take("sigma"));
        crate::ensure!(gamma.and(sigma).is_none(), Parameter, "rbf takes gamma or sigma, not both");
        Ok(Self { gamma, sigma })
    }
}

impl Shaped for Rbf {
    const DOMAIN: Domain = Domain::Any;
    const IS_NON_NEGATIVE: bool = true;

    fn shape(&self) -> Shape {
        Shape::new(Metric::SquaredDistance, Profile::Decay, self.given_gamma().unwrap_or(1.0))
    }

    fn describe(&self) -> Spec {
        Spec::new("rbf").with("gamma", self.gamma).with("sigma", self.sigma)
    }

    fn check(&self) -> Result<()> {
        check_scale("gamma", self.gamma).and(check_length("sigma", self.sigma))
    }

    fn scale(&self) -> Option<Scale> {
        Some(Scale { name: "gamma", kind: ScaleKind::Gamma, value: self.given_gamma() })
    }

    fn scaled_to(&self, points: &Points) -> Self {
        Self::with_gamma(1.0 / spread(points))
    }

    fn claim(&self, _features: usize) -> Definiteness {
        Definiteness::PositiveDefinite
    }
}

shaped_kernel!(Rbf);
