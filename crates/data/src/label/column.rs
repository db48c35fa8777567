//! The labels of a file, before it is known whether they are classes or targets.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use rkbs_kernel::{Result, Setting, Warning, WarningKind, ensure, error};
use rkbs_table::label;
use rkbs_table::text::{finite, is_missing, level_key, quoted};

use super::Label;
use super::task::{Numbers, Task};
use crate::limits::MAX_LABEL_BYTES;

/// Quantities may have this share of words among them, which are then mistakes and no classes.
const STRAY_SHARE: f64 = 0.1;

/// One label for each row of a data set. In data for a model, a row may have an empty one.
#[derive(Clone, Debug)]
pub struct Labels {
    file: Arc<str>,
    column: Option<String>,
    /// The spellings, each ended by a line feed, which no label holds.
    text: String,
    /// The line of each.
    lines: Vec<u64>,
    /// If the file declares its classes, those that only their spelling tells apart.
    lookalikes: Option<HashSet<String>>,
    /// Whether a model has settled the classes already.
    is_for_model: bool,
}

impl Labels {
    pub(crate) fn new(file: Arc<str>, column: Option<String>, is_for_model: bool) -> Self {
        Self {
            file,
            column,
            text: String::new(),
            lines: Vec::new(),
            lookalikes: None,
            is_for_model,
        }
    }

    /// Takes these levels as classes, each apart from all others.
    pub(crate) fn declare(&mut self, levels: &HashSet<String>) {
        let mut alike = HashMap::<Label, Vec<&String>>::new();
        levels.iter().for_each(|level| alike.entry(Label::new(level)).or_default().push(level));
        let shared = alike.into_values().filter(|spellings| spellings.len() > 1);
        self.lookalikes = Some(shared.flatten().cloned().collect());
    }

    pub(crate) fn push(&mut self, spelling: &str, line: u64) -> Result<()> {
        ensure!(
            spelling.len() <= MAX_LABEL_BYTES,
            Limit,
            "line {line}: the label {} is past the limit of {MAX_LABEL_BYTES} bytes",
            quoted(spelling)
        );
        ensure!(
            !spelling.contains(char::is_control),
            Data,
            "line {line}: the label {} holds a line break or another control character",
            quoted(spelling)
        );
        self.store(spelling, line);
        Ok(())
    }

    fn store(&mut self, spelling: &str, line: u64) {
        self.text.extend([spelling, "\n"]);
        self.lines.push(line);
    }

    pub(crate) fn append(&mut self, later: Self) {
        self.text.push_str(&later.text);
        self.lines.extend(later.lines);
    }

    /// The value of each label, or NaN. Where some are no plain numbers, they may be amounts.
    fn values(&self) -> Result<Vec<f64>> {
        match self.spellings().map(finite).collect() {
            Some(plain) => Ok(plain),
            None => label::values(&Vec::from_iter(self.spellings())),
        }
    }

    /// The column of a table that the labels come from: its name, or `column` and its position.
    pub fn column(&self) -> Option<&str> {
        self.column.as_deref()
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.lines.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// Each row's label as the file spells it.
    pub fn spellings(&self) -> impl Iterator<Item = &str> {
        self.text.split_terminator('\n')
    }

    /// Each row's label, for comparing with predictions. Equal labels share their first spelling.
    pub fn to_vec(&self) -> Vec<Label> {
        interned(self.spellings(), self.lookalikes.as_ref()).0
    }

    /// The rows that have a label, and those labels as a model of these classes spells them. A word
    /// such as `NA` is a label only if it is one of the classes.
    pub fn known(&self, classes: &[Label]) -> (Vec<usize>, Self) {
        let own = HashSet::<&str>::from_iter(classes.iter().map(Label::as_str));
        let mut by_key = HashMap::new();
        for class in classes.iter().map(Label::as_str) {
            by_key.entry(level_key(class)).and_modify(|only| *only = None).or_insert(Some(class));
        }
        let mut known = Self::new(self.file.clone(), self.column.clone(), true);
        known.lookalikes.clone_from(&self.lookalikes);
        let mut rows = Vec::new();
        for (row, (mut spelling, &line)) in self.spellings().zip(&self.lines).enumerate() {
            if !own.contains(spelling) && finite(spelling).is_none() {
                match by_key.get(&level_key(spelling)) {
                    Some(&Some(class)) => spelling = class,
                    _ if is_missing(spelling) => continue,
                    _ => {}
                }
            }
            rows.push(row);
            known.store(spelling, line);
        }
        (rows, known)
    }

    /// What the labels call for if nothing else is asked, with a note unless they are plainly classes.
    pub fn task(&self) -> (Task, Option<Warning>) {
        let numbers = Numbers::new(&self.values().unwrap_or_default());
        let has_words = (self.len() - numbers.rows) as f64 > STRAY_SHARE * self.len() as f64;
        let (task, outcome, other) = match numbers.are_quantities() {
            _ if has_words || self.lookalikes.is_some() => return (Task::Classify, None),
            true => (Task::Regress, "so this is a regression", Task::Classify),
            false if numbers.are_few() => return (Task::Classify, None),
            false => (Task::Classify, "which are taken as the codes of classes", Task::Regress),
        };
        let (subject, count) = (self.subject(), numbers.distinct.len());
        let note = format!("{subject} are {count} different numbers, {outcome}");
        let note = Warning::new(WarningKind::Assumption, note);
        let can_differ = !numbers.are_continuous();
        let hint = can_differ.then(|| ("otherwise use ", Setting::Task.to(other.to_string())));
        (task, Some(hint.into_iter().fold(note, Warning::hint)))
    }

    fn subject(&self) -> String {
        let column = self.column().map(|column| format!(" in {}", quoted(column)));
        format!("{}: the labels{}", self.file, column.unwrap_or_default())
    }

    /// Like [`to_vec`](Self::to_vec), but merges labels as the levels of a category are, and refuses
    /// measurements and IDs.
    pub(crate) fn as_classes(&self) -> Result<Vec<Label>> {
        if let Some(row) = self.spellings().position(str::is_empty) {
            let line = self.lines[row];
            return Err(error!(Data, "{}: line {line} has no label", self.file));
        }
        if self.lookalikes.is_some() || self.is_empty() {
            return Ok(self.to_vec());
        }
        let numbers = Numbers::new(&self.values().unwrap_or_default());
        ensure!(
            numbers.rows < self.len() || !numbers.are_continuous(),
            Data,
            "{} look continuous, not like classes ({} different numbers in {} rows, such as {})",
            self.subject(),
            numbers.distinct.len(),
            numbers.rows,
            numbers.fraction().unwrap_or(numbers.distinct[0]),
            hint = ("for regression use ", Setting::Method.to("svr")),
            hint = ("choose another column with ", Setting::Label)
        );
        if self.is_for_model {
            return Ok(self.to_vec());
        }
        let mut spellings = Vec::from_iter(self.spellings());
        if numbers.rows < self.len() {
            spellings =
                label::first_alike(&spellings).into_iter().map(|row| spellings[row]).collect();
        }
        let (labels, classes) = interned(spellings.into_iter(), None);
        let checked = label::check_classes(classes, labels.len(), self.column());
        checked.map(|()| labels).map_err(|error| error.context(&self.file))
    }

    /// Each row's value, for regression. Fails if a label is not a number.
    pub fn targets(&self) -> Result<Vec<f64>> {
        let values = self.values().map_err(|cause| cause.context(&self.file))?;
        let Some(row) = values.iter().position(|value| value.is_nan()) else { return Ok(values) };
        let line = self.lines[row];
        Err(error!(
            Data,
            "{}: line {line}: regression needs a number, but the label is {}",
            self.file,
            quoted(self.spellings().nth(row).unwrap_or_default()),
            hint = ("classify with ", Setting::Method.to("svc")),
            hint = ("choose another column with ", Setting::Label)
        ))
    }
}

/// The labels with these spellings, and how many different ones there are.
fn interned<'a>(
    spellings: impl Iterator<Item = &'a str>,
    exact: Option<&HashSet<String>>,
) -> (Vec<Label>, usize) {
    let mut by_spelling = HashMap::new();
    let mut classes = HashSet::new();
    let mut labels = Vec::new();
    for spelling in spellings {
        let label: &Label = by_spelling.entry(spelling).or_insert_with(|| {
            let is_exact = exact.is_some_and(|all| all.contains(spelling));
            let label = if is_exact { Label::exact(spelling) } else { Label::new(spelling) };
            classes.insert(label.clone());
            classes.get(&label).cloned().unwrap_or(label)
        });
        labels.push(label.clone());
    }
    (labels, classes.len())
}
