//! The reproducing kernels of two Banach spaces, as plain kernels.

use super::shaped::check_length;
use crate::space::{Exponent, formulas};
use crate::{Definiteness, Kernel, Point, Result, Spec};

/// M(qa)^((p−2)/p) · M((q−1)a + b), where M is a moment generating function and inputs are first
/// divided by the width, which is 1 by default.
///
/// For the uniform law M(x) = Π sinh(x_k) / x_k, and the kernel is asymmetric unless p = 2. For
/// the normal law M(x) = exp(‖x‖² / 2), and the kernel is positive definite at every p.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mgf {
    gaussian: bool,
    exponent: Exponent,
    width: f64,
}

impl Mgf {
    /// The kernel of the `mgf` space, for the uniform law on [−1, 1]^d.
    pub fn new(exponent: Exponent) -> Self {
        Self { gaussian: false, exponent, width: 1.0 }
    }

    /// The kernel of the `mgf-gaussian` space, for the standard normal law.
    pub fn gaussian(exponent: Exponent) -> Self {
        Self { gaussian: true, ..Self::new(exponent) }
    }

    /// Sets the width.
    pub fn width(self, width: f64) -> Self {
        Self { width, ..self }
    }

    pub(super) fn read(spec: &mut Spec, gaussian: bool) -> Result<Self> {
        let exponent = Exponent::read(spec)?.unwrap_or(Exponent::HILBERT);
        Ok(Self { gaussian, exponent, width: spec.take("width").unwrap_or(1.0) })
    }
}

impl Kernel for Mgf {
    fn eval(&self, a: &Point, b: &Point) -> f64 {
        self.log_eval(a, b).exp()
    }

    fn log_eval(&self, a: &Point, b: &Point) -> f64 {
        formulas::log_mgf_kernel(self.gaussian, self.exponent.q(), self.width, a.row(), b.row())
    }

    fn definiteness(&self, _: usize) -> Definiteness {
        match self.gaussian || self.exponent == Exponent::HILBERT {
            true => Definiteness::PositiveDefinite,
            false => Definiteness::Asymmetric,
        }
    }

    fn validate(&self) -> Result<()> {
        check_length("width", Some(self.width))
    }

    fn spec(&self) -> Option<String> {
        let spec = Spec::new(if self.gaussian { "mgf-gaussian" } else { "mgf" });
        Some(self.exponent.write(spec.with("width", self.width)).to_string())
    }
}

/// The kernel of the `twinpeak` space, which is symmetric but positive definite only at p = 2.
///
/// By default the width is 1 and p = 3/2. It is then the product over features of
/// A exp(−z²)(4z⁶ + 9z⁴ − 18z² + 15), where z = (a_k − b_k) / width and A = (4π²/25)^(1/6) / 243.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Twinpeak {
    exponent: Exponent,
    width: f64,
    /// Each feature contributes a factor even where both inputs are zero, so the count is fixed
    /// by the training data and a narrower or wider query does not change it.
    features: Option<u32>,
}

impl Twinpeak {
    /// The kernel for the given exponent.
    pub fn new(exponent: Exponent) -> Self {
        Self { exponent, width: 1.0, features: None }
    }

    /// Sets the width.
    pub fn width(self, width: f64) -> Self {
        Self { width, ..self }
    }

    pub(super) fn read(spec: &mut Spec) -> Result<Self> {
        let exponent = Exponent::read(spec)?.unwrap_or(Self::default().exponent);
        let width = spec.take("width").unwrap_or(1.0);
        Ok(Self { exponent, width, features: spec.take_count("features")? })
    }
}

impl Default for Twinpeak {
    fn default() -> Self {
        Self::new(Exponent::from_p(1.5).expect("3/2 is in range"))
    }
}

impl Kernel for Twinpeak {
    fn eval(&self, a: &Point, b: &Point) -> f64 {
        let features = self.features.map_or(a.features().max(b.features()), |count| count as usize);
        formulas::twinpeak_kernel(self.exponent.q(), self.width, features, a.row(), b.row())
    }

    fn definiteness(&self, _: usize) -> Definiteness {
        match self.exponent == Exponent::HILBERT {
            true => Definiteness::PositiveDefinite,
            false => Definiteness::Indefinite,
        }
    }

    fn validate(&self) -> Result<()> {
        check_length("width", Some(self.width))
    }

    fn spec(&self) -> Option<String> {
        let spec = self.exponent.write(Spec::new("twinpeak").with("width", self.width));
        Some(spec.with("features", self.features.map(f64::from)).to_string())
    }

    fn adapt(&self, training: &crate::Batch) -> Result<Option<crate::SharedKernel>> {
        let features = self.features.or(Some(training.features() as u32));
        Ok(Some(std::sync::Arc::new(Self { features, ..*self })))
    }
}
