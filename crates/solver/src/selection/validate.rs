//! How to split the rows, and what to measure.

use std::collections::BTreeMap;

use rkbs_kernel::{Error, Input, Result, Setting, ensure};

use super::metrics::Metric;
use crate::folds::Folds;
use crate::spread::lone_rows;
use crate::training::run_jobs;
use crate::{Class, Examples, Loss, Method, Plan, TargetKind, Targets, Ties, Warning, WarningKind};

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
    /// Whether the last class is the positive one whatever the plan says, as in scikit-learn.
    pub seeks_last: bool,
}

impl Default for Validation {
    fn default() -> Self {
        Self { count: 5, seed: 0, given: None, metric: None, seeks_last: false }
    }
}

impl Validation {
    /// Refuses a metric that could not judge this plan. It gives that or the plainest, and needs no data.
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

    /// The folds of these examples, if groups or copies tie some rows together.
    pub fn tied_folds<L: Class>(
        &self,
        examples: &Examples<L>,
        ties: &Ties,
    ) -> Result<Option<Folds>> {
        let Examples { x, targets, .. } = examples;
        ties.check(x.len())?;
        let units = ties.units(x.len(), x.points(), &|a, b| targets.agree(a, b));
        let are_tied = units.last().is_some_and(|&last| last as usize + 1 < units.len());
        are_tied.then(|| Ok(self.split(examples, ties)?.0)).transpose()
    }

    /// The folds of these examples, and any doubts about them.
    pub(crate) fn split<L: Class, T: Input>(
        &self,
        examples: &Examples<L, T>,
        ties: &Ties,
    ) -> Result<(Folds, Vec<Warning>)> {
        let (rows, targets) = (examples.x.len(), &examples.targets);
        if let Some(folds) = &self.given {
            let split = folds.rows();
            ensure!(split == rows, Data, "the folds split {split} rows, but there are {rows}");
            return Ok((folds.clone(), Vec::new()));
        }
        let too_few = |message| Warning::new(WarningKind::Classes, message).hint("use fewer folds");
        let mut lone = Vec::new();
        let (strata, doubt) = match targets {
            Targets::Classes(y) => self.strata(y, |label, size, folds| {
                too_few(format!(
                    "class {label:?} has fewer rows ({size}) than there are folds ({folds}), so \
                     some folds do not test it"
                ))
                .hint("if the labels are quantities, use regression")
            }),
            Targets::Ordinary(flags) => self.strata(flags, |&is_ordinary, size, folds| {
                let kind = if is_ordinary { "ordinary rows" } else { "outliers" };
                too_few(format!(
                    "there are fewer {kind} ({size}) than folds ({folds}), so some folds test none"
                ))
            }),
            Targets::Values(y) => {
                lone = lone_rows(y);
                (vec![0; rows], lone.first().map(|&row| lone_warning(lone.len(), y[row])))
            }
            Targets::None => (vec![0; rows], None),
        };
        let units = ties.units(rows, examples.x.points(), &|a, b| targets.agree(a, b));
        let folds = match ties.folds(&units, &strata, &lone, self.count, self.seed)? {
            Some(folds) => folds,
            None if lone.is_empty() => Folds::stratified(&strata, self.count, self.seed)?,
            None => Folds::sparing(rows, &lone, self.count, self.seed)?,
        };
        let dated = examples.x.points().and_then(|points| ties.dated_note(points));
        Ok((folds, doubt.into_iter().chain(dated).collect()))
    }

    /// The rank of each row's class, and a doubt if one has too few rows.
    fn strata<Y: Ord>(
        &self,
        y: &[Y],
        too_few: impl Fn(&Y, usize, usize) -> Warning,
    ) -> (Vec<u32>, Option<Warning>) {
        let mut sizes: BTreeMap<&Y, usize> = BTreeMap::new();
        y.iter().for_each(|label| *sizes.entry(label).or_default() += 1);
        let sizes = Vec::from_iter(sizes);
        let rank = |label: &Y| sizes.partition_point(|class| class.0 < label) as u32;
        let smallest = sizes.iter().min_by_key(|class| class.1);
        let scarce = smallest.filter(|class| class.1 < self.count && self.count < y.len());
        (
            y.iter().map(rank).collect(),
            scarce.map(|&(label, size)| too_few(label, size, self.count)),
        )
    }
}

/// The squared error of a lone target would outweigh all others, and choose the parameters alone.
fn lone_warning(count: usize, first: f64) -> Warning {
    let message = format!(
        "the score leaves out {count} of the targets, such as {first}, which lie far from all others"
    );
    Warning::new(WarningKind::Targets, message).hint("check whether they are mistakes")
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
