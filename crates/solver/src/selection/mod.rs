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

pub(crate) use defaults::target_unit;
pub use estimators::Estimator;
pub use metrics::{Confusion, Metric, Residuals, auc, weighted_auc};
pub use scores::{FoldScore, Scores};
pub use search::GridSearch;
pub(crate) use trials::Rows;
pub use tuned::{Candidate, Tuned};
pub use validate::{CrossValidation, Plan};

pub use crate::folds::Folds;
