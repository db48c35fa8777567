//! Cells that training did not prepare a model for.

use std::collections::BTreeMap;

use rkbs_kernel::{Cell, Points, Warning, WarningKind};
use rkbs_table::matching::matched;

use super::words::{self, number};
use crate::{Class, Encoding, Model};

/// For each column with unknown levels or unforeseen gaps, their count and the first of them.
#[derive(Default)]
pub struct Novelties(BTreeMap<usize, (usize, String)>);

impl Novelties {
    /// Counts those of some more rows.
    pub fn add(&mut self, model: &Model<impl Class>, points: &Points) {
        // Prediction refuses a table that lacks a column.
        let Ok(points) = &matched(points, model.schema(), model.features()) else { return };
        let encoder = model.scaler().encoder();
        for column in (0..encoder.columns().len()).filter(|_| points.is_raw()) {
            let cells = encoder.unseen(points, column);
            let example = match cells.first() {
                Some(Cell::Level(name)) => format!("{name:.40}"),
                Some(Cell::Number(number)) => number.to_string(),
                Some(Cell::Gap) => String::new(),
                None => continue,
            };
            self.0.entry(column).or_insert((0, example)).0 += cells.len();
        }
    }

    /// One note for each such column.
    pub fn notes(&self, model: &Model<impl Class>) -> Vec<Warning> {
        let note = |(&column, (count, example)): (&usize, &(usize, String))| {
            let example = if example.is_empty() { "a gap".into() } else { format!("{example:?}") };
            let what = match model.scaler().encoder().columns()[column] {
                Encoding::Number { median, .. } => {
                    format!("a gap, filled with the training median {}", number(median))
                }
                Encoding::Category { pooled: true, .. } => {
                    format!("a level that was rare or unseen in training, such as {example}")
                }
                Encoding::Category { .. } => {
                    format!("a level that training never saw, such as {example}")
                }
            };
            let rows = if *count == 1 { "row has" } else { "rows have" };
            let column = words::column(model.schema(), column);
            Warning::new(WarningKind::Unseen, format!("in column {column}, {count} {rows} {what}"))
        };
        self.0.iter().map(note).collect()
    }
}
