//! The cells of one row.

use super::number::is_numeric;

/// The delimiter that stands for any run of spaces and tabs.
pub(super) const SPACES: char = ' ';

/// The cells of one row, without their quotes.
#[derive(Clone, Default)]
pub(super) struct Record {
    /// The line that the row starts on.
    pub line: u64,
    pub text: String,
    /// Where each cell ends in the text.
    pub ends: Vec<usize>,
    pub starts_quoted: bool,
}

impl Record {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// One cell, without outer spaces. Those past the end are empty.
    #[inline]
    pub fn cell(&self, column: usize) -> &str {
        let Some(&end) = self.ends.get(column) else { return "" };
        self.text[column.checked_sub(1).map_or(0, |before| self.ends[before])..end].trim()
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> + Clone {
        (0..self.len()).map(|column| self.cell(column))
    }

    /// The number of cells up to the last one that is not empty.
    pub fn used(&self) -> usize {
        (0..self.len()).rfind(|&column| !self.cell(column).is_empty()).map_or(0, |last| last + 1)
    }

    pub fn has_number(&self) -> bool {
        self.cells().any(is_numeric)
    }

    /// Whether this starts as a comment does, unlike a row such as `#12,0.5`.
    pub fn has_comment_mark(&self, delimiter: char) -> bool {
        // A spreadsheet quotes a comment that holds a delimiter, but puts nothing beside it.
        let is_cell = self.starts_quoted && self.used() > 1;
        !is_cell && (self.cell(0).starts_with("# ") || (delimiter == SPACES && self.cell(0) == "#"))
    }

    /// Whether this is a comment or a code fence, and not a header such as `# of rooms,price`.
    pub fn is_comment(&self, width: usize, delimiter: char) -> bool {
        let first = self.cell(0);
        let is_alone = self.len() == 1 && width > 1;
        let could_be_header = || delimiter != SPACES && self.used() == width && !self.has_number();
        (is_alone && (first.starts_with('#') || first.starts_with("```")))
            || (self.has_comment_mark(delimiter) && !could_be_header())
    }
}
