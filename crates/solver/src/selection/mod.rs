//! Judging and choosing models: folds, metrics, cross-validation and grid search.

mod defaults;
mod grid;
mod judge;
mod metrics;
mod path;
mod scores;
mod search;
mod trials;
mod tuned;
mod typed;
mod validate;

pub(crate) use judge::{Answers, Judge};
pub(crate) use metrics::mean;
pub use metrics::{CalibrationBin, Ranking, calibration_curve};
pub use metrics::{Confusion, Metric, Residuals, auc, average_precision, log_loss, weighted_auc};
pub use scores::{FoldScore, Scores};
pub use search::Search;
pub use tuned::{Candidate, Searched};
pub use typed::{CrossValidation, GridSearch, Tuned};
pub use validate::Validation;

pub use crate::estimators::Estimator;
pub use crate::folds::Folds;
