//! Kernels of the difference between two points.

use super::built_in::{built_in, leaf};
use crate::tree::Formula;

/// The Gaussian kernel exp(−gamma ‖a − b‖²), where gamma = 1 / (2 sigma²).
///
/// By default an estimator sets gamma to 1 / (features × variance of the training data).
/// Outside an estimator that default is 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rbf {
    by_sigma: bool,
    scale: Option<f64>,
}

impl Rbf {
    /// exp(−gamma ‖a − b‖²).
    pub fn with_gamma(gamma: f64) -> Self {
        Self { by_sigma: false, scale: Some(gamma) }
    }

    /// exp(−‖a − b‖² / (2 sigma²)).
    pub fn with_sigma(sigma: f64) -> Self {
        Self { by_sigma: true, scale: Some(sigma) }
    }
}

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
}

/// The Laplacian kernel exp(−‖a − b‖ / sigma), of the Euclidean distance.
///
/// The default sigma is that of [`Matern`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Laplacian(Option<f64>);

impl Laplacian {
    /// The kernel of the given length scale.
    pub fn with_sigma(sigma: f64) -> Self {
        Self(Some(sigma))
    }
}

/// exp(−Σ |a_k − b_k| / sigma). scikit-learn calls it `laplacian`, with gamma = 1 / sigma.
///
/// By default an estimator sets sigma to the mean of that sum between training rows.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Manhattan(Option<f64>);

impl Manhattan {
    /// The kernel of the given length scale.
    pub fn with_sigma(sigma: f64) -> Self {
        Self(Some(sigma))
    }
}

/// The product over features of sin(πz) / πz, where z = (a_k − b_k) / width.
///
/// By default an estimator sets the width to √(features × variance of the training data).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sinc(Option<f64>);

impl Sinc {
    /// The kernel whose first zero lies at the given width.
    pub fn with_width(width: f64) -> Self {
        Self(Some(width))
    }
}

/// sin(πr) / πr, where r = ‖a − b‖ / width. It is positive definite up to three features only.
///
/// The default width is that of [`Sinc`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RadialSinc(Option<f64>);

impl RadialSinc {
    /// The kernel whose first zero lies at the given width.
    pub fn with_width(width: f64) -> Self {
        Self(Some(width))
    }
}

built_in!(Rbf, |&Self { by_sigma, scale }| leaf(Formula::Rbf { by_sigma }, scale));
built_in!(Matern, |&Self { nu, sigma }| leaf(Formula::Matern { nu }, sigma));
built_in!(Laplacian, |&Self(sigma)| leaf(Formula::Laplacian, sigma));
built_in!(Manhattan, |&Self(sigma)| leaf(Formula::Manhattan, sigma));
built_in!(Sinc, |&Self(width)| leaf(Formula::Sinc, width));
built_in!(RadialSinc, |&Self(width)| leaf(Formula::RadialSinc, width));
