//! The reproducing kernels of two Banach spaces, as plain kernels.

use super::built_in::{built_in, leaf};
use crate::space::Exponent;
use crate::tree::Formula;

/// M(qa)^((p−2)/p) · M((q−1)a + b), where M is a moment generating function and inputs are first
/// divided by the width, which is 1 by default.
///
/// For the uniform law M(x) = Π sinh(x_k) / x_k, and the kernel is asymmetric unless p = 2. For
/// the normal law M(x) = exp(‖x‖² / 2), and the kernel is positive definite at every p.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mgf(Formula, Option<f64>);

impl Mgf {
    /// The kernel of the `mgf` space, for the uniform law on [−1, 1]^d.
    pub fn new(exponent: Exponent) -> Self {
        Self(Formula::Mgf(exponent), None)
    }

    /// The kernel of the `mgf-gaussian` space, for the standard normal law.
    pub fn gaussian(exponent: Exponent) -> Self {
        Self(Formula::MgfGaussian(exponent), None)
    }

    /// Sets the width.
    pub fn width(self, width: f64) -> Self {
        Self(self.0, Some(width))
    }
}

/// The kernel of the `twinpeak` space, which is symmetric but positive definite only at p = 2.
///
/// By default the width is 1 and p = 3/2. It is then the product over features of
/// A exp(−z²)(4z⁶ + 9z⁴ − 18z² + 15), where z = (a_k − b_k) / width and A = (4π²/25)^(1/6) / 243.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Twinpeak(Formula, Option<f64>);

impl Twinpeak {
    /// The kernel for the given exponent.
    pub fn new(exponent: Exponent) -> Self {
        Self(Formula::Twinpeak { exponent, features: None }, None)
    }

    /// Sets the width.
    pub fn width(self, width: f64) -> Self {
        Self(self.0, Some(width))
    }
}

impl Default for Twinpeak {
    fn default() -> Self {
        Self::new(Exponent::TWINPEAK)
    }
}

built_in!(Mgf, |&Self(formula, width)| leaf(formula, width));
built_in!(Twinpeak, |&Self(formula, width)| leaf(formula, width));
