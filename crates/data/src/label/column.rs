//! The labels of a file, before it is known whether they are classes or targets.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use rkbs_kernel::{Result, Setting, ensure, error};

use super::Label;
use crate::limits::MAX_LABEL_BYTES;
use rkbs_table::text::{finite, quoted};

/// One label for each row of a data set.
#[derive(Clone, Debug)]
pub struct Labels {
    file: Arc<str>,
    column: Option<String>,
    /// The spellings, each ended by a line feed, which no label holds.
    text: String,
    len: usize,
    /// The line and spelling of the first label that is not a number.
    first_word: Option<(u64, String)>,
    /// If the file declares its classes, those that only their spelling tells apart.
    lookalikes: Option<HashSet<String>>,
}

impl Labels {
    pub(crate) fn new(file: Arc<str>, column: Option<String>) -> Self {
        Self { file, column, text: String::new(), len: 0, first_word: None, lookalikes: None }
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
        if self.first_word.is_none() && finite(spelling).is_none() {
            self.first_word = Some((line, spelling.into()));
        }
        self.text.push_str(spelling);
        self.text.push('\n');
        self.len += 1;
        Ok(())
    }

    pub(crate) fn append(&mut self, later: Self) {
        self.text.push_str(&later.text);
        self.len += later.len;
        self.first_word = self.first_word.take().or(later.first_word);
    }

    /// The column of a table that the labels come from: its name, or `column` and its position.
    pub fn column(&self) -> Option<&str> {
        self.column.as_deref()
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Each row's label as the file spells it.
    pub fn spellings(&self) -> impl Iterator<Item = &str> {
        self.text.split_terminator('\n')
    }

    /// Each row's label, for comparing with predictions. Equal labels share their first spelling.
    pub fn to_vec(&self) -> Vec<Label> {
        self.interned().0
    }

    /// Like [`to_vec`](Self::to_vec), but refuses numbers that look like measurements.
    pub(crate) fn as_classes(&self) -> Result<Vec<Label>> {
        let (labels, classes) = self.interned();
        let rows = labels.len();
        let count = classes.len();
        let is_fraction = |label: &&Label| label.number().is_some_and(|value| value.fract() != 0.0);
        let example = match classes.iter().filter(is_fraction).min() {
            Some(fraction) => (count > 20 || rows < 2 * count).then_some(fraction),
            None => labels.first().filter(|_| count > 50 && rows < 3 * count),
        };
        match example.filter(|_| self.first_word.is_none() && self.lookalikes.is_none()) {
            None => Ok(labels),
            Some(example) => Err(error!(
                Data,
                "{}: the labels{} look continuous, not like classes ({count} different numbers \
                 in {rows} rows, such as {example})",
                self.file,
                self.column().map(|column| format!(" in {}", quoted(column))).unwrap_or_default(),
                hint = ("for regression use ", Setting::Method.to("svr")),
                hint = ("choose another column with ", Setting::Label)
            )),
        }
    }

    /// Each row's value, for regression. Fails if a label is not a number.
    pub fn targets(&self) -> Result<Vec<f64>> {
        match &self.first_word {
            None => Ok(self.spellings().filter_map(finite).collect()),
            Some((line, word)) => Err(error!(
                Data,
                "{}: line {line}: regression needs a number, but the label is {}",
                self.file,
                quoted(word),
                hint = ("classify with ", Setting::Method.to("svc")),
                hint = ("choose another column with ", Setting::Label)
            )),
        }
    }

    fn interned(&self) -> (Vec<Label>, HashSet<Label>) {
        let mut by_spelling = HashMap::new();
        let mut classes = HashSet::new();
        let mut labels = Vec::with_capacity(self.len);
        for spelling in self.spellings() {
            let label: &Label = by_spelling.entry(spelling).or_insert_with(|| {
                let is_exact = self.lookalikes.as_ref().is_some_and(|all| all.contains(spelling));
                let label = if is_exact { Label::exact(spelling) } else { Label::new(spelling) };
                classes.insert(label.clone());
                classes.get(&label).cloned().unwrap_or(label)
            });
            labels.push(label.clone());
        }
        (labels, classes)
    }
}
