//! Judging and choosing models: folds, metrics, cross-validation and grid search.

mod comparison;
mod defaults;
mod grid;
mod judge;
mod metrics;
mod path;
mod reports;
mod scores;
mod search;
mod trials;
mod tuned;
mod typed;
mod usual;
mod validate;

pub use comparison::{Comparison, Contender};
pub(crate) use judge::{Answers, Judge};
pub(crate) use metrics::mean;
pub use metrics::{CalibrationBin, Ranking, calibration_curve};
pub use metrics::{Confusion, Metric, Residuals, auc, average_precision, log_loss};
pub use metrics::{Cut, Threshold};
pub use reports::SearchReport;
pub use scores::{FoldScore, Scores};
pub use search::Search;
pub use tuned::{Candidate, Searched};
pub use typed::{CrossValidation, GridSearch, Tuned};
pub use usual::usual_for_classes;
pub use validate::Validation;

pub use crate::estimators::Estimator;
pub use crate::folds::Folds;
