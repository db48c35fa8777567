//! The first rows of a table, and the delimiter that they show.

use std::cmp::Reverse;

use rkbs_kernel::{Result, Setting, ensure};
use rkbs_table::number::is_numeric;

use super::record::{Record, SPACES};
use super::split::Splitter;
use crate::read::lines::Line;

/// The candidates besides spaces, the one that wins a tie first.
const DELIMITERS: [char; 4] = ['\t', ';', ',', '|'];

pub(super) struct Sample {
    pub delimiter: char,
    /// Those that are neither empty nor comments.
    pub rows: Vec<Record>,
    /// The usual number of cells in a row.
    pub cells: usize,
    /// The same, less the columns at the end that are empty throughout.
    pub used: usize,
}

impl Sample {
    /// Splits the lines at the delimiter that gives the most rows of one length.
    pub fn new(head: &[Line], delimiter: Option<char>) -> Result<Self> {
        if let Some(delimiter) = delimiter {
            ensure!(
                !delimiter.is_alphanumeric() && !"\".+-\r\n".contains(delimiter),
                Parameter,
                (Setting::Delimiter.to(format!("{delimiter:?}")), " cannot separate cells")
            );
            return Self::split(head, delimiter);
        }
        let spaced = Self::split(head, SPACES)?;
        let is_decimal = |cell: &str| !cell.ends_with(',') && is_numeric(cell);
        let commas_are_decimal = spaced.cells > 1
            && spaced
                .rows
                .iter()
                .flat_map(Record::cells)
                .all(|cell| !cell.contains(',') || is_decimal(cell));
        let candidates = DELIMITERS.into_iter().filter(|&it| it != ',' || !commas_are_decimal);
        let samples = candidates.map(|it| Self::split(head, it)).collect::<Result<Vec<_>>>()?;
        let splitting = samples.into_iter().filter(|sample| sample.cells > 1);
        Ok(splitting.min_by_key(|it| Reverse(alike(&it.rows, it.cells))).unwrap_or(spaced))
    }

    fn split(head: &[Line], delimiter: char) -> Result<Self> {
        let mut splitter = Splitter::new(delimiter);
        let mut record = Record::default();
        let mut rows = Vec::new();
        for line in head {
            if splitter.feed(line, &mut record)? && record.used() > 0 {
                rows.push(record.clone());
            }
        }
        let (marked, mut rows): (Vec<_>, Vec<_>) =
            rows.into_iter().partition(|row| row.has_comment_mark(delimiter));
        let all = if rows.is_empty() { &marked } else { &rows };
        let cells = all.iter().map(Record::len).max_by_key(|&it| (alike(all, it), it)).unwrap_or(0);
        let used = all.iter().filter(|row| row.len() == cells).map(Record::used).max().unwrap_or(0);
        rows.extend(marked);
        rows.retain(|row| !row.is_comment(used, delimiter));
        rows.sort_by_key(|row| row.line);
        Ok(Self { delimiter, rows, cells, used })
    }
}

fn alike(rows: &[Record], cells: usize) -> usize {
    rows.iter().filter(|row| row.len() == cells).count()
}
