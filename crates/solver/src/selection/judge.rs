//! What differs between judging a classifier and judging a regression.

use std::collections::BTreeMap;

use rkbs_kernel::{Batch, Input, Result, ensure, error};

use super::{Confusion, Folds, Metric, Residuals, weighted_auc};
use crate::{Class, Classifier, Regressor, Report, Warning, WarningKind};

/// A model's word on some rows, in the form that a metric needs.
pub(super) enum Answers<Y> {
    Predicted(Vec<Y>),
    Scored { classes: Vec<Y>, scores: Vec<f64> },
}

/// Measures answers against the true values and weights of their rows.
pub(super) type Scorer<Y> = Box<dyn Fn(&Answers<Y>, &[Y], &[f64]) -> Result<f64> + Send + Sync>;

/// A model that predicts a `Y` from a `T`.
pub(super) trait Judged<T, Y> {
    const DEFAULT_METRIC: Metric;

    fn folds(y: &[Y], count: usize, seed: u64) -> Result<Folds>;

    /// The scorer for these targets, and any doubt about splitting them this many ways.
    fn scorer(metric: Metric, y: &[Y], folds: usize) -> Result<(Scorer<Y>, Option<Warning>)>;

    fn answers(&self, x: &Batch<T>, metric: Metric) -> Result<Answers<Y>>;

    /// The report, and the number of support vectors.
    fn record(&self) -> (&Report, Option<usize>);
}

impl<L: Class, T: Input> Judged<T, L> for Classifier<L, T> {
    const DEFAULT_METRIC: Metric = Metric::Accuracy;

    fn folds(y: &[L], count: usize, seed: u64) -> Result<Folds> {
        Folds::stratified(y, count, seed)
    }

    fn scorer(metric: Metric, y: &[L], folds: usize) -> Result<(Scorer<L>, Option<Warning>)> {
        ensure!(
            !metric.is_for_regression(),
            Parameter,
            "{metric} judges a regression; a classifier takes accuracy, balanced-accuracy, f1 or auc"
        );
        let mut sizes: BTreeMap<&L, usize> = BTreeMap::new();
        y.iter().for_each(|label| *sizes.entry(label).or_default() += 1);
        let smallest = sizes.iter().min_by_key(|class| class.1);
        let warning = smallest.filter(|class| *class.1 < folds && folds < y.len()).map(|class| {
            let message = format!(
                "class {:?} has fewer rows ({}) than there are folds ({folds}), so some folds do not \
                 test it; use fewer folds, or regression if the labels are quantities",
                class.0, class.1
            );
            Warning::new(WarningKind::Classes, message)
        });
        let positive = sizes.keys().last().filter(|_| sizes.len() == 2).map(|&last| last.clone());
        let scorer = move |answers: &Answers<L>, truth: &[L], weights: &[f64]| match answers {
            Answers::Scored { classes, scores } => weighted_auc(truth, classes, scores, weights)
                .map_err(|cause| error!(Data, "{cause}; use fewer folds or another metric")),
            Answers::Predicted(labels) => {
                let mut matrix = Confusion::default();
                matrix.add_weighted(truth, labels, weights)?;
                Ok(match (metric, &positive) {
                    (Metric::BalancedAccuracy, _) => matrix.balanced_accuracy(),
                    (Metric::F1, Some(positive)) => matrix.f1(positive),
                    (Metric::F1, None) => matrix.macro_f1(),
                    _ => matrix.accuracy(),
                })
            }
        };
        Ok((Box::new(scorer), warning))
    }

    fn answers(&self, x: &Batch<T>, metric: Metric) -> Result<Answers<L>> {
        Ok(match metric {
            Metric::Auc => {
                Answers::Scored { classes: self.classes().to_vec(), scores: self.scores(x)? }
            }
            _ => Answers::Predicted(self.predict(x)?),
        })
    }

    fn record(&self) -> (&Report, Option<usize>) {
        (self.report(), self.support_rows().map(<[_]>::len))
    }
}

impl<T: Input> Judged<T, f64> for Regressor<T> {
    const DEFAULT_METRIC: Metric = Metric::Mse;

    fn folds(y: &[f64], count: usize, seed: u64) -> Result<Folds> {
        Folds::shuffled(y.len(), count, seed)
    }

    fn scorer(metric: Metric, y: &[f64], _folds: usize) -> Result<(Scorer<f64>, Option<Warning>)> {
        ensure!(
            metric.is_for_regression(),
            Parameter,
            "{metric} judges a classifier; a regression takes mse or r2"
        );
        crate::svm::check_targets(y)?;
        let scorer = move |answers: &Answers<f64>, truth: &[f64], weights: &[f64]| {
            let (Answers::Predicted(values) | Answers::Scored { scores: values, .. }) = answers;
            let mut residuals = Residuals::default();
            residuals.add_weighted(truth, values, weights)?;
            let is_defined = metric == Metric::Mse || truth.len() > 1;
            ensure!(is_defined, Data, "r2 needs two held-out rows; use fewer folds, or mse");
            Ok(if metric == Metric::R2 { residuals.r2() } else { residuals.mse() })
        };
        Ok((Box::new(scorer), None))
    }

    fn answers(&self, x: &Batch<T>, _metric: Metric) -> Result<Answers<f64>> {
        self.predict(x).map(Answers::Predicted)
    }

    fn record(&self) -> (&Report, Option<usize>) {
        (self.report(), self.support_rows().map(<[_]>::len))
    }
}
