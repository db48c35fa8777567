//! Splitting lines into cells.
//!
//! The `csv` crate cannot split at runs of spaces, and lets an unclosed quote swallow the rest of
//! a file without an error.

use rkbs_kernel::{Result, ensure};

use super::number::is_numeric;
use crate::limits::{MAX_COLUMNS, MAX_LINE_BYTES};
use crate::read::lines::Line;

/// The delimiter that stands for any run of spaces and tabs.
pub(super) const SPACES: char = ' ';

/// The cells of one row, without their quotes and outer spaces.
#[derive(Clone, Default)]
pub(super) struct Record {
    /// The line that the row starts on.
    pub line: u64,
    text: String,
    ends: Vec<usize>,
    /// Whether the last line ended inside quotes.
    pub open: bool,
    pub starts_quoted: bool,
}

impl Record {
    /// Starts a new row with this line, or goes on with an open one.
    pub fn feed(&mut self, line: &Line, delimiter: char) -> Result<()> {
        if self.open {
            self.text.push('\n');
            ensure!(
                self.text.len() <= MAX_LINE_BYTES,
                Limit,
                "line {}: a quote is not closed within the limit of {} MiB",
                self.line,
                MAX_LINE_BYTES >> 20
            );
        } else {
            self.line = line.number;
            self.starts_quoted = line.text.trim_start_matches(' ').starts_with('"');
            self.text.clear();
            self.ends.clear();
        }
        let is_delimiter = |c: char| c == delimiter || (delimiter == SPACES && c == '\t');
        let is_padding = |c: char| c.is_whitespace() && (delimiter == SPACES || c != delimiter);
        let mut rest = line.text.trim_end_matches(is_padding);
        loop {
            if !self.open {
                rest = rest.trim_start_matches(is_padding);
                if let Some(inside) = rest.strip_prefix('"') {
                    (rest, self.open) = (inside, true);
                }
            }
            while self.open {
                let Some((inside, after)) = rest.split_once('"') else {
                    self.text.push_str(rest);
                    return Ok(());
                };
                self.text.push_str(inside);
                self.open = after.starts_with('"');
                self.text.push_str(if self.open { "\"" } else { "" });
                rest = &after[usize::from(self.open)..];
            }
            let split = rest.split_once(is_delimiter);
            self.text.push_str(split.map_or(rest, |parts| parts.0));
            self.ends.push(self.text.len());
            ensure!(
                self.len() <= MAX_COLUMNS,
                Limit,
                "line {} has more than the limit of {MAX_COLUMNS} columns",
                self.line
            );
            match split {
                Some((_, after)) => rest = after,
                None => return Ok(()),
            }
        }
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// One cell. Those past the end are empty.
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
