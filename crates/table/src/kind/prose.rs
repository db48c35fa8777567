//! Free text, as against categories and IDs.

use std::ops::RangeInclusive;

use super::cells::Cells;
use super::id::hardly_repeats;

/// Text has this many words in a cell on average. A person's name has fewer.
const LEAST_WORDS: f64 = 2.5;
/// Phrases are levels if there are at most this many different ones.
const FEW_PHRASES: usize = 20;
/// So they are if each fills more than this many cells on average, unless they are long or legion.
const CELLS_PER_PHRASE: usize = 5;
const SENTENCE_WORDS: f64 = 6.0;
const MANY_PHRASES: usize = 1000;
/// Thai and Lao, Burmese, Khmer, kana and Chinese characters, which put no spaces between words.
const UNSPACED: [RangeInclusive<char>; 5] = [
    '\u{e00}'..='\u{eff}',
    '\u{1000}'..='\u{109f}',
    '\u{1780}'..='\u{17ff}',
    '\u{3040}'..='\u{30ff}',
    '\u{3400}'..='\u{9fff}',
];
const UNSPACED_WORD_LENGTH: f64 = 2.0;

pub(super) fn is_text(cells: &Cells<'_>) -> bool {
    let (different, filled) = (cells.words.len(), cells.filled());
    let length = cells.words.iter().map(|it| words(it.text)).sum::<f64>() / different as f64;
    let is_varied = CELLS_PER_PHRASE * different >= filled
        || length >= SENTENCE_WORDS
        || different > MANY_PHRASES;
    length >= LEAST_WORDS
        && (hardly_repeats(different, filled) || (different > FEW_PHRASES && is_varied))
}

/// About how many words a cell has. Pieces with digits are codes, and so is a mail address.
fn words(cell: &str) -> f64 {
    if cell.contains('@') && !cell.contains(' ') && cell.is_ascii() {
        return 1.0;
    }
    let is_unspaced = |c: &char| UNSPACED.iter().any(|script| script.contains(c));
    let pieces = cell.split(|c: char| !c.is_alphanumeric() || is_unspaced(&c));
    let is_word = |piece: &&str| piece.len() > 1 && piece.chars().all(char::is_alphabetic);
    let unspaced = cell.chars().filter(is_unspaced).count();
    pieces.filter(is_word).count() as f64 + unspaced as f64 / UNSPACED_WORD_LENGTH
}
