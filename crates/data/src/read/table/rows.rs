//! The rows of data in a file, past its heading and comments.

use std::collections::HashSet;

use rkbs_kernel::{Result, ensure};

use super::arff::{self, Arff};
use super::heading;
use super::layout::Layout;
use super::record::Record;
use super::sample::Sample;
use super::split::Splitter;
use crate::read::lines::Lines;
use crate::read::notes::Notes;
use crate::read::options::Options;

pub(super) enum Rows {
    Delimited { splitter: Box<Splitter>, seen_comment: bool },
    Arff(Arff),
}

impl Rows {
    pub fn open(lines: &mut Lines, options: &Options, notes: &mut Notes) -> Result<(Self, Layout)> {
        if arff::recognises(lines.head()) {
            return Arff::open(lines).map(|(arff, layout)| (Self::Arff(arff), layout));
        }
        let layout =
            heading::layout(Sample::new(lines.head(), options.delimiter)?, options, notes)?;
        let splitter = Box::new(Splitter::new(layout.delimiter));
        Ok((Self::Delimited { splitter, seen_comment: false }, layout))
    }

    /// The levels that the file declares for a column.
    pub fn levels(&self, column: usize) -> Option<&HashSet<String>> {
        match self {
            Self::Delimited { .. } => None,
            Self::Arff(arff) => arff.levels(column),
        }
    }

    /// Moves to the next row, whose cells may all be empty, and says whether there is one. With
    /// `mark_is_text`, a row that spans the table is no comment, whatever it starts with.
    pub fn next(
        &mut self,
        lines: &mut Lines,
        layout: &Layout,
        mark_is_text: bool,
        row: &mut Record,
        notes: &mut Notes,
    ) -> Result<bool> {
        while let Some(line) = lines.next()? {
            let (splitter, seen_comment) = match self {
                Self::Delimited { splitter, seen_comment } => (splitter, seen_comment),
                Self::Arff(arff) if arff.split(line, row)? => return Ok(true),
                Self::Arff(_) => continue,
            };
            if !splitter.feed(line, row)? {
                continue;
            }
            let Layout { width, delimiter, .. } = *layout;
            let is_comment = row.is_comment(width, delimiter);
            let is_data = !is_comment || (mark_is_text && row.spans(width, delimiter));
            if is_data && row.line > layout.last_heading_line {
                return Ok(true);
            }
            if is_comment && !std::mem::replace(seen_comment, true) {
                notes.add(format!("skipped comments, the first on line {}", row.line));
            }
        }
        let is_open = matches!(self, Self::Delimited { splitter, .. } if splitter.is_open);
        ensure!(!is_open, Data, "line {}: a quote is never closed", row.line);
        Ok(false)
    }
}
