//! The first rows of a table, and the delimiter that they show.

use std::cmp::Reverse;

use rkbs_kernel::{Result, Setting, ensure};

use super::number::is_numeric;
use super::record::{Record, SPACES};
use super::split::Splitter;
use crate::read::lines::Line;

/// The candidates, the one that wins a tie first.
const DELIMITERS: [char; 5] = ['\t', ';', ',', '|', SPACES];

pub(super) struct Sample {
    pub delimiter: char,
    pub rows: Vec<Record>,
    /// The usual number of cells in a row of data.
    pub cells: usize,
    /// The same, less the columns at the end that are empty throughout.
    pub used: usize,
    fit: Fit,
}

/// How well a delimiter suits the rows of the usual length, the weightiest sign first.
#[derive(PartialEq, PartialOrd)]
struct Fit {
    splits_header_and_data: bool,
    numbers: usize,
    splits: bool,
}

impl Sample {
    pub fn new(head: &[Line], delimiter: Option<char>) -> Result<Self> {
        if let Some(delimiter) = delimiter {
            ensure!(
                !delimiter.is_alphanumeric() && !"\".+-\r\n".contains(delimiter),
                Parameter,
                (Setting::Delimiter.to(format!("{delimiter:?}")), " cannot separate cells")
            );
            return Self::split(head, delimiter);
        }
        let mut best = Self::split(head, DELIMITERS[0])?;
        for &delimiter in &DELIMITERS[1..] {
            let sample = Self::split(head, delimiter)?;
            if sample.fit > best.fit {
                best = sample;
            }
        }
        Ok(best)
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
        let count_numbers = |row: &Record| row.cells().filter(|cell| is_numeric(cell)).count();
        let counted: Vec<_> = rows.iter().map(|row| (row, count_numbers(row))).collect();
        let of_length = |cells| counted.iter().filter(move |(row, _)| row.len() == cells);
        let support = |cells| {
            let data = of_length(cells)
                .filter(|(row, count)| *count > 0 && !row.has_comment_mark(delimiter));
            (data.count(), of_length(cells).count())
        };
        let cells = rows.iter().map(Record::len).min_by_key(|&cells| Reverse(support(cells)));
        let cells = cells.unwrap_or(0);
        let has_numbers = of_length(cells).any(|(_, count)| *count > 0);
        let data = of_length(cells).filter(|(_, count)| *count > 0 || !has_numbers);
        let used = data.map(|(row, _)| row.used()).max().unwrap_or(cells);
        let numbers = of_length(cells).map(|(_, count)| count).sum();
        let is_name =
            |cell: &str| !cell.starts_with(|c: char| c.is_ascii_digit() || "+-−.".contains(c));
        let has_header = of_length(cells).next().is_some_and(|(row, _)| row.cells().all(is_name));
        let splits = cells > 1;
        // Without numbers, only rows that are mostly alike speak for a delimiter.
        let alike = of_length(cells).count();
        let is_regular = delimiter != SPACES && alike > 2 && 3 * alike >= 2 * rows.len();
        let splits_header_and_data = splits && has_header && (numbers > 0 || is_regular);
        let fit = Fit { splits_header_and_data, numbers, splits };
        Ok(Self { delimiter, rows, cells, used, fit })
    }
}
