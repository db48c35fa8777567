//! The cells of one column, before its kind is decided.

use rkbs_kernel::Kind;

use crate::text::{Texts, finite, is_missing};

/// The name and the cells of one column of a [`Table`](crate::Table).
#[derive(Clone, Debug, Default)]
pub struct Column {
    pub(crate) name: String,
    pub(crate) declared: Option<Kind>,
    /// One for each cell, with NaN for a gap or a word.
    pub(crate) numbers: Vec<f64>,
    /// The cells that are neither gaps nor parsed yet, and their rows.
    words: Texts,
    word_rows: Vec<usize>,
    /// Whether a number was written with a decimal point.
    pub(crate) has_point: bool,
}

impl Column {
    /// A column without cells. If no kind is declared, its cells will decide. One that is declared
    /// as text or dates is a category where its cells suit that better.
    pub fn new(name: impl Into<String>, declared: Option<Kind>) -> Self {
        Self { name: name.into(), declared, ..Self::default() }
    }

    /// A column of numbers. NaN is a gap.
    pub fn numbers(name: &str, cells: impl IntoIterator<Item = impl Into<f64>>) -> Self {
        let mut column = Self::new(name, Some(Kind::Number));
        cells.into_iter().for_each(|cell| column.push_number(cell.into()));
        column
    }

    /// A column of cells as a file would hold them, which decide its kind.
    pub fn cells(name: &str, cells: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self::new(name, None).filled(cells)
    }

    /// A category, even if its cells look like numbers, dates or IDs.
    pub fn category(name: &str, cells: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self::new(name, Some(Kind::Category)).filled(cells)
    }

    fn filled(mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        cells.into_iter().for_each(|cell| self.push(cell.as_ref()));
        self
    }

    /// Adds a cell as a file would hold it. Empty text is a gap, as are `NA` and the like.
    pub fn push(&mut self, cell: &str) {
        let cell = cell.trim();
        self.has_point = self.has_point || (cell.contains('.') && finite(cell).is_some());
        if is_missing(cell) { self.numbers.push(f64::NAN) } else { self.push_word(cell) }
    }

    /// Like [`push`](Self::push), but saves time and memory by forgetting how a number is spelled.
    /// If a model takes the column as a category, it then cannot tell `1.10` from `1.1`.
    #[inline]
    pub fn push_parsed(&mut self, cell: &str) {
        match self.may_be_numbers().then(|| finite(cell.trim())).flatten() {
            Some(number) => {
                self.has_point = self.has_point || cell.contains('.');
                self.numbers.push(number);
            }
            None => self.push(cell),
        }
    }

    /// Adds a number. NaN is a gap.
    pub fn push_number(&mut self, number: f64) {
        match number.is_infinite() {
            true => self.push_word(&number.to_string()),
            false => self.numbers.push(number),
        }
    }

    /// Adds a date that its source knows to be one, as seconds since 1970. NaN is a gap.
    pub fn push_instant(&mut self, seconds: f64) {
        self.numbers.push(seconds);
    }

    /// Adds a word that is no gap, even if it reads like one.
    pub fn push_word(&mut self, word: &str) {
        self.words.push(word);
        self.word_rows.push(self.numbers.len());
        self.numbers.push(f64::NAN);
    }

    pub(crate) fn may_be_numbers(&self) -> bool {
        matches!(self.declared, None | Some(Kind::Number))
    }

    /// Each word with its row.
    pub(crate) fn words(&self) -> impl Iterator<Item = (usize, &str)> {
        self.word_rows.iter().enumerate().map(|(at, &row)| (row, self.words.get(at)))
    }
}
