//! Kernels of the dot product.

use super::shaped::{Shaped, check_scale, shaped_kernel, spread};
use crate::gram::{Metric, Profile, Shape};
use crate::{Definiteness, Domain, Points, Result, Scale, ScaleKind, Spec, check, ensure};

/// The dot product ⟨a, b⟩.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Linear;

impl Shaped for Linear {
    const DOMAIN: Domain = Domain::Any;
    const IS_NON_NEGATIVE: bool = false;

    fn shape(&self) -> Shape {
        Shape::LINEAR
    }

    fn describe(&self) -> Spec {
        Spec::new("linear")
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

/// gamma ⟨a, b⟩ + coef0, where gamma defaults as it does for [`Rbf`](super::Rbf).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Affine {
    gamma: Option<f64>,
    coef0: f64,
}

impl Affine {
    fn read(spec: &mut Spec) -> Self {
        Self { gamma: spec.take("gamma"), coef0: spec.take("coef0").unwrap_or(0.0) }
    }

    fn describe(self, spec: Spec) -> Spec {
        spec.with("gamma", self.gamma).with("coef0", self.coef0)
    }

    fn check(self) -> Result<()> {
        check_scale("gamma", self.gamma).and(check::finite("coef0", self.coef0))
    }

    fn scale(self) -> Scale {
        Scale { name: "gamma", kind: ScaleKind::DotFactor, value: self.gamma }
    }
}

/// The polynomial kernel (gamma ⟨a, b⟩ + coef0)^degree. It is indefinite if coef0 is negative.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Polynomial {
    degree: u32,
    inner: Affine,
}

impl Polynomial {
    /// The kernel of a degree up to 1,000, with coef0 = 0 and the default gamma of [`Rbf`](super::Rbf).
    pub fn new(degree: u32) -> Self {
        Self { degree, inner: Affine::default() }
    }

    /// Sets the factor of the dot product.
    pub fn gamma(mut self, gamma: f64) -> Self {
        self.inner.gamma = Some(gamma);
        self
    }

    /// Sets the constant term.
    pub fn coef0(mut self, coef0: f64) -> Self {
        self.inner.coef0 = coef0;
        self
    }

    pub(super) fn read(spec: &mut Spec) -> Result<Self> {
        Ok(Self { degree: spec.take_count("degree")?.unwrap_or(3), inner: Affine::read(spec) })
    }
}

impl Shaped for Polynomial {
    const DOMAIN: Domain = Domain::Any;
    const IS_NON_NEGATIVE: bool = false;

    fn shape(&self) -> Shape {
        let profile = Profile::Power { degree: self.degree, offset: self.inner.coef0 };
        Shape::new(Metric::Dot, profile, self.inner.gamma.unwrap_or(1.0))
    }

    fn describe(&self) -> Spec {
        self.inner.describe(Spec::new("poly").with("degree", f64::from(self.degree)))
    }

    fn check(&self) -> Result<()> {
        ensure!(
            self.degree <= 1000,
            Parameter,
            "degree must be at most 1000, but is {}",
            self.degree
        );
        self.inner.check()
    }

    fn scale(&self) -> Option<Scale> {
        Some(self.inner.scale())
    }

    fn scaled_to(&self, points: &Points) -> Self {
        self.gamma(1.0 / spread(points))
    }

    fn claim(&self, _features: usize) -> Definiteness {
        match self.inner.coef0 >= 0.0 {
            true => Definiteness::PositiveDefinite,
            false => Definiteness::Indefinite,
        }
    }
}

/// The indefinite kernel tanh(gamma ⟨a, b⟩ + coef0).
///
/// By default coef0 = 0, and gamma is as for [`Rbf`](super::Rbf).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sigmoid(Affine);

impl Sigmoid {
    /// tanh(gamma ⟨a, b⟩).
    pub fn with_gamma(gamma: f64) -> Self {
        Self(Affine { gamma: Some(gamma), coef0: 0.0 })
    }

    /// Sets the constant term.
    pub fn coef0(self, coef0: f64) -> Self {
        Self(Affine { coef0, ..self.0 })
    }

    pub(super) fn read(spec: &mut Spec) -> Self {
        Self(Affine::read(spec))
    }
}

impl Shaped for Sigmoid {
    const DOMAIN: Domain = Domain::Any;
    const IS_NON_NEGATIVE: bool = false;

    fn shape(&self) -> Shape {
        Shape::new(Metric::Dot, Profile::Tanh { offset: self.0.coef0 }, self.0.gamma.unwrap_or(1.0))
    }

    fn describe(&self) -> Spec {
        self.0.describe(Spec::new("sigmoid"))
    }

    fn check(&self) -> Result<()> {
        self.0.check()
    }

    fn scale(&self) -> Option<Scale> {
        Some(self.0.scale())
    }

    fn scaled_to(&self, points: &Points) -> Self {
        Self::with_gamma(1.0 / spread(points)).coef0(self.0.coef0)
    }

    fn claim(&self, _features: usize) -> Definiteness {
        Definiteness::Indefinite
    }
}

shaped_kernel!(Linear, Polynomial, Sigmoid);
