//! Categories: columns of levels that repeat.

use std::collections::HashSet;

use rkbs_kernel::Levels;

use super::number::is_amount;
use crate::text::canonical;

/// Whole numbers may be codes if there are at most this many different ones.
const FEW_CODES: usize = 12;
/// Words among codes are no strays if they fill this many cells, and this share of them.
const COMMON_CELLS: usize = 3;
const COMMON_SHARE: f64 = 0.03;
/// Nor if there are this many different ones, and this many for each different number.
const MANY_WORDS: usize = 10;
const WORDS_PER_NUMBER: f64 = 0.1;

/// The words of a column as levels.
#[derive(Default)]
pub(super) struct Coded {
    levels: Levels,
    /// The row and the level of each word.
    codes: Vec<(usize, u32)>,
    /// How many of the levels are numbers in a form that is not read.
    amounts: usize,
}

impl Coded {
    pub fn new(words: &[(usize, &str)]) -> Self {
        let mut coded = Self::default();
        for &(row, word) in words {
            let known = coded.levels.count();
            let code =
                coded.levels.get(word).unwrap_or_else(|| coded.levels.code(&canonical(word)));
            coded.amounts += usize::from(coded.levels.count() > known && is_amount(word));
            coded.codes.push((row, code));
        }
        coded
    }

    /// Whether the words make a category of a column with these numbers, and are no strays.
    ///
    /// `2, 3, 4, 5more` are codes, and ticket numbers with and without letters are names. But a
    /// fraction or an amount of money among the numbers shows that they measure something.
    pub fn outweighs(&self, values: &[f64]) -> bool {
        let mut numbers = values.iter().filter(|value| !value.is_nan());
        let (word_cells, number_cells) = (self.codes.len(), numbers.clone().count());
        let distinct = HashSet::<u64>::from_iter(numbers.clone().map(|number| number.to_bits()));
        let (words, distinct) = (self.levels.count() - self.amounts, distinct.len() + self.amounts);
        let are_codes = distinct <= FEW_CODES
            && number_cells >= 2 * distinct
            && word_cells >= COMMON_CELLS
            && word_cells as f64 >= COMMON_SHARE * (word_cells + number_cells) as f64;
        let are_names = words >= MANY_WORDS && words as f64 >= WORDS_PER_NUMBER * distinct as f64;
        let are_whole = self.amounts == 0 && numbers.all(|number| number.fract() == 0.0);
        words > distinct || (are_whole && (are_codes || are_names))
    }

    /// Makes levels of the column's numbers too, and puts each cell's code in its place.
    pub fn into_levels(mut self, values: &mut [f64]) -> Vec<String> {
        for number in values.iter_mut().filter(|value| !value.is_nan()) {
            *number = self.levels.code(&number.to_string()).into();
        }
        self.codes.into_iter().for_each(|(row, code)| values[row] = code.into());
        self.levels.into_names()
    }
}
