//! How to split the rows, and what to measure.

use std::collections::BTreeMap;

use rkbs_kernel::{Error, Input, Result, Setting, ensure};

use super::metrics::Metric;
use crate::folds::Folds;
use crate::spread::lone_rows;
use crate::training::run_jobs;
use crate::{Class, Examples, Loss, Method, Plan, TargetKind, Targets, Warning, WarningKind};

/// How to split and what to measure.
#[derive(Clone)]
pub struct Validation {
    /// The number of folds.
    pub count: usize,
    /// What shuffles the rows into them.
    pub seed: u64,
    /// Folds to use in their place.
    pub given: Option<Folds>,
    /// `None` for the usual one of the method.
    pub metric: Option<Metric>,
}

impl Default for Validation {
    fn default() -> Self {
        Self { count: 5, seed: 0, given: None, metric: None }
    }
}

impl Validation {
    /// The metric that judges this plan. It refuses what could not, and needs no data.
    pub fn metric_for<L: Class, T: Input>(&self, plan: &Plan<L, T>) -> Result<Metric> {
        let (count, method) = (self.count, plan.method);
        ensure!(
            count >= 2,
            Parameter,
            (Setting::Folds, format!(" must be at least 2, but is {count}"))
        );
        let (subject, usual, suits): (_, _, fn(Metric) -> bool) = match method.target_kind() {
            TargetKind::Classes => ("a classifier", Metric::Accuracy, |it| !it.is_for_regression()),
            TargetKind::Values => ("a regression", Metric::Mse, Metric::is_for_regression),
            TargetKind::None => {
                ("a one-class model", Metric::BalancedAccuracy, Metric::suits_detector)
            }
        };
        // The mean squared error would choose the model that is nearest to the mean.
        let is_quantile = matches!(plan.given_loss(), Some(Loss::Quantile(_)));
        let metric = self.metric.unwrap_or(if is_quantile { Metric::Pinball } else { usual });
        let regress = (Setting::Method.to(Method::Svr), " predicts numbers");
        let hint = metric.is_for_regression().then_some(regress);
        metric
            .require(subject, suits)
            .map_err(|error| hint.into_iter().fold(error, Error::hint))?;
        ensure!(
            metric != Metric::LogLoss || method != Method::Parzen,
            Parameter,
            (
                (
                    Setting::Metric.to(metric),
                    " needs the probabilities of classes, which ",
                    Setting::Method.to(method)
                ),
                " lacks"
            )
        );
        Ok(metric)
    }

    /// The folds of these examples, and any doubt about them.
    pub(super) fn split<L: Class, T: Input>(
        &self,
        examples: &Examples<L, T>,
    ) -> Result<(Folds, Option<Warning>)> {
        let rows = examples.x.len();
        if let Some(folds) = &self.given {
            let split = folds.rows();
            ensure!(split == rows, Data, "the folds split {split} rows, but there are {rows}");
            return Ok((folds.clone(), None));
        }
        let too_few = |message| Warning::new(WarningKind::Classes, message).hint("use fewer folds");
        match &examples.targets {
            Targets::Classes(y) => self.stratified(y, |label, size, folds| {
                too_few(format!(
                    "class {label:?} has fewer rows ({size}) than there are folds ({folds}), so \
                     some folds do not test it"
                ))
                .hint("if the labels are quantities, use regression")
            }),
            Targets::Ordinary(flags) => self.stratified(flags, |&is_ordinary, size, folds| {
                let kind = if is_ordinary { "ordinary rows" } else { "outliers" };
                too_few(format!(
                    "there are fewer {kind} ({size}) than folds ({folds}), so some folds test none"
                ))
            }),
            Targets::Values(y) => self.sparing_wild_targets(y),
            Targets::None => Ok((Folds::shuffled(rows, self.count, self.seed)?, None)),
        }
    }

    fn stratified<Y: Ord>(
        &self,
        y: &[Y],
        too_few: impl Fn(&Y, usize, usize) -> Warning,
    ) -> Result<(Folds, Option<Warning>)> {
        let folds = Folds::stratified(y, self.count, self.seed)?;
        let mut sizes: BTreeMap<&Y, usize> = BTreeMap::new();
        y.iter().for_each(|label| *sizes.entry(label).or_default() += 1);
        let count = folds.count();
        let smallest = sizes.into_iter().min_by_key(|class| class.1);
        let scarce = smallest.filter(|class| class.1 < count && count < y.len());
        Ok((folds, scarce.map(|(label, size)| too_few(label, size, count))))
    }

    /// The squared error of a lone target would outweigh all others, and choose the parameters alone.
    fn sparing_wild_targets(&self, y: &[f64]) -> Result<(Folds, Option<Warning>)> {
        let lone = lone_rows(y);
        let warning = lone.first().map(|&row| {
            let message = format!(
                "the score leaves out {} of the targets, such as {}, which lie far from all others",
                lone.len(),
                y[row]
            );
            Warning::new(WarningKind::Targets, message).hint("check whether they are mistakes")
        });
        Ok((Folds::sparing(y.len(), &lone, self.count, self.seed)?, warning))
    }
}

impl<L: Class, T: Input> Plan<L, T> {
    /// Runs `job(plan, fold)` for each fold, for a caller who scores them in a way of its own. Folds
    /// run side by side if their caches fit the budget together.
    pub fn map_folds<R: Send + Sync>(
        &self,
        examples: &Examples<L, T>,
        folds: &Folds,
        job: impl Fn(&Self, usize) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let options = self.options();
        let sizes = vec![examples.x.len(); folds.count()];
        let needs = self.cache_need(&examples.x);
        run_jobs(&sizes, needs, options.cache_bytes(), &options.control, |fold, bytes, _| {
            let plan = Self { cache_mb: Some(bytes as f64 / 1e6), observer: None, ..self.clone() };
            job(&plan, fold).map_err(|error| error.context(format_args!("fold {}", fold + 1)))
        })
    }
}
