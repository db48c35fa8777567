//! Whether a column holds numbers or categories.

/// Whole numbers may be codes if there are at most this many different ones.
const FEW_CODES: usize = 12;
/// Words among codes are no strays if they fill this many cells, and this share of them.
const COMMON_CELLS: usize = 3;
const COMMON_SHARE: f64 = 0.03;
/// Nor if there are this many different ones, and this many for each different number.
const MANY_WORDS: usize = 10;
const WORDS_PER_NUMBER: f64 = 0.1;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Number,
    Category,
    /// A category, unless it proves to hold IDs or dates.
    Text,
    /// Its cells will show.
    Unknown,
}

/// How many cells hold one sort of value, and how many different values those are.
#[derive(Clone, Copy)]
pub(super) struct Count {
    pub cells: usize,
    pub distinct: usize,
}

/// Whether a column with words is text, rather than numbers with strays among them.
///
/// `2, 3, 4, 5more` are codes, and ticket numbers with and without letters are names. But a
/// fraction or an amount of money among the numbers shows that they measure something.
pub(super) fn is_text(words: Count, numbers: Count, are_whole: bool) -> bool {
    let cells = (words.cells + numbers.cells) as f64;
    let are_codes = numbers.distinct <= FEW_CODES
        && numbers.cells >= 2 * numbers.distinct
        && words.cells >= COMMON_CELLS
        && words.cells as f64 >= COMMON_SHARE * cells;
    let are_names = words.distinct >= MANY_WORDS
        && words.distinct as f64 >= WORDS_PER_NUMBER * numbers.distinct as f64;
    words.distinct > numbers.distinct || (are_whole && (are_codes || are_names))
}
