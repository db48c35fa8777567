//! Kernels on counts and histograms.

use super::built_in::{built_in, leaf};
use crate::tree::Formula;

/// The χ² kernel exp(−gamma Σ (a_k − b_k)² / (a_k + b_k)).
///
/// Training refuses a negative value, and in a query one counts as zero. By default an estimator
/// sets gamma to one over the mean of that sum between training rows.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Chi2(Option<f64>);

impl Chi2 {
    /// The kernel with the given factor on the sum.
    pub fn with_gamma(gamma: f64) -> Self {
        Self(Some(gamma))
    }
}

/// The histogram intersection kernel Σ min(a_k, b_k). It treats negative values as [`Chi2`] does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Intersection;

built_in!(Chi2, |&Self(gamma)| leaf(Formula::Chi2, gamma));
built_in!(Intersection, |_| leaf(Formula::Intersection, None));
