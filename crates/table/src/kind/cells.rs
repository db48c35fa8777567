//! A column's cells, with each different word held once.

use std::collections::{HashMap, HashSet};

use rkbs_kernel::{Error, Levels};

use crate::column::Column;
use crate::conventions::Conventions;

/// A spelling that is not missing.
pub(crate) struct Word<'a> {
    pub text: &'a str,
    /// How many cells hold it, and the row of the first.
    pub cells: usize,
    pub row: usize,
}

/// A cell that its column cannot hold.
pub(crate) struct Stray {
    pub row: usize,
    pub fault: Error,
}

pub(crate) struct Cells<'a> {
    /// One for each cell, with NaN for a missing value or a word.
    pub numbers: Vec<f64>,
    pub words: Vec<Word<'a>>,
    /// The row of each cell that holds a word, and the word's place.
    codes: Vec<(usize, usize)>,
    pub column: &'a Column,
}

impl<'a> Cells<'a> {
    /// Takes the numbers out of the column.
    pub fn new(column: &'a mut Column, conventions: &Conventions) -> Self {
        let mut numbers = std::mem::take(&mut column.numbers);
        for missing in conventions.missing_numbers() {
            numbers.iter_mut().filter(|it| **it == missing).for_each(|it| *it = f64::NAN);
        }
        let column = &*column;
        let (mut words, mut codes, mut places) = (Vec::new(), Vec::new(), HashMap::new());
        for (row, text) in column.words() {
            if conventions.is_missing(text) && column.literal_rows.binary_search(&row).is_err() {
                continue;
            }
            let place = *places.entry(text).or_insert(words.len());
            if place == words.len() {
                words.push(Word { text, cells: 0, row });
            }
            words[place].cells += 1;
            codes.push((row, place));
        }
        Self { numbers, words, codes, column }
    }

    /// The cells that came as numbers.
    pub fn parsed(&self) -> impl Iterator<Item = f64> + Clone {
        self.numbers.iter().copied().filter(|number| !number.is_nan())
    }

    /// How many cells are not missing.
    pub fn filled(&self) -> usize {
        self.parsed().count() + self.codes.len()
    }

    /// Each cell's value, given that of each word.
    pub fn into_values(mut self, of_words: &[Option<f64>]) -> Vec<f64> {
        for (row, place) in self.codes {
            self.numbers[row] = of_words[place].unwrap_or(f64::NAN);
        }
        self.numbers
    }

    /// Each cell's code and the levels, given the level of each word.
    pub fn into_levels(mut self, of_words: &[String]) -> (Vec<f64>, Vec<String>) {
        let mut levels = Levels::default();
        let codes = Vec::from_iter(of_words.iter().map(|name| Some(levels.code(name).into())));
        for number in self.numbers.iter_mut().filter(|number| !number.is_nan()) {
            *number = levels.code(&number.to_string()).into();
        }
        (self.into_values(&codes), levels.into_names())
    }
}

pub(crate) fn distinct(values: impl Iterator<Item = f64>) -> usize {
    HashSet::<u64>::from_iter(values.map(f64::to_bits)).len()
}

/// Whether values make their column's kind: there are as many different ones as there are other
/// words, or they vary and fill half of the cells.
pub(super) fn prevail(different: usize, other_words: usize, cells: usize, filled: usize) -> bool {
    different >= other_words.max(1) || (different > 1 && 2 * cells >= filled)
}
