//! The options of cross-validation.

use clap::Args;
use rkbs::data::Label;
use rkbs::selection::{Metric, Scores};
use rkbs::{Method, Points, Result, Scaling};
use rkbs_kernel::ensure;
use rkbs_solver::selection::Plan;
use rkbs_solver::{AnyEstimator, TargetKind};

/// Data is wide and sparse from this many features, with at most this share of values other than zero.
const WIDE_FEATURES: usize = 100;
const SPARSE_SHARE: f64 = 0.25;

/// How to split the rows, and what to measure.
#[derive(Args, Clone)]
#[command(next_help_heading = "Cross-validation")]
pub struct FoldOptions {
    /// The number of folds, which are stratified by class and shuffled by --seed
    #[arg(long, value_name = "N", default_value_t = 5)]
    folds: usize,
    /// accuracy, balanced-accuracy, f1, mcc, auc, average-precision or log-loss; for regression mse,
    /// rmse, mae or r2 [default: accuracy, mse, or for one-class balanced-accuracy]
    #[arg(long)]
    metric: Option<Metric>,
}

impl FoldOptions {
    /// Refuses what cannot be cross-validated, before any data is read, and settles the metric.
    pub fn check(&self, method: Method) -> Result<Metric> {
        ensure!(self.folds >= 2, Parameter, "--folds must be at least 2, but is {}", self.folds);
        let default = match method.target_kind() {
            TargetKind::Classes => Metric::Accuracy,
            TargetKind::Values => Metric::Mse,
            TargetKind::None => Metric::BalancedAccuracy,
        };
        let metric = self.metric.unwrap_or(default);
        let kind = if metric.is_for_regression() { "svr and nu-svr" } else { "classifiers" };
        let fits = metric.is_for_regression() == method.is_regression();
        ensure!(fits, Parameter, "--metric {metric} is for {kind}, not for --method {method}");
        ensure!(
            metric != Metric::LogLoss || !matches!(method, Method::Parzen | Method::OneClass),
            Parameter,
            "--metric {metric} needs the probabilities of classes, which --method {method} lacks"
        );
        Ok(metric)
    }

    pub fn plan(&self, metric: Metric, seed: u64) -> Plan {
        Plan { count: self.folds, seed, given: None, metric: Some(metric) }
    }
}

/// Runs a job with the estimator's scaling. If none was asked for and the data is wide and sparse, it
/// runs again without: standardising makes rare words as loud as common ones. The better score wins.
pub fn with_best_scaling<R>(
    estimator: AnyEstimator<Label>,
    x: &Points,
    job: impl Fn(&AnyEstimator<Label>) -> Result<R>,
    scores: impl Fn(&R) -> &Scores,
) -> Result<(R, Scaling)> {
    let scaling = estimator.scaling.unwrap_or_else(|| estimator.basis.default_scaling(x, true));
    let run = |scaling| job(&AnyEstimator { scaling: Some(scaling), ..estimator.clone() });
    let scaled = run(scaling)?;
    let is_open = estimator.scaling.is_none() && scaling != Scaling::None;
    let is_sparse = x.non_zeros() as f64 <= SPARSE_SHARE * x.len() as f64 * x.features() as f64;
    if is_open && x.features() >= WIDE_FEATURES && is_sparse {
        let unscaled = run(Scaling::None);
        if let Some(better) = unscaled.ok().filter(|other| scores(other).beats(scores(&scaled))) {
            return Ok((better, Scaling::None));
        }
    }
    Ok((scaled, scaling))
}
