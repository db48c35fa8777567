//! Measuring any model's answers against the truth.

use std::collections::BTreeSet;

use rkbs_kernel::{Batch, Input, Result, ensure, error};

use super::metrics::{Confusion, Evidence, Metric, Ranking, Residuals, mean, weighted_log_loss};
use crate::{Class, Loss, Model, Targets};

/// A model's word on some rows, in the form that a metric needs. A class is its [rank](Judge::rank).
#[derive(Clone)]
pub(crate) struct Answers {
    /// The model's classes.
    pub classes: Vec<usize>,
    /// For each row in turn its predicted class or value, its scores or its probabilities.
    pub values: Vec<f64>,
}

/// The truth about some rows, and the metric to judge answers by.
pub(crate) struct Judge<L> {
    pub metric: Metric,
    /// The loss of the models, which gives the pinball metric its q.
    pub loss: Option<Loss>,
    /// Sorted.
    labels: Vec<L>,
    /// Each row's value, or the rank of its class. Ordinary rows have 0, and outliers 1.
    truth: Vec<f64>,
    /// The class that is looked for, if the rows have just two.
    positive: Option<usize>,
}

impl<L: Class> Judge<L> {
    /// `known` are classes that a model may answer with, though no row has them.
    pub fn new(metric: Metric, targets: &Targets<L>, known: &[L]) -> Result<Self> {
        let mut judge =
            Self { metric, loss: None, labels: Vec::new(), truth: Vec::new(), positive: None };
        match targets {
            Targets::Classes(y) => {
                metric.require("a classifier", |metric| !metric.is_for_regression())?;
                let present = BTreeSet::from_iter(y);
                let all = BTreeSet::from_iter(present.iter().copied().chain(known));
                judge.labels = all.into_iter().cloned().collect();
                judge.truth = y.iter().map(|label| judge.rank(label) as f64).collect();
                judge.positive =
                    present.last().filter(|_| present.len() == 2).map(|last| judge.rank(last));
            }
            Targets::Values(y) => {
                metric.require("a regression", Metric::is_for_regression)?;
                judge.truth = y.clone();
            }
            Targets::Ordinary(flags) => {
                metric.require("a one-class model", Metric::suits_detector)?;
                let has_both = flags.contains(&true) && flags.contains(&false);
                ensure!(
                    has_both,
                    Data,
                    "judging a one-class model needs both ordinary rows and outliers"
                );
                judge.truth = flags.iter().map(|&is_ordinary| f64::from(!is_ordinary)).collect();
                judge.positive = Some(1);
            }
            Targets::None => {
                return Err(error!(Data, "a one-class model can only be judged against labels"));
            }
        }
        Ok(judge)
    }

    /// The same judge, with this class of two in place of the later as the positive one.
    pub fn seeking(self, class: Option<&L>) -> Self {
        let named = class.filter(|class| self.labels.contains(class)).map(|class| self.rank(class));
        Self { positive: self.positive.map(|later| named.unwrap_or(later)), ..self }
    }

    /// A label's place among all that the judge knows.
    pub fn rank(&self, label: &L) -> usize {
        self.labels.partition_point(|known| known < label)
    }

    pub fn ranks(&self, labels: &[L]) -> Vec<usize> {
        labels.iter().map(|label| self.rank(label)).collect()
    }

    pub fn ask<T: Input>(&self, model: &Model<L, T>, x: &Batch<T>) -> Result<Answers> {
        let evidence = self.metric.evidence();
        Ok(match model {
            Model::Classifier(model) => {
                let classes = self.ranks(model.classes());
                let values = match evidence {
                    Evidence::Scores => model.scores(x)?,
                    Evidence::Probabilities => model.probabilities(x)?,
                    Evidence::Labels | Evidence::Values => {
                        model.predict_indices(x)?.into_iter().map(|at| classes[at] as f64).collect()
                    }
                };
                Answers { classes, values }
            }
            Model::Regressor(model) => Answers { classes: Vec::new(), values: model.predict(x)? },
            Model::Detector(model) => {
                let answer = |score: f64| match evidence {
                    Evidence::Labels => f64::from(score <= 0.0),
                    Evidence::Values => score,
                    Evidence::Scores | Evidence::Probabilities => -score,
                };
                Answers {
                    classes: vec![0, 1],
                    values: model.scores(x)?.into_iter().map(answer).collect(),
                }
            }
        })
    }

    /// The metric of the answers for these rows, which have these weights.
    pub fn score(&self, answers: &Answers, rows: &[usize], weights: &[f64]) -> Result<f64> {
        let truth = Vec::from_iter(rows.iter().map(|&row| self.truth[row]));
        if self.metric == Metric::Pinball {
            let q = if let Some(Loss::Quantile(q)) = self.loss { q } else { 0.5 };
            let errors = truth.iter().zip(&answers.values).map(|(truth, value)| truth - value);
            let losses = errors
                .zip(weights)
                .map(|(error, weight)| weight * (q * error).max((q - 1.0) * error));
            return Ok(losses.sum::<f64>() / weights.iter().sum::<f64>());
        }
        score(self.metric, self.positive, answers, &truth, weights)
    }
}

fn score(
    metric: Metric,
    positive: Option<usize>,
    Answers { classes, values }: &Answers,
    truth: &[f64],
    weights: &[f64],
) -> Result<f64> {
    let ranks = |values: &[f64]| Vec::from_iter(values.iter().map(|&rank| rank as usize));
    match metric.evidence() {
        Evidence::Values => {
            let mut residuals = Residuals::default();
            residuals.add_weighted(truth, values, weights)?;
            let is_defined = metric != Metric::R2 || truth.len() > 1;
            ensure!(
                is_defined,
                Data,
                "r2 needs two held-out rows",
                hint = "use fewer folds, or mse"
            );
            Ok(residuals.score(metric))
        }
        Evidence::Probabilities => weighted_log_loss(&ranks(truth), classes, values, Some(weights)),
        Evidence::Scores => {
            let rankings =
                Ranking::seeking(positive.as_ref(), &ranks(truth), classes, values, Some(weights))
                    .map_err(|cause| cause.hint("use fewer folds or another metric"))?;
            Ok(mean(rankings.iter().map(match metric {
                Metric::AveragePrecision => Ranking::average_precision,
                _ => Ranking::auc,
            })))
        }
        Evidence::Labels => {
            let mut matrix = Confusion::default();
            matrix.add_weighted(&ranks(truth), &ranks(values), weights)?;
            Ok(matrix.score(metric, positive.as_ref()))
        }
    }
}
