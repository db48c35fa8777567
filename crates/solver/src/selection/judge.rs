//! What differs between judging a classifier, a regression and a detector of outliers.

use std::collections::BTreeMap;

use rkbs_kernel::{Batch, Input, Result, ensure, error};

use super::metrics::{Evidence, Ranking, mean, weighted_log_loss};
use super::{Confusion, Folds, Metric, Residuals};
use crate::spread::lone_rows;
use crate::{Class, Classifier, Detector, Regressor, Report, Warning, WarningKind};

/// A model's word on some rows, in the form that a metric needs.
#[derive(Clone)]
pub(crate) enum Answers<Y> {
    Predicted(Vec<Y>),
    /// Scores or probabilities.
    Scored {
        classes: Vec<Y>,
        scores: Vec<f64>,
    },
}

/// Measures answers against the true values and weights of their rows.
pub(crate) type Scorer<Y> = Box<dyn Fn(&Answers<Y>, &[Y], &[f64]) -> Result<f64> + Send + Sync>;

/// A model that predicts a `Y` from a `T`.
pub(crate) trait Judged<T, Y> {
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
        metric.require("a classifier", |metric| !metric.is_for_regression())?;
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
        let scorer = move |answers: &Answers<L>, truth: &[L], weights: &[f64]| {
            score_classes(metric, positive.as_ref(), answers, truth, weights)
        };
        Ok((Box::new(scorer), warning))
    }

    fn answers(&self, x: &Batch<T>, metric: Metric) -> Result<Answers<L>> {
        let scores = match metric.evidence() {
            Evidence::Scores => self.scores(x)?,
            Evidence::Probabilities => self.probabilities(x)?,
            Evidence::Labels | Evidence::Values => return self.predict(x).map(Answers::Predicted),
        };
        Ok(Answers::Scored { classes: self.classes().to_vec(), scores })
    }

    fn record(&self) -> (&Report, Option<usize>) {
        (self.report(), self.support_rows().map(<[_]>::len))
    }
}

fn score_classes<L: Class>(
    metric: Metric,
    positive: Option<&L>,
    answers: &Answers<L>,
    truth: &[L],
    weights: &[f64],
) -> Result<f64> {
    match answers {
        Answers::Scored { classes, scores } if metric == Metric::LogLoss => {
            weighted_log_loss(truth, classes, scores, Some(weights))
        }
        Answers::Scored { classes, scores } => {
            let rankings = Ranking::of_classes(truth, classes, scores, Some(weights))
                .map_err(|cause| error!(Data, "{cause}; use fewer folds or another metric"))?;
            Ok(mean(rankings.iter().map(match metric {
                Metric::AveragePrecision => Ranking::average_precision,
                _ => Ranking::auc,
            })))
        }
        Answers::Predicted(labels) => {
            let mut matrix = Confusion::default();
            matrix.add_weighted(truth, labels, weights)?;
            Ok(matrix.score(metric, positive))
        }
    }
}

/// A target says whether its row is ordinary, as a prediction does. The positive class is the other.
impl<T: Input> Judged<T, bool> for Detector<T> {
    const DEFAULT_METRIC: Metric = Metric::BalancedAccuracy;

    fn folds(y: &[bool], count: usize, seed: u64) -> Result<Folds> {
        Folds::stratified(y, count, seed)
    }

    fn scorer(metric: Metric, y: &[bool], folds: usize) -> Result<(Scorer<bool>, Option<Warning>)> {
        metric.require("a one-class model", Metric::suits_detector)?;
        let outliers = y.iter().filter(|&&is_ordinary| !is_ordinary).count();
        let has_both = 0 < outliers && outliers < y.len();
        ensure!(has_both, Data, "judging a one-class model needs both ordinary rows and outliers");
        let warning = (outliers < folds).then(|| {
            let message = format!(
                "there are fewer outliers ({outliers}) than folds ({folds}), so some folds test \
                 none; use fewer folds"
            );
            Warning::new(WarningKind::Classes, message)
        });
        let scorer = move |answers: &Answers<bool>, truth: &[bool], weights: &[f64]| {
            score_classes(metric, Some(&false), answers, truth, weights)
        };
        Ok((Box::new(scorer), warning))
    }

    fn answers(&self, x: &Batch<T>, metric: Metric) -> Result<Answers<bool>> {
        if metric.evidence() == Evidence::Labels {
            return self.predict(x).map(Answers::Predicted);
        }
        let scores = self.scores(x)?.into_iter().map(|score| -score).collect();
        Ok(Answers::Scored { classes: vec![true, false], scores })
    }

    fn record(&self) -> (&Report, Option<usize>) {
        (self.report(), self.support_rows().map(<[_]>::len))
    }
}

impl<T: Input> Judged<T, f64> for Regressor<T> {
    const DEFAULT_METRIC: Metric = Metric::Mse;

    fn folds(y: &[f64], count: usize, seed: u64) -> Result<Folds> {
        // Its squared error would outweigh all others, and so choose the parameters alone.
        Folds::sparing(y.len(), &lone_rows(y), count, seed)
    }

    fn scorer(metric: Metric, y: &[f64], _folds: usize) -> Result<(Scorer<f64>, Option<Warning>)> {
        metric.require("a regression", Metric::is_for_regression)?;
        crate::svm::check_targets(y)?;
        let scorer = move |answers: &Answers<f64>, truth: &[f64], weights: &[f64]| {
            let (Answers::Predicted(values) | Answers::Scored { scores: values, .. }) = answers;
            let mut residuals = Residuals::default();
            residuals.add_weighted(truth, values, weights)?;
            let is_defined = metric != Metric::R2 || truth.len() > 1;
            ensure!(is_defined, Data, "r2 needs two held-out rows; use fewer folds, or mse");
            Ok(residuals.score(metric))
        };
        let lone = lone_rows(y);
        let warning = lone.first().map(|&row| {
            let message = format!(
                "the score leaves out {} of the targets, such as {}, which lie far from all others; \
                 check whether they are mistakes",
                lone.len(),
                y[row]
            );
            Warning::new(WarningKind::Targets, message)
        });
        Ok((Box::new(scorer), warning))
    }

    fn answers(&self, x: &Batch<T>, _metric: Metric) -> Result<Answers<f64>> {
        self.predict(x).map(Answers::Predicted)
    }

    fn record(&self) -> (&Report, Option<usize>) {
        (self.report(), self.support_rows().map(<[_]>::len))
    }
}
