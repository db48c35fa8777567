//! The cells of one column, before its kind is decided.

use jiff::Timestamp;
use jiff::civil::Time;
use jiff::tz::Offset;
use rkbs_kernel::Kind;

use crate::kind::amount::may_be_grouped;
use crate::text::{Texts, finite};

/// The name and the cells of one column of a [`Table`](crate::Table).
#[derive(Clone, Debug, Default)]
pub struct Column {
    pub(crate) name: String,
    pub(crate) declared: Option<Kind>,
    /// One for each cell, with NaN for a missing value or a word.
    pub(crate) numbers: Vec<f64>,
    /// The cells that are neither empty nor parsed yet, and their rows.
    words: Texts,
    word_rows: Vec<usize>,
    /// The rows whose words stand as they are, in order.
    pub(crate) literal_rows: Vec<usize>,
    /// Whether a parsed number had a point that can only be a decimal mark.
    pub(crate) has_point: bool,
}

impl Column {
    /// A column without cells. If no kind is declared, its cells will decide. One that is declared
    /// as text or dates is a category where its cells suit that better.
    pub fn new(name: impl Into<String>, declared: Option<Kind>) -> Self {
        Self { name: name.into(), declared, ..Self::default() }
    }

    /// A column of numbers. NaN is missing.
    pub fn numbers(name: &str, cells: impl IntoIterator<Item = impl Into<f64>>) -> Self {
        let mut column = Self::new(name, Some(Kind::Number));
        cells.into_iter().for_each(|cell| column.push_number(cell.into()));
        column
    }

    /// A column of cells as a file would hold them, which decide its kind.
    pub fn cells(name: &str, cells: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self::new(name, None).filled(cells)
    }

    /// A category, even if its cells look like numbers, dates, text or IDs.
    pub fn category(name: &str, cells: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self::new(name, Some(Kind::Category)).filled(cells)
    }

    fn filled(mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        cells.into_iter().for_each(|cell| self.push(cell.as_ref()));
        self
    }

    /// Adds a cell as a file would hold it. Empty text is a missing value, as are the table's words
    /// for one.
    pub fn push(&mut self, cell: &str) {
        let cell = cell.trim();
        if !cell.is_empty() {
            self.words.push(cell);
            self.word_rows.push(self.numbers.len());
        }
        self.numbers.push(f64::NAN);
    }

    /// Like [`push`](Self::push), but saves time and memory by forgetting how a number is spelled.
    /// If a model takes the column as a category, it then cannot tell `1.10` from `1.1`.
    #[inline]
    pub fn push_parsed(&mut self, cell: &str) {
        let cell = cell.trim();
        match self.may_be_numbers().then(|| finite(cell)).flatten() {
            Some(number) if self.has_point || !may_be_grouped(cell) => {
                self.has_point = self.has_point || cell.contains('.');
                self.numbers.push(number);
            }
            _ => self.push(cell),
        }
    }

    /// Adds a number. NaN is missing.
    pub fn push_number(&mut self, number: f64) {
        match number.is_infinite() {
            true => self.push(&number.to_string()),
            false => self.numbers.push(number),
        }
    }

    /// Adds a date that its source knows to be one, as seconds since 1970. NaN is missing.
    pub fn push_instant(&mut self, seconds: f64) {
        self.push(&spelled_instant(seconds));
    }

    /// Adds a declared level. It is not missing even if it reads like one, and its letter case counts.
    pub fn push_word(&mut self, word: &str) {
        self.literal_rows.push(self.numbers.len());
        self.push(word);
    }

    pub(crate) fn may_be_numbers(&self) -> bool {
        matches!(self.declared, None | Some(Kind::Number))
    }

    /// Each word with its row.
    pub(crate) fn words(&self) -> impl Iterator<Item = (usize, &str)> {
        self.word_rows.iter().enumerate().map(|(at, &row)| (row, self.words.get(at)))
    }
}

/// An instant as a cell that reads back to the microsecond. NaN is an empty one.
pub fn spelled_instant(seconds: f64) -> String {
    let Ok(instant) = Timestamp::from_microsecond((seconds * 1e6).round() as i64) else {
        return "out of range".into();
    };
    match Offset::UTC.to_datetime(instant) {
        _ if seconds.is_nan() => String::new(),
        civil if civil.time() == Time::midnight() => civil.date().to_string(),
        civil => format!("{} {}", civil.date(), civil.time()),
    }
}
