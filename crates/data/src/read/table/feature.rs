//! One feature's column, as its cells become numbers or the codes of levels.

use std::borrow::Cow;
use std::collections::HashSet;

use rkbs_kernel::Levels;

use super::kind::{self, Count, Kind};
use super::number::{Fault, Numbers};
use crate::text::{canonical, is_missing};

pub(super) struct Feature {
    pub column: usize,
    pub kind: Kind,
    /// Those of the current chunk.
    levels: Levels,
    /// While the kind is unknown, whether each row's value is the code of a word and no number.
    is_word: Vec<bool>,
    /// How many of those words are numbers in a form that is not read, such as `5%` or `1,234`.
    amounts: usize,
}

impl Feature {
    pub fn new(column: usize, kind: Kind) -> Self {
        Self { column, kind, levels: Levels::default(), is_word: Vec::new(), amounts: 0 }
    }

    /// The number or the code that a cell stands for.
    #[inline]
    pub fn read(&mut self, cell: &str, row: usize, numbers: &mut Numbers) -> Result<f64, Fault> {
        match self.kind {
            Kind::Number => numbers.parse(cell),
            Kind::Unknown if self.is_word.is_empty() => numbers.parse(cell),
            // Looking a word up is quicker than failing to parse it.
            Kind::Unknown => match self.levels.get(cell) {
                Some(code) => Ok(self.mark_word(row, code)),
                None => numbers.parse(cell),
            },
            Kind::Category | Kind::Text if is_missing(cell) => Err(Fault::Missing),
            Kind::Category | Kind::Text => Ok(self.level(cell)),
        }
    }

    /// The code of a cell that is known to be a level.
    pub fn level(&mut self, cell: &str) -> f64 {
        self.levels.code(&level_name(cell)).into()
    }

    /// Codes a cell that is no number, until [`Self::settle`] decides whether it may stay.
    pub fn defer(&mut self, cell: &str, row: usize, fault: Fault) -> f64 {
        self.amounts += usize::from(fault != Fault::Word);
        let code = self.levels.code(&level_name(cell));
        self.mark_word(row, code)
    }

    fn mark_word(&mut self, row: usize, code: u32) -> f64 {
        self.is_word.resize(row, false);
        self.is_word.push(true);
        code.into()
    }

    /// Decides an unknown kind from the column's values. If it is text, its numbers become levels.
    pub fn settle<'a>(&mut self, values: impl Iterator<Item = &'a mut f64>) {
        self.kind = Kind::Number;
        if self.is_word.is_empty() {
            return;
        }
        let is_word = std::mem::take(&mut self.is_word);
        let is_number = |row: usize, value: f64| !value.is_nan() && is_word.get(row) != Some(&true);
        let numbers = values.enumerate().filter(|(row, value)| is_number(*row, **value));
        let numbers = Vec::from_iter(numbers.map(|(_, value)| value));
        let distinct = HashSet::<u64>::from_iter(numbers.iter().map(|value| value.to_bits()));
        let word_count = Count {
            cells: is_word.iter().filter(|&&is_word| is_word).count(),
            distinct: self.levels.count().saturating_sub(self.amounts),
        };
        let number_count = Count { cells: numbers.len(), distinct: distinct.len() + self.amounts };
        let are_whole = self.amounts == 0 && numbers.iter().all(|value| value.fract() == 0.0);
        if kind::is_text(word_count, number_count, are_whole) {
            self.kind = Kind::Text;
            numbers
                .into_iter()
                .for_each(|value| *value = self.levels.code(&value.to_string()).into());
        }
    }

    /// Ends a chunk, and gives the names of its levels if the column is no column of numbers.
    pub fn take_levels(&mut self) -> Option<Vec<String>> {
        (self.kind != Kind::Number).then(|| std::mem::take(&mut self.levels).into_names())
    }
}

fn level_name(cell: &str) -> Cow<'_, str> {
    if cell.is_ascii() { cell.into() } else { canonical(cell).into() }
}
