//! Categories: columns of levels that repeat.

use std::collections::HashMap;

use super::cells::{Cells, Word};
use crate::text::{canonical, level_key};

/// Codes of at most this many characters may differ by their letter case alone, as `Co` and `CO` do.
const SHORT_CODE: usize = 2;
/// They do if one spelling is at most this many times as common as the other.
const LIKE_FREQUENCY: usize = 4;

/// The level of each word: the commonest of the spellings that differ from it only in letter case,
/// unless the column tells those apart.
pub(crate) fn levels(cells: &Cells<'_>) -> Vec<String> {
    let keys = Vec::from_iter(cells.words.iter().map(|word| level_key(word.text)));
    let mut commonest = HashMap::<&str, &Word<'_>>::new();
    for (key, word) in keys.iter().zip(&cells.words) {
        let best = commonest.entry(key).or_insert(word);
        if word.cells > best.cells {
            *best = word;
        }
    }
    let usual = || keys.iter().map(|key| commonest[key.as_str()]);
    let are_rivals = |(word, usual): (&Word<'_>, &Word<'_>)| {
        word.text != usual.text && word.cells > 1 && LIKE_FREQUENCY * word.cells >= usual.cells
    };
    let are_codes = keys.iter().all(|key| key.chars().count() <= SHORT_CODE);
    let is_declared = !cells.column.literal_rows.is_empty();
    match is_declared || (are_codes && cells.words.iter().zip(usual()).any(are_rivals)) {
        true => spellings(cells),
        false => usual().map(|word| canonical(word.text)).collect(),
    }
}

/// Each word as a level of its own.
pub(super) fn spellings(cells: &Cells<'_>) -> Vec<String> {
    cells.words.iter().map(|word| canonical(word.text)).collect()
}
