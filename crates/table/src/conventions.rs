//! How the cells of a table are written.

use rkbs_kernel::{DateOrder, Decimal};

use crate::text::{finite, is_missing};

/// What is said of a table's cells, for what they do not show themselves.
#[derive(Clone, Debug, Default)]
pub struct Conventions {
    /// The words that mark a missing value, in place of the usual ones.
    pub missing_words: Option<Vec<String>>,
    /// The decimal mark of numbers such as `1,234`.
    pub decimal: Option<Decimal>,
    /// The order in dates such as `01/02/2024`.
    pub date_order: Option<DateOrder>,
}

impl Conventions {
    /// Sets the words that mark a missing value.
    pub fn set_missing_words(&mut self, words: impl IntoIterator<Item = impl AsRef<str>>) {
        let words = words.into_iter().map(|word| word.as_ref().trim().to_owned());
        self.missing_words = Some(words.filter(|word| !word.is_empty()).collect());
    }

    /// Whether a cell without outer spaces is missing. A number is one in any spelling.
    pub fn is_missing(&self, cell: &str) -> bool {
        let Some(words) = &self.missing_words else { return is_missing(cell) };
        let is_its_value = |value| self.missing_numbers().any(|missing| missing == value);
        cell.is_empty()
            || words.iter().any(|word| word == cell)
            || finite(cell).is_some_and(is_its_value)
    }

    pub(crate) fn missing_numbers(&self) -> impl Iterator<Item = f64> {
        self.missing_words.iter().flatten().filter_map(|word| finite(word))
    }
}
