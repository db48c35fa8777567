//! How good a model's answers were.

use std::collections::BTreeMap;

use rkbs::data::{Label, Labels};
use rkbs::selection::{Confusion, Metric, Residuals};
use rkbs::{Model, Result};
use rkbs_kernel::error;
use serde_json::json;

use super::answers::Answers;
use super::curves::Scored;
use super::sorted;
use crate::console::{self, Summary};
use crate::options::Scoring;

/// Past this, a file's labels cannot be a classifier's, and counting them would fill the memory.
const MOST_UNKNOWN_LABELS: usize = 2000;
const MOST_CLASSES_IN_MATRIX: usize = 30;
/// The scores and probabilities that are kept for metrics which nobody asked for.
const MOST_KEPT: usize = 2_000_000;

/// The JSON field of a metric.
pub fn metric_key(metric: Metric) -> String {
    metric.to_string().replace('-', "_")
}

/// Running totals over the chunks of a file.
pub(super) struct Quality<'a> {
    classes: &'a [Label],
    is_detector: bool,
    predicted: Vec<usize>,
    /// `None` once the labels prove to be of another kind than the model's.
    confusion: Option<Confusion<Label>>,
    residuals: Residuals,
    /// `None` once it has grown past `most_kept`.
    scored: Option<Scored>,
    most_kept: usize,
}

impl<'a> Quality<'a> {
    pub fn new(model: &Model<Label>, classes: &'a [Label], is_thorough: bool) -> Self {
        Self {
            classes,
            is_detector: matches!(model, Model::Detector(_)),
            predicted: vec![0; classes.len()],
            confusion: Some(Confusion::default()),
            residuals: Residuals::default(),
            scored: Some(Scored { classes: classes.to_vec(), ..Scored::default() }),
            most_kept: if is_thorough { usize::MAX } else { MOST_KEPT },
        }
    }

    pub fn add(&mut self, answers: &Answers, labels: Option<&Labels>) -> Result<()> {
        answers.classes.iter().for_each(|&class| self.predicted[class] += 1);
        let (Some(labels), Some(confusion)) = (labels, &mut self.confusion) else { return Ok(()) };
        if self.classes.is_empty() {
            return self.residuals.add(&labels.targets()?, &answers.values);
        }
        let truth = labels.to_vec();
        let predicted = Vec::from_iter(answers.classes.iter().map(|&c| self.classes[c].clone()));
        confusion.add(&truth, &predicted)?;
        self.confusion
            .take_if(|all| all.classes().len() > self.classes.len() + MOST_UNKNOWN_LABELS);

        let has_numbers = !answers.scores.is_empty() || !answers.probabilities.is_empty();
        if let Some(scored) = self.scored.as_mut().filter(|_| has_numbers) {
            scored.truth.extend(truth);
            scored.scores.extend(&answers.scores);
            scored.probabilities.extend(&answers.probabilities);
        }
        self.scored.take_if(|kept| kept.scores.len() + kept.probabilities.len() > self.most_kept);
        Ok(())
    }

    pub fn report(mut self, scoring: &Scoring, summary: &mut Summary) -> Result<()> {
        if self.residuals.total() > 0.0 {
            for metric in Metric::all().filter(|metric| metric.is_for_regression()) {
                summary.fact(&metric_key(metric), self.residuals.score(metric));
            }
        }
        if self.is_detector {
            summary.fact("outliers", self.predicted[0]);
            self.relabel_outliers(scoring, summary)?;
        } else if self.confusion.is_none() {
            console::warn(format_args!(
                "there is no accuracy, since over {MOST_UNKNOWN_LABELS} different labels are \
                 not among the model's classes"
            ));
            console::hint("check --label");
        }
        let confusion = self.confusion.as_ref().filter(|confusion| confusion.total() > 0.0);
        if let Some(confusion) = confusion {
            self.report_metrics(confusion, summary);
            self.report_classes(confusion, summary);
        }
        let Some(picture) = &scoring.curves else { return Ok(()) };
        let scored = confusion.and(self.scored.as_ref());
        picture.draw(&scored.ok_or_else(|| error!(Data, "--curves needs labelled rows"))?.curves()?)
    }

    /// Turns the file's labels into a detector's own, with outliers as the positive class.
    fn relabel_outliers(&mut self, scoring: &Scoring, summary: &mut Summary) -> Result<()> {
        let found = self.confusion.take();
        if found.as_ref().is_some_and(|found| found.total() == 0.0) {
            return Ok(());
        }
        let mut counts = BTreeMap::new();
        for found in found.iter() {
            counts.extend(found.classes().map(|label| (label.clone(), found.support(label))));
        }
        counts.retain(|_, rows| *rows > 0.0);
        let Some((found, ordinary)) = found.zip(scoring.ordinary(&counts)) else {
            console::note("there is no score, since the labels do not say which rows are ordinary");
            console::hint("name their label with --ordinary");
            return Ok(());
        };
        if !counts.contains_key(&ordinary) {
            console::warn(format_args!(
                "no row has the label {ordinary:?}, so all count as outliers"
            ));
        }
        summary.fact("ordinary_label", ordinary.as_str());
        let own = |label: &Label| self.classes[usize::from(*label == ordinary)].clone();
        let confusion = self.confusion.insert(Confusion::default());
        for label in counts.keys() {
            let rows = Vec::from_iter(self.classes.iter().map(|given| found.count(label, given)));
            confusion.add_weighted(&[own(label), own(label)], self.classes, &rows)?;
        }
        if let Some(scored) = &mut self.scored {
            let named = |label: &Label| if *label == ordinary { 0 } else { 1 };
            scored.classes = vec!["ordinary".into(), "outlier".into()];
            scored.truth.iter_mut().for_each(|label| *label = scored.classes[named(label)].clone());
            scored.scores.iter_mut().for_each(|score| *score = -*score);
            scored.probabilities.clear();
        }
        Ok(())
    }

    fn report_metrics(&self, confusion: &Confusion<Label>, summary: &mut Summary) {
        let (accuracy, right, all) = (confusion.accuracy(), confusion.correct(), confusion.total());
        summary.field("accuracy", accuracy);
        summary.line("accuracy", format_args!("{:.2}% ({right} of {all})", 100.0 * accuracy));
        let positive =
            (self.classes.len() == 2).then(|| &self.classes[usize::from(!self.is_detector)]);
        for metric in [Metric::BalancedAccuracy, Metric::F1, Metric::Mcc] {
            summary.fact(&metric_key(metric), confusion.score(metric, positive));
        }
        match &self.scored {
            Some(scored) => scored.report(summary),
            None => console::note("for the AUC of this many rows, add --curves FILE"),
        }
        if let Some(positive) = positive {
            summary.fact("positive_class", positive.as_str());
        }
    }

    fn report_classes(&self, confusion: &Confusion<Label>, summary: &mut Summary) {
        let all = confusion.total();
        let unknown = confusion.classes().filter(|label| !self.classes.contains(label));
        let unknown = sorted(&Vec::from_iter(unknown.cloned()));
        if let Some(example) = unknown.first() {
            let rows: f64 = unknown.iter().map(|label| confusion.support(label)).sum();
            let near = unknown.iter().find_map(|label| {
                Some((
                    label,
                    self.classes.iter().find(|class| class.likeness() == label.likeness())?,
                ))
            });
            let advice = match near {
                Some((label, class)) => {
                    format!("; {label:?} nearly matches its class {class:?}, so spell them alike")
                }
                None if rows < all => String::new(),
                None => "; if that is a feature and not a placeholder, the columns are misread: \
                         choose them with --ignore and --no-label"
                    .into(),
            };
            console::warn(format_args!(
                "{rows} of {all} rows count as wrong because the model lacks their label, such as \
                 {example:?}{advice}"
            ));
        }
        let classes = [self.classes, &unknown].concat();
        let counts = |truth| classes.iter().map(move |label| confusion.count(truth, label) as u64);
        let entry = |class| {
            let (precision, recall) = (confusion.precision(class), confusion.recall(class));
            let (label, rows) = (class.as_str(), confusion.support(class) as u64);
            json!({ "label": label, "rows": rows, "precision": precision, "recall": recall })
        };
        summary.field("per_class", Vec::from_iter(classes.iter().map(entry)));
        let matrix = classes.iter().map(|truth| Vec::from_iter(counts(truth)));
        summary.field("confusion", Vec::from_iter(matrix));

        let shown = if classes.len() <= MOST_CLASSES_IN_MATRIX { self.classes.len() } else { 0 };
        let corner = if shown > 0 { "true \\ predicted" } else { "class" };
        let header = [corner].into_iter().chain(classes[..shown].iter().map(Label::as_str));
        let header = header.chain(["rows", "precision", "recall"]).map(String::from);
        let mut table = vec![Vec::from_iter(header)];
        let ratio = |ratio: Option<f64>| ratio.map_or("-".into(), |ratio| format!("{ratio:.3}"));
        for class in &classes {
            let mut row = vec![class.as_str().to_owned()];
            row.extend(counts(class).take(shown).map(|count| count.to_string()));
            row.push(confusion.support(class).to_string());
            row.extend([confusion.precision(class), confusion.recall(class)].map(ratio));
            table.push(row);
        }
        summary.table(&table, 1);
    }
}
