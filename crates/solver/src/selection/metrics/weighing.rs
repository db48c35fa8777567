//! The weights and means that metrics share.

use rkbs_kernel::{Result, ensure};

use crate::training::row_weights;

/// Checks that each true value has one prediction, and gives each its weight.
pub(super) fn scoring_weights(
    truths: usize,
    predictions: usize,
    weights: Option<&[f64]>,
) -> Result<Vec<f64>> {
    ensure!(
        truths == predictions,
        Data,
        "there are {predictions} predictions for {truths} true values"
    );
    match weights {
        // One chunk of a stream may well be empty or weightless.
        Some(weights) if weights.len() != truths || weights.iter().any(|&weight| weight != 0.0) => {
            row_weights(truths, truths, Some(weights))
        }
        Some(weights) => Ok(weights.to_vec()),
        None => Ok(vec![1.0; truths]),
    }
}

/// NaN if there are no values.
pub(crate) fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}
