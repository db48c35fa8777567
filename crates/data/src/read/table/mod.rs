//! Tables: rows of cells with a delimiter between them.

mod advice;
mod columns;
mod layout;
mod number;
mod record;
mod sample;
mod split;

use std::sync::Arc;

use columns::Columns;
use layout::Layout;
use number::{Fault, Numbers};
use record::Record;
use rkbs_kernel::{Points, Result, Schema, ensure, error};
use sample::Sample;
use split::Splitter;

use super::lines::{Line, Lines};
use super::notes::Notes;
use super::options::Options;
use crate::Labels;
use crate::limits::has_room;

pub(super) struct Table {
    pub schema: Arc<Schema>,
    splitter: Splitter,
    layout: Layout,
    columns: Columns,
    numbers: Numbers,
    seen_comment: bool,
}

impl Table {
    pub fn new(head: &[Line], options: &Options, notes: &mut Notes) -> Result<Box<Self>> {
        let layout = Layout::new(Sample::new(head, options.delimiter)?, options, notes)?;
        let columns = Columns::new(&layout, options, notes)?;
        for &column in &columns.features {
            if let Some(advice) = advice::about_text_column(&layout, column) {
                return Err(error!(Data, "{advice}"));
            }
            if options.expected().is_none()
                && let Some(advice) = advice::about_numeric_id(&layout, column)
            {
                notes.add(advice);
            }
        }
        let values = columns.features.iter().flat_map(|&column| layout.values(column));
        let numbers = Numbers::new(layout.delimiter, values);
        let schema = options.model().map_or_else(|| columns.schema(&layout), |m| m.schema.clone());
        Ok(Box::new(Self {
            schema: schema.into(),
            splitter: Splitter::new(layout.delimiter),
            layout,
            columns,
            numbers,
            seen_comment: false,
        }))
    }

    pub fn has_labels(&self) -> bool {
        self.columns.label.is_some()
    }

    pub fn read_chunk(
        &mut self,
        lines: &mut Lines,
        labels: &mut Labels,
        notes: &mut Notes,
    ) -> Result<Points> {
        let mut values = Vec::new();
        let mut row = Record::default();
        let mut rows = 0;
        let features = self.columns.features.len();
        while has_room(rows, values.len()) && self.next_row(lines, &mut row, notes)? {
            if row.len() < self.layout.width || row.used() > self.layout.width {
                notes.drop_row(|| advice::about_ragged_row(&self.layout, &row))?;
                continue;
            }
            match self.parse_row(&row, &mut values) {
                Ok(respelled) => {
                    if let Some(column) = self.columns.label {
                        labels.push(respelled.as_deref().unwrap_or(row.cell(column)), row.line)?;
                    }
                    rows += 1;
                }
                Err((column, fault)) => {
                    let advice = || advice::about_cell(&self.layout, &row, column, fault);
                    ensure!(matches!(fault, Fault::Missing | Fault::Word), Data, "{}", advice());
                    notes.drop_row(advice)?;
                    values.truncate(rows * features);
                }
            }
        }
        Points::from_vec(values, features)
    }

    /// Moves to the next row of data, and says whether there is one.
    fn next_row(&mut self, lines: &mut Lines, row: &mut Record, notes: &mut Notes) -> Result<bool> {
        let Layout { delimiter, width, last_heading_line, .. } = self.layout;
        while let Some(line) = lines.next()? {
            if !self.splitter.feed(line, row)? || row.line <= last_heading_line || row.used() == 0 {
                continue;
            }
            if !row.is_comment(width, delimiter) {
                return Ok(true);
            }
            if !std::mem::replace(&mut self.seen_comment, true) {
                notes.add(format!("skipped comments, the first on line {}", row.line));
            }
        }
        ensure!(!self.splitter.is_open, Data, "line {}: a quote is never closed", row.line);
        Ok(false)
    }

    /// Appends the features to `values`. Gives the label, if it needs another spelling.
    fn parse_row(
        &mut self,
        row: &Record,
        values: &mut Vec<f64>,
    ) -> Result<Option<String>, (usize, Fault)> {
        for &column in &self.columns.features {
            values.push(self.numbers.parse(row.cell(column)).map_err(|fault| (column, fault))?);
        }
        let Some(column) = self.columns.label else { return Ok(None) };
        self.numbers.respell(row.cell(column)).map_err(|fault| (column, fault))
    }
}
