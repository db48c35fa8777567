//! How good a model's answers were.

use std::collections::BTreeMap;

use rkbs_data::{Label, Labels};
use rkbs_kernel::Setting;
use rkbs_solver::selection::Ranking;
use rkbs_table::text::likeness;
use serde::Serialize;

use super::ordinary;
use crate::selection::{Confusion, Metric, Residuals, auc, log_loss};
use crate::{Result, Warning, WarningKind};

/// Past this, a file's labels cannot be a classifier's, and counting them would fill the memory.
const MOST_UNKNOWN_LABELS: usize = 2000;
/// The scores and probabilities that are kept for metrics which nobody asked for.
const MOST_KEPT: usize = 2_000_000;

/// A model's answers, row after row. What was not found is empty.
#[derive(Default)]
pub struct Predicted {
    /// The position of each row's class.
    pub classes: Vec<usize>,
    /// A regressor's.
    pub values: Vec<f64>,
    /// One for each class, or with two classes one for the last.
    pub scores: Vec<f64>,
    /// One for each class.
    pub probabilities: Vec<f64>,
}

impl Predicted {
    /// The answers for some of this many rows.
    fn select(&self, rows: &[usize], of: usize) -> Self {
        fn pick<T: Copy>(all: &[T], rows: &[usize], of: usize) -> Vec<T> {
            let width = all.len() / of;
            rows.iter().flat_map(|row| &all[row * width..][..width]).copied().collect()
        }
        Self {
            classes: pick(&self.classes, rows, of),
            values: pick(&self.values, rows, of),
            scores: pick(&self.scores, rows, of),
            probabilities: pick(&self.probabilities, rows, of),
        }
    }
}

/// Labelled rows, with the numbers that rank them.
#[derive(Default)]
pub struct Scored {
    /// The model's classes.
    pub classes: Vec<Label>,
    /// Of two, the one that is looked for. `None` stands for the last.
    pub positive: Option<Label>,
    /// Each row's label.
    pub truth: Vec<Label>,
    /// As in [`Predicted`]. Where there are none, probabilities stand in.
    pub scores: Vec<f64>,
    /// As in [`Predicted`].
    pub probabilities: Vec<f64>,
}

/// Every metric that the answers allow, as `rkbs predict` prints them.
#[derive(Default, Serialize)]
pub struct Quality {
    /// How many rows were scored, if others have no label.
    #[serde(skip_serializing_if = "Option::is_none")]
    labelled_rows: Option<usize>,
    outliers: Option<usize>,
    ordinary_label: Option<String>,
    #[serde(flatten)]
    metrics: BTreeMap<String, f64>,
    positive_class: Option<String>,
    /// The model's classes, then any other labels of the rows.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub per_class: Vec<ClassQuality>,
    /// Counts in that order, with a row for each true label and a column for each predicted one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub confusion: Vec<Vec<u64>>,
    /// The rows for curves, unless they grew too many to keep.
    #[serde(skip)]
    pub scored: Option<Scored>,
    /// Why a metric is missing, or may mislead.
    #[serde(skip)]
    pub warnings: Vec<Warning>,
}

/// The rows, precision and recall of one class.
#[derive(Serialize)]
pub struct ClassQuality {
    /// Its label.
    pub label: String,
    rows: u64,
    precision: Option<f64>,
    recall: Option<f64>,
}

impl Quality {
    /// The value of a metric, if the answers allow it.
    pub fn score(&self, metric: Metric) -> Option<f64> {
        self.metrics.get(&key(metric)).copied()
    }
}

fn key(metric: Metric) -> String {
    metric.to_string().replace('-', "_")
}

/// Adds up a [`Quality`] over any number of chunks of rows.
pub struct Scorer {
    classes: Vec<Label>,
    positive: Option<Label>,
    /// `None` once the labels prove to be of another kind than the model's.
    confusion: Option<Confusion<Label>>,
    residuals: Residuals,
    most_kept: usize,
    rows: usize,
    labelled: usize,
    found: Quality,
}

impl Scorer {
    /// For answers among these classes: none for a regressor, and −1 and 1 for a detector. Unless
    /// it `keeps_all` scores, it forgets them past two million.
    pub fn new(classes: &[Label], is_detector: bool, keeps_all: bool) -> Self {
        let scored = Some(Scored { classes: classes.to_vec(), ..Scored::default() });
        Self {
            classes: classes.to_vec(),
            positive: None,
            confusion: Some(Confusion::default()),
            residuals: Residuals::default(),
            most_kept: if keeps_all { usize::MAX } else { MOST_KEPT },
            rows: 0,
            labelled: 0,
            found: Quality { outliers: is_detector.then_some(0), scored, ..Quality::default() },
        }
    }

    /// Names the positive one of two classes, in place of the last.
    pub fn positive(mut self, class: Option<&Label>) -> Self {
        self.positive = class.cloned();
        self.found.scored.iter_mut().for_each(|scored| scored.positive = class.cloned());
        self
    }

    /// Counts one chunk. Rows without a label are not scored.
    pub fn add(&mut self, answers: &Predicted, labels: Option<&Labels>) -> Result<()> {
        if let Some(outliers) = &mut self.found.outliers {
            *outliers += answers.classes.iter().filter(|&&class| class == 0).count();
        }
        self.rows += answers.classes.len().max(answers.values.len());
        let Some(all) = labels else { return Ok(()) };
        let (rows, labels) = all.known(&self.classes);
        self.labelled += rows.len();
        let Some(confusion) = self.confusion.as_mut().filter(|_| !rows.is_empty()) else {
            return Ok(());
        };
        let answers = &answers.select(&rows, all.len());
        if self.classes.is_empty() {
            return self.residuals.add(&labels.targets()?, &answers.values);
        }
        let truth = labels.to_vec();
        let predicted = answers.classes.iter().filter_map(|&at| self.classes.get(at).cloned());
        confusion.add(&truth, &Vec::from_iter(predicted))?;
        self.confusion
            .take_if(|all| all.classes().len() > self.classes.len() + MOST_UNKNOWN_LABELS);

        let Predicted { scores, probabilities, .. } = answers;
        let has_numbers = !scores.is_empty() || !probabilities.is_empty();
        if let Some(scored) = self.found.scored.as_mut().filter(|_| has_numbers) {
            let of_last = usize::from(self.classes.len() == 2);
            let stand_ins = probabilities.iter().skip(of_last).step_by(1 + of_last);
            scored.scores.extend(scores.iter().chain(stand_ins.filter(|_| scores.is_empty())));
            scored.probabilities.extend(probabilities);
            scored.truth.extend(truth);
        }
        self.found
            .scored
            .take_if(|it| it.scores.len().max(it.probabilities.len()) > self.most_kept);
        Ok(())
    }

    /// For a detector, ordinary rows have the `given` label. Failing that, it is found from that
    /// `of_training` and from the rows.
    pub fn finish(mut self, given: Option<Label>, of_training: Option<Label>) -> Result<Quality> {
        if (1..self.rows).contains(&self.labelled) {
            let Self { rows, labelled, .. } = self;
            let note = format!("{labelled} of {rows} rows have a label, and only those are scored");
            self.found.warnings.push(Warning::new(WarningKind::Assumption, note));
            self.found.labelled_rows = Some(labelled);
        }
        let is_known = |it: &Metric| it.is_for_regression() && *it != Metric::Pinball;
        let of_values = Metric::all().filter(|it| is_known(it) && self.residuals.total() > 0.0);
        self.found.metrics.extend(of_values.map(|it| (key(it), self.residuals.score(it))));
        match self.confusion.take() {
            Some(confusion) if confusion.total() == 0.0 => {}
            Some(confusion) if self.found.outliers.is_none() => self.judge(&confusion),
            Some(confusion) => self.judge_outliers(&confusion, given, of_training)?,
            None => {
                let message = format!(
                    "there is no accuracy, since over {MOST_UNKNOWN_LABELS} different labels are \
                     not among the model's classes"
                );
                let warning = Warning::new(WarningKind::Classes, message);
                self.found.warnings.push(warning.hint(("check ", Setting::Label)));
            }
        }
        Ok(self.found)
    }

    /// Turns the file's labels into a detector's own, with outliers as the positive class.
    fn judge_outliers(
        &mut self,
        found: &Confusion<Label>,
        given: Option<Label>,
        of_training: Option<Label>,
    ) -> Result<()> {
        let counts = found.classes().map(|label| (label.clone(), found.support(label)));
        let counts = BTreeMap::from_iter(counts.filter(|count| count.1 > 0.0));
        let Some(ordinary) = given.or_else(|| ordinary::of_test(&counts, of_training)) else {
            let message = "there is no score, since the labels do not say which rows are ordinary";
            let note = Warning::new(WarningKind::Assumption, message);
            self.found.warnings.push(note.hint(("name their label with ", Setting::Ordinary)));
            return Ok(());
        };
        if !counts.contains_key(&ordinary) {
            let message = format!("no row has the label {ordinary:?}, so all count as outliers");
            self.found.warnings.push(Warning::new(WarningKind::Classes, message));
        }
        let own = |label: &Label| self.classes[usize::from(*label == ordinary)].clone();
        let mut confusion = Confusion::default();
        for label in counts.keys() {
            let rows = Vec::from_iter(self.classes.iter().map(|given| found.count(label, given)));
            confusion.add_weighted(&[own(label), own(label)], &self.classes, &rows)?;
        }
        if let Some(Scored { classes, truth, scores, probabilities, .. }) = &mut self.found.scored {
            *classes = vec!["ordinary".into(), "outlier".into()];
            truth.iter_mut().for_each(|it| *it = classes[usize::from(*it != ordinary)].clone());
            scores.iter_mut().for_each(|score| *score = -*score);
            probabilities.clear();
        }
        self.found.ordinary_label = Some(ordinary.as_str().into());
        self.judge(&confusion);
        Ok(())
    }

    fn judge(&mut self, confusion: &Confusion<Label>) {
        let (known, found) = (&self.classes, &mut self.found);
        let usual = (known.len() == 2).then(|| &known[usize::from(found.outliers.is_none())]);
        let positive = self.positive.as_ref().or(usual);
        found.positive_class = positive.map(|class| class.as_str().into());
        for metric in [Metric::Accuracy, Metric::BalancedAccuracy, Metric::F1, Metric::Mcc] {
            found.metrics.insert(key(metric), confusion.score(metric, positive));
        }
        if let Some(Scored { classes, positive, truth, scores, probabilities }) = &found.scored {
            let rankings = Ranking::seeking(positive.as_ref(), truth, classes, scores, None);
            let precision = |all: Vec<Ranking>| {
                all.iter().map(Ranking::average_precision).sum::<f64>() / all.len() as f64
            };
            let ranked = [
                (Metric::Auc, auc(truth, classes, scores)),
                (Metric::AveragePrecision, rankings.map(precision)),
                (Metric::LogLoss, log_loss(truth, classes, probabilities)),
            ];
            let defined = ranked.into_iter().filter(|_| !truth.is_empty());
            found.metrics.extend(defined.filter_map(|(it, value)| Some((key(it), value.ok()?))));
        }
        let mut unknown =
            Vec::from_iter(confusion.classes().filter(|it| !known.contains(it)).cloned());
        Label::sort(&mut unknown);
        found.warnings.extend(unknown_labels(confusion, known, &unknown));
        let classes = [&known[..], &unknown].concat();
        for class in &classes {
            let (label, rows) = (class.as_str().into(), confusion.support(class) as u64);
            let (precision, recall) = (confusion.precision(class), confusion.recall(class));
            found.per_class.push(ClassQuality { label, rows, precision, recall });
            found
                .confusion
                .push(classes.iter().map(|it| confusion.count(class, it) as u64).collect());
        }
    }
}

fn unknown_labels(all: &Confusion<Label>, known: &[Label], unknown: &[Label]) -> Option<Warning> {
    let (example, total) = (unknown.first()?, all.total());
    let rows: f64 = unknown.iter().map(|label| all.support(label)).sum();
    let message = format!(
        "{rows} of {total} rows count as wrong because the model lacks their label, such as {example:?}"
    );
    let warning = Warning::new(WarningKind::Classes, message);
    let alike = |label: &Label| {
        known.iter().find(|class| likeness(class.as_str()) == likeness(label.as_str()))
    };
    Some(match unknown.iter().find_map(|label| Some((label, alike(label)?))) {
        Some((label, class)) => {
            warning.hint(format!("{label:?} nearly matches its class {class:?}, so spell them alike"))
        }
        None if rows < total => warning,
        None => warning.hint((
            "if that is a feature and not a placeholder, the columns are misread: choose them with ",
            (Setting::Ignore, " and ", Setting::NoLabel),
        )),
    })
}
