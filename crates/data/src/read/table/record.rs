//! The cells of one row.

use super::number::is_numeric;
use crate::text::is_missing;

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
    /// The columns whose cells the file declares to be values, though they read like gaps.
    pub literal: Vec<usize>,
    pub weight: Option<f64>,
    /// If the row is sparse, the columns that its cells belong to, in order, and how many there are
    /// in all. The others hold 0.
    sparse: Option<(Vec<usize>, usize)>,
}

impl Record {
    /// Empties the row, to start again on this line.
    pub fn start(&mut self, line: u64) {
        self.line = line;
        self.text.clear();
        self.ends.clear();
        self.literal.clear();
        self.weight = None;
        self.sparse = None;
    }

    pub fn push(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.ends.push(self.text.len());
    }

    pub fn set_sparse(&mut self, columns: Vec<usize>, width: usize) {
        self.sparse = Some((columns, width));
    }

    /// The columns that a sparse row gives.
    pub fn given(&self) -> Option<&[usize]> {
        self.sparse.as_ref().map(|(columns, _)| &columns[..])
    }

    pub fn len(&self) -> usize {
        self.sparse.as_ref().map_or(self.ends.len(), |&(_, width)| width)
    }

    /// One cell, without outer spaces. Those past the end are empty.
    #[inline]
    pub fn cell(&self, column: usize) -> &str {
        self.exact(column).trim()
    }

    /// One cell as it stands.
    #[inline]
    pub fn exact(&self, column: usize) -> &str {
        let Ok(at) = self.given().map_or(Ok(column), |given| given.binary_search(&column)) else {
            return "0";
        };
        let Some(&end) = self.ends.get(at) else { return "" };
        &self.text[at.checked_sub(1).map_or(0, |before| self.ends[before])..end]
    }

    pub fn is_literal(&self, column: usize) -> bool {
        self.literal.binary_search(&column).is_ok()
    }

    pub fn is_gap(&self, column: usize) -> bool {
        is_missing(self.cell(column)) && !self.is_literal(column)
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

    /// Whether this has the cells of a row of data, so that a comment mark may be part of the first.
    pub fn spans(&self, width: usize, delimiter: char) -> bool {
        delimiter != SPACES && self.len() >= width && (2..=width).contains(&self.used())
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
