//! Judging and choosing models: folds, metrics, cross-validation and grid search.

mod defaults;
mod estimators;
mod grid;
mod judge;
mod metrics;
mod scores;
mod search;
mod trials;
mod tuned;
mod validate;

pub(crate) use defaults::{penalty_unit, space_penalties};
pub use estimators::Estimator;
pub(crate) use judge::{Answers, Judged};
pub(crate) use metrics::mean;
pub use metrics::{CalibrationBin, Evidence, Ranking, calibration_curve};
pub use metrics::{Confusion, Metric, Residuals, auc, average_precision, log_loss, weighted_auc};
pub use scores::{FoldScore, Scores};
pub use search::GridSearch;
pub(crate) use trials::Rows;
pub use tuned::{Candidate, Tuned};
pub use validate::{CrossValidation, Plan};

pub use crate::folds::Folds;
