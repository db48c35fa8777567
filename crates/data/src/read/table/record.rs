//! The cells of one row.

use rkbs_table::number::is_numeric;
use rkbs_table::text::{Texts, is_missing};

/// The delimiter that stands for any run of spaces and tabs.
pub(super) const SPACES: char = ' ';

pub(super) fn is_word(cell: &str) -> bool {
    !is_missing(cell) && !is_numeric(cell)
}

/// The cells of one row, without their quotes.
#[derive(Clone, Default)]
pub(super) struct Record {
    /// The line that the row starts on.
    pub line: u64,
    pub texts: Texts,
    pub starts_quoted: bool,
    /// The columns whose cells the file declares to be values, though they read like missing values.
    pub literal: Vec<usize>,
    pub weight: Option<f64>,
    /// If the row is sparse, the columns that its cells belong to, in order, and how many there are
    /// in all. The others hold 0.
    pub sparse: Option<(Vec<usize>, usize)>,
}

impl Record {
    /// Empties the row, to start again on this line.
    pub fn start(&mut self, line: u64) {
        self.line = line;
        self.texts.joined.clear();
        self.texts.ends.clear();
        self.literal.clear();
        self.weight = None;
        self.sparse = None;
    }

    /// The features that a row of a sparse file gives, in order.
    pub fn given_features(&self, feature_of: &[Option<usize>]) -> Vec<usize> {
        let mut features: Vec<usize> = match &self.sparse {
            Some((given, _)) => given.iter().filter_map(|&column| feature_of[column]).collect(),
            None => feature_of.iter().flatten().copied().collect(),
        };
        features.sort_unstable();
        features
    }

    pub fn len(&self) -> usize {
        self.sparse.as_ref().map_or(self.texts.ends.len(), |&(_, width)| width)
    }

    /// One cell, without outer spaces. Those past the end are empty.
    #[inline]
    pub fn cell(&self, column: usize) -> &str {
        self.exact(column).trim()
    }

    /// One cell as it stands.
    #[inline]
    pub fn exact(&self, column: usize) -> &str {
        match &self.sparse {
            None => self.texts.get(column),
            Some((given, _)) => given.binary_search(&column).map_or("0", |at| self.texts.get(at)),
        }
    }

    pub fn is_literal(&self, column: usize) -> bool {
        self.literal.binary_search(&column).is_ok()
    }

    pub fn is_missing(&self, column: usize) -> bool {
        is_missing(self.cell(column)) && !self.is_literal(column)
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> + Clone {
        (0..self.len()).map(|column| self.cell(column))
    }

    /// The number of cells up to the last one that is not empty.
    pub fn used(&self) -> usize {
        (0..self.len()).rfind(|&column| !self.cell(column).is_empty()).map_or(0, |last| last + 1)
    }

    /// The first cell that is not empty, and its column.
    pub fn first_filled(&self) -> Option<(usize, &str)> {
        self.cells().enumerate().find(|(_, cell)| !cell.is_empty())
    }

    /// The line that the row ends on.
    pub fn last_line(&self) -> u64 {
        self.line + self.texts.joined.matches('\n').count() as u64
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
