//! How good a model's answers were.

use rkbs::data::{Label, Labels};
use rkbs::selection::{Confusion, Residuals};
use rkbs::{Model, Result};
use serde_json::json;

use super::answers::Answers;
use super::sorted;
use crate::console::{self, Summary};

/// Past this, a file's labels cannot be a classifier's, and counting them would fill the memory.
const MOST_UNKNOWN_LABELS: usize = 2000;
const MOST_CLASSES_IN_MATRIX: usize = 30;

/// Running totals over the chunks of a file.
pub(super) struct Quality<'a> {
    classes: &'a [Label],
    is_detector: bool,
    predicted: Vec<usize>,
    /// `None` once the labels prove to be of another kind than the model's.
    confusion: Option<Confusion<Label>>,
    residuals: Residuals,
}

impl<'a> Quality<'a> {
    pub fn new(model: &Model<Label>, classes: &'a [Label]) -> Self {
        Self {
            classes,
            is_detector: matches!(model, Model::Detector(_)),
            predicted: vec![0; classes.len()],
            confusion: Some(Confusion::default()),
            residuals: Residuals::default(),
        }
    }

    pub fn add(&mut self, answers: &Answers, labels: Option<&Labels>) -> Result<()> {
        answers.classes.iter().for_each(|&class| self.predicted[class] += 1);
        let (Some(labels), Some(confusion)) = (labels, &mut self.confusion) else { return Ok(()) };
        if self.classes.is_empty() {
            return self.residuals.add(&labels.targets()?, &answers.numbers);
        }
        let predicted = Vec::from_iter(answers.classes.iter().map(|&c| self.classes[c].clone()));
        confusion.add(&labels.to_vec(), &predicted)?;
        let fits = match self.is_detector {
            true => confusion.classes().all(|label| self.classes.contains(label)),
            false => confusion.classes().len() <= self.classes.len() + MOST_UNKNOWN_LABELS,
        };
        self.confusion.take_if(|_| !fits);
        Ok(())
    }

    pub fn report(&self, summary: &mut Summary) {
        if self.residuals.total() > 0.0 {
            summary.fact("mse", self.residuals.mse()).fact("r2", self.residuals.r2());
        }
        if self.is_detector {
            summary.fact("outliers", self.predicted[0]);
        }
        match &self.confusion {
            Some(confusion) if confusion.total() > 0.0 => self.report_classes(confusion, summary),
            Some(_) => {}
            None if self.is_detector => {
                console::note("there is no accuracy, since the labels are not 1 and -1 (outlier)");
            }
            None => console::warn(format_args!(
                "there is no accuracy, since over {MOST_UNKNOWN_LABELS} different labels are not \
                 among the model's classes; check --label"
            )),
        }
    }

    fn report_classes(&self, confusion: &Confusion<Label>, summary: &mut Summary) {
        let (accuracy, right, all) = (confusion.accuracy(), confusion.correct(), confusion.total());
        summary.field("accuracy", accuracy);
        summary.line("accuracy", format_args!("{:.2}% ({right} of {all})", 100.0 * accuracy));

        let unknown = confusion.classes().filter(|label| !self.classes.contains(label));
        let unknown = sorted(&Vec::from_iter(unknown.cloned()));
        if let Some(example) = unknown.first() {
            let rows: f64 = unknown.iter().map(|label| confusion.support(label)).sum();
            let advice = match rows < all {
                true => "",
                false => {
                    "; if that is a feature and not a placeholder, the columns are misread: \
                          choose them with --ignore and --no-label"
                }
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
