//! The Matérn kernels, of which the Laplacian is the roughest.

use super::shaped::{Shaped, check_length, shaped_kernel, spread};
use crate::gram::{Metric, Profile, Shape};
use crate::{Definiteness, Domain, Points, Result, Scale, ScaleKind, Spec, ensure};

/// The Matérn kernel of smoothness nu. With r = √(2 nu) ‖a − b‖ / sigma it is exp(−r) for
/// nu = 1/2, (1 + r) exp(−r) for 3/2, and (1 + r + r²/3) exp(−r) for 5/2.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Matern {
    nu: f64,
    sigma: Option<f64>,
}

impl Matern {
    /// The kernel for nu = 0.5, 1.5 or 2.5. Unless sigma is set, an estimator makes it
    /// √(features × variance of the training data).
    pub fn new(nu: f64) -> Self {
        Self { nu, sigma: None }
    }

    /// Sets the length scale.
    pub fn sigma(self, sigma: f64) -> Self {
        Self { sigma: Some(sigma), ..self }
    }

    pub(super) fn read(spec: &mut Spec) -> Self {
        Self { nu: spec.take("nu").unwrap_or(1.5), sigma: spec.take("sigma") }
    }
}

impl Shaped for Matern {
    const DOMAIN: Domain = Domain::Any;
    const IS_NON_NEGATIVE: bool = true;

    fn shape(&self) -> Shape {
        let scale = 2.0 * self.nu / self.sigma.unwrap_or(1.0).powi(2);
        Shape::new(Metric::SquaredDistance, Profile::Matern { order: self.nu as u32 }, scale)
    }

    fn describe(&self) -> Spec {
        Spec::new("matern").with("nu", self.nu).with("sigma", self.sigma)
    }

    fn check(&self) -> Result<()> {
        let nu = self.nu;
        let known = [0.5, 1.5, 2.5].contains(&nu);
        ensure!(known, Parameter, "the nu of matern must be 0.5, 1.5 or 2.5, but is {nu:?}");
        check_length("sigma", self.sigma)
    }

    fn scale(&self) -> Option<Scale> {
        Some(Scale { name: "sigma", kind: ScaleKind::Length, value: self.sigma })
    }

    fn scaled_to(&self, points: &Points) -> Self {
        self.sigma(spread(points).sqrt())
    }

    fn claim(&self, _features: usize) -> Definiteness {
        Definiteness::PositiveDefinite
    }
}

/// The Laplacian kernel exp(−‖a − b‖ / sigma), of the Euclidean distance.
///
/// The default sigma is that of [`Matern`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Laplacian {
    sigma: Option<f64>,
}

impl Laplacian {
    /// The kernel of the given length scale.
    pub fn with_sigma(sigma: f64) -> Self {
        Self { sigma: Some(sigma) }
    }

    pub(super) fn read(spec: &mut Spec) -> Self {
        Self { sigma: spec.take("sigma") }
    }

    fn as_matern(self) -> Matern {
        Matern { nu: 0.5, sigma: self.sigma }
    }
}

impl Shaped for Laplacian {
    const DOMAIN: Domain = Domain::Any;
    const IS_NON_NEGATIVE: bool = true;

    fn shape(&self) -> Shape {
        self.as_matern().shape()
    }

    fn describe(&self) -> Spec {
        Spec::new("laplacian").with("sigma", self.sigma)
    }

    fn check(&self) -> Result<()> {
        self.as_matern().check()
    }

    fn scale(&self) -> Option<Scale> {
        self.as_matern().scale()
    }

    fn scaled_to(&self, points: &Points) -> Self {
        Self { sigma: self.as_matern().scaled_to(points).sigma }
    }

    fn claim(&self, _features: usize) -> Definiteness {
        Definiteness::PositiveDefinite
    }
}

shaped_kernel!(Matern, Laplacian);
