//! Measures of how good predictions are.

mod confusion;
mod metric;
mod probabilities;
mod ranking;
mod residuals;

pub use confusion::Confusion;
pub use metric::{Evidence, Metric};
pub(super) use probabilities::weighted_log_loss;
pub use probabilities::{CalibrationBin, calibration_curve, log_loss};
pub use ranking::{Ranking, auc, average_precision, weighted_auc};
pub use residuals::Residuals;
use rkbs_kernel::{Result, ensure};

use crate::training::row_weights;

/// Checks that each true value has one prediction, and gives each its weight.
fn scoring_weights(truths: usize, predictions: usize, weights: Option<&[f64]>) -> Result<Vec<f64>> {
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
