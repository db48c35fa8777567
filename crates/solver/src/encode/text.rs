//! Free text becomes the tf-idf weights of its words and pairs of words.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// A term is kept if at least this many rows have it.
const LEAST_ROWS: usize = 2;
/// Of those, at most this many are kept, the commonest.
const MOST_TERMS: usize = 20_000;
/// A longer word is cut short.
const MOST_LETTERS: usize = 40;

/// Each of these characters is a word, so that text needs no spaces. A saved vocabulary depends on
/// this list, as on all of [`spaced`].
const LONE_CHARACTERS: [RangeInclusive<char>; 9] = [
    '\u{0e00}'..='\u{109f}',   // Thai, Lao, Tibetan and Burmese
    '\u{1780}'..='\u{17ff}',   // Khmer
    '\u{2600}'..='\u{27bf}',   // Symbols
    '\u{3040}'..='\u{312f}',   // Kana and Bopomofo
    '\u{3400}'..='\u{9fff}',   // Han
    '\u{ac00}'..='\u{d7af}',   // Hangul
    '\u{f900}'..='\u{faff}',   // More Han
    '\u{1f300}'..='\u{1faff}', // Emoji
    '\u{20000}'..='\u{3ffff}', // Rare Han
];

/// A feature for each term, which is a word or a pair of words, and a last one for a cell that has
/// none of them. So all cells have one length.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Text {
    /// Sorted.
    terms: Vec<String>,
    /// How many of the training rows have each.
    counts: Vec<usize>,
    rows: usize,
    /// The Euclidean length of a cell's features.
    length: f64,
}

impl Text {
    pub(super) fn fit<'a>(cells: impl Iterator<Item = &'a str>, length: f64) -> Self {
        let cells = Vec::from_iter(cells.map(spaced));
        let mut counts = HashMap::<&str, usize>::new();
        for cell in &cells {
            let mut terms = terms(cell);
            terms.dedup();
            terms.into_iter().for_each(|term| *counts.entry(term).or_default() += 1);
        }
        let mut kept = Vec::from_iter(counts.into_iter().filter(|term| term.1 >= LEAST_ROWS));
        kept.sort_unstable_by_key(|&(term, rows)| (Reverse(rows), term));
        kept.truncate(MOST_TERMS);
        kept.sort_unstable();
        let (terms, counts) = kept.into_iter().map(|(term, rows)| (term.to_owned(), rows)).unzip();
        Self { terms, counts, rows: cells.len(), length }
    }

    pub(super) fn width(&self) -> usize {
        self.terms.len() + 1
    }

    /// The terms, and the length of a cell's features.
    pub(crate) fn vocabulary(&self) -> (&[String], f64) {
        (&self.terms, self.length)
    }

    pub(super) fn names(&self, column: &str) -> Vec<String> {
        let terms = self.terms.iter().map(String::as_str).chain(["(no known word)"]);
        terms.map(|term| format!("{column}: {term}")).collect()
    }

    pub(super) fn is_sound(&self) -> bool {
        self.terms.is_sorted_by(|a, b| a < b)
            && self.counts.len() == self.terms.len()
            && self.counts.iter().all(|count| (1..=self.rows).contains(count))
            && self.length > 0.0
    }

    pub(super) fn encode(&self, cell: &str, mut set: impl FnMut(usize, f64)) {
        let weighed = |repeats: &[&str]| {
            let place = self.terms.binary_search_by(|term| term.as_str().cmp(repeats[0])).ok()?;
            let rarity = 1.0 + (self.rows as f64 / self.counts[place] as f64).ln();
            Some((place, (1.0 + (repeats.len() as f64).ln()) * rarity))
        };
        let cell = spaced(cell);
        let mut weights = Vec::from_iter(terms(&cell).chunk_by(|a, b| a == b).filter_map(weighed));
        if weights.is_empty() {
            weights.push((self.terms.len(), 1.0));
        }
        let norm = weights.iter().map(|(_, weight)| weight * weight).sum::<f64>().sqrt();
        weights.into_iter().for_each(|(place, weight)| set(place, weight / norm * self.length));
    }
}

/// The words of a text in lower case, each after one space.
fn spaced(text: &str) -> String {
    let mut words = String::with_capacity(text.len() + 1);
    // Those of the word that is under way.
    let mut letters = 0;
    for character in text.nfkc().collect::<String>().to_lowercase().chars() {
        if !character.is_ascii() && LONE_CHARACTERS.iter().any(|it| it.contains(&character)) {
            words.extend([' ', character]);
            letters = 0;
        } else if character.is_alphanumeric() || (letters > 0 && is_combining_mark(character)) {
            words.extend((letters == 0).then_some(' '));
            words.extend((letters < MOST_LETTERS).then_some(character));
            letters += 1;
        } else {
            letters = 0;
        }
    }
    words
}

/// The words and the pairs of neighbours in [`spaced`] text, sorted.
fn terms(spaced: &str) -> Vec<&str> {
    let bounds = Vec::from_iter(spaced.match_indices(' ').map(|it| it.0).chain([spaced.len()]));
    let runs = bounds.windows(2).chain(bounds.windows(3));
    let mut terms = Vec::from_iter(runs.map(|run| &spaced[run[0] + 1..run[run.len() - 1]]));
    terms.sort_unstable();
    terms
}
