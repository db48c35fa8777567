//! Explaining a model of each kind.

use std::fmt::Display;
use std::iter::once;
use std::sync::Arc;

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rkbs_kernel::{Kind, Point, Points, Result, Samples, Setting, Warning, WarningKind, ensure};
use rkbs_table::matching::matched;
use serde::{Deserialize, Serialize};

use super::importance::{self, Shuffler};
use super::{Effect, Importance, words};
use crate::control::Control;
use crate::encode::kind_of;
use crate::model::Core;
use crate::selection::{Judge, Metric, mean, usual_for_classes};
use crate::spread::quantile;
use crate::{Class, Classifier, Detector, LearnedPart, Model, Observer, Regressor, Targets};

/// By default, as many rows are drawn as cost about this many predictions.
const PREDICTIONS: usize = 500_000;
const LEAST_ROWS: usize = 200;
const MOST_ROWS: usize = 2000;
const MOST_REPEATS: usize = 1000;
/// The leading columns that get an effect, in a plain model and in a table model.
const EFFECTS: [usize; 2] = [5, 11];
/// The most rows that an effect is averaged over.
const EFFECT_ROWS: usize = 500;

/// Finds which columns matter to a model, by shuffling each whole column among the rows.
///
/// Given labels or targets, it measures what the model loses against them. Given none, it takes the
/// model's own answers as the truth, and so measures how far they move. Columns that say the same
/// thing share their importance.
#[derive(Clone)]
#[must_use]
pub struct Explainer {
    metric: Option<Metric>,
    repeats: usize,
    rows: Option<usize>,
    effects: Option<usize>,
    seed: u64,
    control: Control,
}

/// What an [`Explainer`] found. It serialises as `rkbs explain` prints it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Explanation {
    /// The most important first. Of more than 2,000, only those with the most values other than zero.
    /// Of a table model's, only its texts and the 100 that its kernel weighs most.
    pub columns: Vec<Importance>,
    /// What the importances are measured in.
    pub metric: Metric,
    /// The metric with no column shuffled.
    pub score: f64,
    /// Whether the metric is against given labels or targets, and not the model's own answers.
    #[serde(rename = "labelled")]
    pub is_labelled: bool,
    /// The number of rows that were drawn.
    pub rows: usize,
    /// How often each column was shuffled.
    pub repeats: usize,
    /// What an [`Effect`] is the mean of: `prediction`, `score`, `probability` or `share predicted`.
    pub quantity: String,
    /// The class of each of an effect's curves. A model without classes has one, with an empty name.
    pub outputs: Vec<String>,
    /// For a model in a sum of kernels, its parts, the largest first.
    pub parts: Vec<PartShare>,
    /// A note, if not all columns were shuffled.
    #[serde(skip)]
    pub warnings: Vec<Warning>,
}

/// One part of a model in a sum of kernels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PartShare {
    /// Its columns and its kernel.
    pub name: String,
    /// Its share of the model's norm.
    pub share: f64,
}

impl Default for Explainer {
    fn default() -> Self {
        Self {
            metric: None,
            repeats: 5,
            rows: None,
            effects: None,
            seed: 0,
            control: Control::default(),
        }
    }
}

impl Explainer {
    /// An explainer with the default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets what to measure. The default is R², or for a classifier accuracy. It is the AUC if a class
    /// is rare, and for a table model.
    pub fn metric(self, metric: Metric) -> Self {
        Self { metric: Some(metric), ..self }
    }

    /// Sets how often each column is shuffled, from 2 to 1,000 times. The default is 5.
    pub fn repeats(self, repeats: usize) -> Self {
        Self { repeats, ..self }
    }

    /// Sets the most rows to draw. The default is 2,000, and down to 200 where columns are many.
    pub fn rows(self, rows: usize) -> Self {
        Self { rows: Some(rows), ..self }
    }

    /// Sets how many leading columns get an [`Effect`]. The default is 5, or for a table model 11.
    pub fn effects(self, effects: usize) -> Self {
        Self { effects: Some(effects), ..self }
    }

    /// Sets the seed that draws the rows and shuffles them. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets who hears of progress, in columns, and may cancel.
    pub fn observer(mut self, observer: impl Observer) -> Self {
        self.control.observer = Some(Arc::new(observer));
        self
    }

    /// Explains a classifier on these rows. Effects are on its probabilities if it has them. If not,
    /// they are on the score of two classes, or on the share of rows that each class is given.
    pub fn classifier<L: Class + Display>(
        &self,
        model: &Classifier<L>,
        x: &Points,
        labels: Option<&[L]>,
    ) -> Result<Explanation> {
        let truth = labels.map_or(Targets::None, |labels| Targets::Classes(labels.to_vec()));
        self.model(&model.clone().into(), x, truth)
    }

    /// Explains a regression on these rows.
    pub fn regressor(
        &self,
        model: &Regressor,
        x: &Points,
        targets: Option<&[f64]>,
    ) -> Result<Explanation> {
        let truth = targets.map_or(Targets::None, |targets| Targets::Values(targets.to_vec()));
        self.model::<u8>(&model.clone().into(), x, truth)
    }

    /// Explains the scores of a detector of outliers on these rows.
    pub fn detector(&self, model: &Detector, x: &Points) -> Result<Explanation> {
        self.model::<u8>(&model.clone().into(), x, Targets::None)
    }

    /// Explains a model of any kind, against targets of the kind that it learned, or none.
    #[doc(hidden)]
    pub fn model<L: Class + Display>(
        &self,
        model: &Model<L>,
        x: &Points,
        truth: Targets<L>,
    ) -> Result<Explanation> {
        let x = &matched(x, model.schema(), model.features())?;
        let drawn = self.draw_rows(x, truth.len().unwrap_or(x.len()))?;
        let x = &x.select(&drawn)?;
        let (classes, positive) = match model {
            Model::Classifier(model) => (model.classes(), model.positive()),
            _ => (&[][..], None),
        };
        // Against labels that are all foreign, every column would seem to count for nothing.
        ensure!(
            !matches!(&truth, Targets::Classes(y) if y.iter().all(|it| !classes.contains(it))),
            Data,
            "no label of these rows is a class of the model",
            hint = "check which column holds the labels"
        );
        let is_labelled = truth.len().is_some();
        let truth = match model {
            _ if is_labelled => truth.gather(&drawn),
            Model::Classifier(model) => Targets::Classes(own_labels(model, x)?),
            _ => Targets::Values(responses(model, x)?),
        };
        let (rows, weights) = (Vec::from_iter(0..x.len()), vec![1.0; x.len()]);
        let metric = self.metric.unwrap_or_else(|| match &truth {
            Targets::Classes(y) => {
                usual_for_classes(y, &weights, once(&rows[..]), model.is_table_model())
            }
            _ => Metric::R2,
        });
        let judge = Judge::new(metric, &truth, classes)?.seeking(positive);
        let ask = |x: &Points| judge.ask(model, &x.batch());
        let shuffler = Shuffler { x, answers: ask(x)?, seed: self.seed };
        let score = judge.score(&shuffler.answers, &rows, &weights)?;

        let shuffled = importance::columns(model.core(), x);
        let sign = if positive.is_some() && positive == classes.first() { -1.0 } else { 1.0 };
        let mut columns = Vec::new();
        for &column in &shuffled {
            let loss = |repeat| -> Result<f64> {
                self.control.report(columns.len(), shuffled.len(), None)?;
                let after =
                    judge.score(&shuffler.answers(column, repeat, ask)?, &rows, &weights)?;
                Ok(if metric.is_loss() { after - score } else { score - after })
            };
            let losses = (0..self.repeats).map(loss).collect::<Result<Vec<_>>>()?;
            let importance = mean(losses.iter().copied());
            let spread = mean(losses.iter().map(|loss| (loss - importance).powi(2))).sqrt();
            let name = model.schema().name_of(column);
            let words = words::strongest(model.core(), column, sign);
            columns.push(Importance { column, name, importance, spread, effect: None, words });
        }
        columns.sort_by(|a, b| b.importance.total_cmp(&a.importance));

        let some = x.gather(0..x.len().min(EFFECT_ROWS));
        let respond = |x: &Points| {
            self.control.report(shuffled.len(), shuffled.len(), None)?;
            responses(model, x)
        };
        // No few cells stand for a column of free text.
        let leaders = columns.iter_mut().filter(|it| kind_of(x, it.column) != Kind::Text);
        for leader in
            leaders.take(self.effects.unwrap_or(EFFECTS[usize::from(model.is_table_model())]))
        {
            leader.effect = Some(Effect::new(&some, leader.column, respond)?);
        }
        let chosen =
            if model.is_table_model() { "that the model weighs most" } else { "most often in use" };
        let note = format!("only the {} columns {chosen} were shuffled", columns.len());
        let note = Warning::new(WarningKind::Assumption, note);
        Ok(Explanation {
            warnings: Vec::from_iter((columns.len() < x.features()).then_some(note)),
            columns,
            metric,
            score,
            is_labelled,
            rows: x.len(),
            repeats: self.repeats,
            quantity: quantity(model).into(),
            outputs: match positive {
                Some(class) => vec![class.to_string()],
                None if classes.is_empty() => vec![String::new()],
                _ => classes.iter().map(L::to_string).collect(),
            },
            parts: shares(model.core()),
        })
    }

    /// Checks the job, and draws its rows in random order.
    fn draw_rows(&self, x: &Points, labels: usize) -> Result<Vec<usize>> {
        let (rows, repeats) = (x.len(), self.repeats);
        ensure!(
            (2..=MOST_REPEATS).contains(&repeats),
            Parameter,
            (Setting::Repeats, format!(" must lie from 2 to {MOST_REPEATS}, but is {repeats}"))
        );
        ensure!(
            self.rows.is_none_or(|most| most >= 2),
            Parameter,
            (Setting::Rows, " must be at least 2")
        );
        ensure!(rows >= 2, Data, "shuffling a column needs at least 2 rows, but there are {rows}");
        ensure!(labels == rows, Data, "there are {labels} labels for {rows} rows");
        // A value that moves changes two rows, and a zero that takes a zero's place none.
        let changes = x.features().min(2 * x.non_zeros() / rows).max(1);
        let affordable = (PREDICTIONS / (repeats * changes)).clamp(LEAST_ROWS, MOST_ROWS);
        let count = rows.min(self.rows.unwrap_or(affordable));
        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        Ok(rand::seq::index::sample(&mut random, rows, count).into_vec())
    }
}

/// What stands in for labels. A table model may give a rare class to no row, so of two classes the
/// half with the higher scores gets the later.
fn own_labels<L: Class>(model: &Classifier<L>, x: &Points) -> Result<Vec<L>> {
    if model.classes().len() > 2 || model.core.functions.table().is_none() {
        return model.predict(x);
    }
    let scores = model.scores(x)?;
    let middle = quantile(scores.iter().map(|&score| (score, 1.0)).collect(), 0.5);
    Ok(scores.iter().map(|&score| model.classes()[usize::from(score > middle)].clone()).collect())
}

/// What the [`responses`] of a model are.
fn quantity<L: Class>(model: &Model<L>) -> &'static str {
    match model {
        Model::Classifier(model) if model.has_probabilities() => "probability",
        Model::Classifier(model) if model.classes().len() > 2 => "share predicted",
        Model::Classifier(_) | Model::Detector(_) => "score",
        Model::Regressor(_) => "prediction",
    }
}

/// The quantity of each output, for each row in turn.
fn responses<L: Class>(model: &Model<L>, x: &Points) -> Result<Vec<f64>> {
    let Model::Classifier(model) = model else { return model.core().values(x.batch()) };
    let positive = model.positive_index().unwrap_or(1);
    match (model.has_probabilities(), model.classes().len()) {
        (true, 2) => Ok(model.probabilities(x)?.into_iter().skip(positive).step_by(2).collect()),
        (true, _) => model.probabilities(x),
        (false, 2) => Ok(model
            .scores(x)?
            .into_iter()
            .map(|it| if positive == 0 { -it } else { it })
            .collect()),
        (false, classes) => {
            let flags = |winner| (0..classes).map(move |class| f64::from(class == winner));
            Ok(model.predict_indices(x)?.into_iter().flat_map(flags).collect())
        }
    }
}

fn shares(core: &Core<Point>) -> Vec<PartShare> {
    let sum = core.functions.learned_sum();
    let share = |part: &LearnedPart| {
        let columns = Vec::from_iter(part.columns().iter().map(|&at| core.schema.name_of(at)));
        let colon = if columns.is_empty() { "" } else { ": " };
        let name = format!("{}{colon}{}", columns.join(" and "), part.name());
        PartShare { name, share: part.share() }
    };
    let mut shares: Vec<_> = sum.iter().flat_map(|sum| sum.parts()).map(share).collect();
    shares.sort_by(|a, b| b.share.total_cmp(&a.share));
    shares
}
