//! Kernels of the dot product.

use super::built_in::{built_in, leaf};
use crate::tree::Formula;

/// The dot product ⟨a, b⟩.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Linear;

/// The polynomial kernel (gamma ⟨a, b⟩ + coef0)^degree. It is indefinite if coef0 is negative.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Polynomial {
    degree: u32,
    gamma: Option<f64>,
    coef0: f64,
}

impl Polynomial {
    /// The kernel of a degree up to 1,000, with coef0 = 0 and the default gamma of [`Rbf`](super::Rbf).
    pub fn new(degree: u32) -> Self {
        Self { degree, gamma: None, coef0: 0.0 }
    }

    /// Sets the factor of the dot product.
    pub fn gamma(self, gamma: f64) -> Self {
        Self { gamma: Some(gamma), ..self }
    }

    /// Sets the constant term.
    pub fn coef0(self, coef0: f64) -> Self {
        Self { coef0, ..self }
    }
}

/// The indefinite kernel tanh(gamma ⟨a, b⟩ + coef0).
///
/// By default coef0 = 0, and gamma is as for [`Rbf`](super::Rbf).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sigmoid {
    gamma: Option<f64>,
    coef0: f64,
}

impl Sigmoid {
    /// tanh(gamma ⟨a, b⟩).
    pub fn with_gamma(gamma: f64) -> Self {
        Self { gamma: Some(gamma), coef0: 0.0 }
    }

    /// Sets the constant term.
    pub fn coef0(self, coef0: f64) -> Self {
        Self { coef0, ..self }
    }
}

built_in!(Linear, |_| leaf(Formula::Linear, None));
built_in!(Polynomial, |&Self { degree, gamma, coef0 }| {
    leaf(Formula::Polynomial { degree, coef0 }, gamma)
});
built_in!(Sigmoid, |&Self { gamma, coef0 }| leaf(Formula::Sigmoid { coef0 }, gamma));
