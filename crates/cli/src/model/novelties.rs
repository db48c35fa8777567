//! Cells that training did not prepare a model for.

use std::collections::BTreeMap;

use rkbs::data::Label;
use rkbs::{Model, Points};
use rkbs_kernel::Cell;
use rkbs_solver::Encoding;

use crate::console;

/// For each column with unknown levels or unforeseen gaps, their count and the first of them.
#[derive(Default)]
pub(super) struct Novelties(BTreeMap<usize, (usize, String)>);

impl Novelties {
    pub fn add(&mut self, model: &Model<Label>, points: &Points) {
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

    pub fn tell(&self, model: &Model<Label>) {
        for (&column, (count, example)) in &self.0 {
            let example = if example.is_empty() { "a gap".into() } else { format!("{example:?}") };
            let what = match model.scaler().encoder().columns()[column] {
                Encoding::Number { median, .. } => {
                    format!("a gap, filled with the training median {}", console::number(median))
                }
                Encoding::Category { pooled: true, .. } => {
                    format!("a level that was rare or unseen in training, such as {example}")
                }
                Encoding::Category { .. } => {
                    format!("a level that training never saw, such as {example}")
                }
            };
            let rows = if *count == 1 { "row has" } else { "rows have" };
            let column = console::column(model.schema(), column);
            console::note(format_args!("in column {column}, {count} {rows} {what}"));
        }
    }
}
