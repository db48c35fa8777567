//! Splitting lines into cells.
//!
//! `csv_core` does so a cell at a time, which lets the spaces before a quote be passed over, and
//! shows when a quote is never closed.

use csv_core::{ReadFieldResult, ReaderBuilder, Terminator};
use rkbs_kernel::{Result, ensure};

use super::record::{Record, SPACES};
use crate::limits::{MAX_COLUMNS, MAX_LINE_BYTES};
use crate::read::lines::Line;

/// The start of this takes the place of a delimiter of several bytes. No line holds a `\r`.
const STAND_IN: &str = "\r   ";

pub(super) struct Splitter {
    delimiter: char,
    csv: csv_core::Reader,
    buffer: Vec<u8>,
    last_line: u64,
    /// Whether the last line ended inside quotes.
    pub is_open: bool,
}

impl Splitter {
    pub fn new(delimiter: char) -> Self {
        let byte = if delimiter.is_ascii() { delimiter as u8 } else { b'\r' };
        let csv = ReaderBuilder::new().delimiter(byte).terminator(Terminator::Any(b'\n')).build();
        Self { delimiter, csv, buffer: Vec::new(), last_line: 0, is_open: false }
    }

    /// Starts a new row with this line, or goes on with an open one. Says whether the row is whole.
    pub fn feed(&mut self, line: &Line, row: &mut Record) -> Result<bool> {
        if self.is_open {
            // Blank lines are never fed, but belong to the cell.
            let blank = (line.number - self.last_line - 1).min(MAX_LINE_BYTES as u64);
            row.texts.joined.extend((0..blank).map(|_| '\n'));
        } else if self.delimiter != '\t' && line.text.trim_start().is_empty() {
            return Ok(false);
        } else {
            row.start(line.number);
            row.starts_quoted = line.text.trim_start_matches(' ').starts_with('"');
        }
        self.last_line = line.number;
        ensure!(
            row.texts.joined.len() <= MAX_LINE_BYTES,
            Limit,
            "line {}: a quote is not closed within the limit of {} MiB",
            row.line,
            MAX_LINE_BYTES >> 20
        );
        match self.delimiter {
            SPACES => self.split(&line.text.trim_end().replace('\t', " "), None, row)?,
            ascii if ascii.is_ascii() => self.split(&line.text, Some(ascii), row)?,
            wide => {
                let stand_in = &STAND_IN[..wide.len_utf8()];
                self.split(&line.text.replace(wide, stand_in), Some('\r'), row)?;
                if !self.is_open {
                    row.texts.joined = row.texts.joined.replace(stand_in, &wide.to_string());
                }
            }
        }
        Ok(!self.is_open)
    }

    /// White space before a cell is padding, unless it is the `delimiter`.
    fn split(&mut self, mut rest: &str, delimiter: Option<char>, row: &mut Record) -> Result<()> {
        self.buffer.resize(self.buffer.len().max(rest.len() + 2), 0);
        let mut filled = 0;
        loop {
            if !self.is_open {
                rest = rest.trim_start_matches(|c: char| c.is_whitespace() && Some(c) != delimiter);
            }
            let input = if rest.is_empty() { b"\n" } else { rest.as_bytes() };
            let (result, read, written) = self.csv.read_field(input, &mut self.buffer[filled..]);
            filled += written;
            self.is_open = !matches!(result, ReadFieldResult::Field { .. });
            if !self.is_open {
                ensure!(
                    row.len() < MAX_COLUMNS,
                    Limit,
                    "line {} has more than the limit of {MAX_COLUMNS} columns",
                    row.line
                );
                row.texts.ends.push(row.texts.joined.len() + filled);
            }
            if rest.is_empty() {
                row.texts.joined +=
                    str::from_utf8(&self.buffer[..filled]).expect("only ASCII was taken out");
                return Ok(());
            }
            rest = &rest[read..];
        }
    }
}
