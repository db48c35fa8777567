//! The options of cross-validation.

use clap::Args;
use rkbs::selection::Metric;
use rkbs_solver::selection::Validation;

/// How to split the rows, and what to measure.
#[derive(Args, Clone)]
#[command(next_help_heading = "Cross-validation")]
pub struct FoldOptions {
    /// The number of folds, which are stratified by class and shuffled by --seed
    #[arg(long, value_name = "N", default_value_t = Validation::default().count)]
    folds: usize,
    /// accuracy, balanced-accuracy, f1, mcc, auc, average-precision or log-loss; for regression mse,
    /// rmse, mae, pinball or r2 [default: auc or r2 for the table model; else accuracy, auc if a class
    /// is rare, mse, pinball for a quantile, or balanced-accuracy for one-class]
    #[arg(long)]
    metric: Option<Metric>,
}

impl FoldOptions {
    pub fn validation(&self, seed: u64) -> Validation {
        Validation { count: self.folds, seed, metric: self.metric, ..Validation::default() }
    }
}
