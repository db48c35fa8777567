//! The options of cross-validation.

use clap::Args;
use rkbs::data::Label;
use rkbs::selection::Metric;
use rkbs::{Method, Result, Scaling};
use rkbs_kernel::Domain;
use rkbs_kernel::ensure;
use rkbs_solver::selection::Plan;
use rkbs_solver::{AnyEstimator, Basis};

use crate::options::TrainOptions;

/// How to split the rows, and what to measure.
#[derive(Args, Clone)]
#[command(next_help_heading = "Cross-validation")]
pub struct FoldOptions {
    /// The number of folds, which are stratified by class and shuffled by --seed
    #[arg(long, value_name = "N", default_value_t = 5)]
    folds: usize,
    /// accuracy, balanced-accuracy, f1 or auc; for regression mse or r2 [default: accuracy or mse]
    #[arg(long)]
    metric: Option<Metric>,
}

impl FoldOptions {
    /// Refuses what cannot be cross-validated, before any data is read, and settles the metric.
    pub fn check(&self, method: Method) -> Result<Metric> {
        ensure!(self.folds >= 2, Parameter, "--folds must be at least 2, but is {}", self.folds);
        ensure!(
            method != Method::OneClass,
            Parameter,
            "one-class learns without labels, so there is nothing to cross-validate it against"
        );
        let default = if method.is_regression() { Metric::Mse } else { Metric::Accuracy };
        let metric = self.metric.unwrap_or(default);
        let kind = if metric.is_for_regression() { "svr and nu-svr" } else { "classifiers" };
        let fits = metric.is_for_regression() == method.is_regression();
        ensure!(fits, Parameter, "--metric {metric} is for {kind}, not for --method {method}");
        Ok(metric)
    }

    pub fn plan(&self, metric: Metric, seed: u64) -> Plan {
        Plan { count: self.folds, seed, given: None, metric: Some(metric) }
    }
}

/// Scaling is standard unless the options say otherwise, or the kernel would not take the result.
pub fn estimator_for_folds(options: &TrainOptions, basis: &Basis) -> AnyEstimator<Label> {
    let default = match basis.properties().domain {
        Domain::Any => Scaling::Standard,
        Domain::Counts => Scaling::MinMax,
        Domain::KernelValues => Scaling::None,
    };
    AnyEstimator { scaling: options.scale.unwrap_or(default), ..options.estimator(basis) }
}
