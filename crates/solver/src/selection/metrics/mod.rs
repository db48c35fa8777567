//! Measures of how good predictions are.

mod confusion;
mod metric;
mod probabilities;
mod ranking;
mod residuals;
mod threshold;
mod weighing;

pub use confusion::Confusion;
pub(super) use metric::Evidence;
pub use metric::Metric;
pub(super) use probabilities::weighted_log_loss;
pub use probabilities::{CalibrationBin, calibration_curve, log_loss};
pub use ranking::{Ranking, auc, average_precision};
pub use residuals::Residuals;
pub use threshold::{Cut, Threshold};
pub(crate) use weighing::mean;
