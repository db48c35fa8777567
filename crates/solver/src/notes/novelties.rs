//! Cells that training did not prepare a model for.

use std::collections::BTreeMap;

use rkbs_kernel::{Cell, Kind, Points, Warning, WarningKind};
use rkbs_table::matching::matched;
use rkbs_table::text::{counted, listed};

use super::words::{self, number};
use crate::encode::{number_or_word, written_date};
use crate::{Class, Encoding, Model};

/// A value is far outside a training range if it is past an end by this share of the range.
const FAR: f64 = 0.1;
/// Long tails put a few values there by chance. So they are noted only if they fill this share of
/// the rows, or if one is past an end by the whole range.
const FAR_ROWS: f64 = 0.1;

/// The unknown levels, unforeseen missing values and far values of the rows so far.
#[derive(Default)]
pub struct Novelties {
    rows: usize,
    /// By column and whether they are missing among measures: their count, and the first of them.
    unseen: BTreeMap<(usize, bool), (usize, String)>,
    far: BTreeMap<usize, Far>,
}

/// The values of one column that lie far outside its training range.
#[derive(Default)]
struct Far {
    rows: usize,
    farthest: f64,
    /// How far that is past the range.
    excess: f64,
    range: [f64; 2],
}

impl Novelties {
    /// Counts those of some more rows.
    pub fn add(&mut self, model: &Model<impl Class>, points: &Points) {
        let encoder = model.scaler().encoder();
        let encodings = encoder.columns();
        // Prediction refuses a table that lacks a column.
        let Ok(points) = &matched(points, model.schema(), model.features()) else { return };
        if encodings.is_empty() {
            return;
        }
        self.rows += points.len();
        for (column, encoding) in encodings.iter().enumerate().filter(|_| points.is_raw()) {
            for cell in encoder.unseen(points, column) {
                let example = || match cell {
                    Cell::Level(name) => format!("{:?}", format!("{name:.40}")),
                    Cell::Number(number) => format!("\"{number}\""),
                    Cell::Missing => "a missing value".into(),
                };
                let is_filled = cell == Cell::Missing && encoding.measure().is_some();
                self.unseen.entry((column, is_filled)).or_insert_with(|| (0, example())).0 += 1;
            }
        }
        let ranges = Vec::from_iter(encodings.iter().map(|it| it.measure()?.range));
        let mut add = |(column, value): (usize, f64)| {
            if let Some(&Some(range)) = ranges.get(column)
                && let Cell::Number(value) = number_or_word(points, column, value)
            {
                self.add_measure(column, value, range);
            }
        };
        for row in points.rows() {
            match row.as_slice() {
                Some(values) => values.iter().copied().enumerate().for_each(&mut add),
                None => row.entries().for_each(&mut add),
            }
        }
    }

    fn add_measure(&mut self, column: usize, value: f64, range @ [least, most]: [f64; 2]) {
        let excess = (least - value).max(value - most);
        // A model has learned nothing from a constant column, and that is no matter of range.
        if least < most && excess > FAR * (most - least) {
            let far = self.far.entry(column).or_default();
            far.rows += 1;
            if excess > far.excess {
                *far = Far { rows: far.rows, farthest: value, excess, range };
            }
        }
    }

    /// A note for each column with unseen cells, and one for all values that are far out.
    pub fn notes(&self, model: &Model<impl Class>) -> Vec<Warning> {
        let note =
            |(&(column, is_filled), (count, example)): (&(usize, bool), &(usize, String))| {
                let encoding = &model.scaler().encoder().columns()[column];
                let is_pooled = encoding.levels().is_some_and(|levels| levels.pooled);
                let what = match encoding.measure() {
                    Some(measure) if is_filled => {
                        let median = written(encoding, measure.median);
                        format!("a missing value, filled with the training median {median}")
                    }
                    _ if is_pooled => {
                        format!("a level that was rare or unseen in training, such as {example}")
                    }
                    Some(_) => {
                        format!(
                            "a word that training never saw, such as {example}, taken as missing"
                        )
                    }
                    None => format!("a level that training never saw, such as {example}"),
                };
                let rows = if *count == 1 { "row has" } else { "rows have" };
                let column = words::column(model.schema(), column);
                Warning::new(
                    WarningKind::Unseen,
                    format!("in column {column}, {count} {rows} {what}"),
                )
            };
        self.unseen.iter().map(note).chain(self.far_note(model)).collect()
    }

    fn far_note(&self, model: &Model<impl Class>) -> Option<Warning> {
        let is_noted = |(_, far): &(&usize, &Far)| {
            far.rows as f64 >= FAR_ROWS * self.rows as f64
                || far.excess > far.range[1] - far.range[0]
        };
        let described = |(&column, far): (&usize, &Far)| {
            let encoding = &model.scaler().encoder().columns()[column];
            let [least, most, farthest] =
                [far.range[0], far.range[1], far.farthest].map(|value| written(encoding, value));
            let (name, rows) = (words::column(model.schema(), column), counted(far.rows, "row"));
            format!("column {name} ({least} to {most}; {rows}, as far as {farthest})")
        };
        let columns = Vec::from_iter(self.far.iter().filter(is_noted).map(described));
        (!columns.is_empty()).then(|| {
            let columns = listed(columns.into_iter());
            let message = format!(
                "some rows lie far beyond the training range of {columns}, so their predictions \
                 may be far off"
            );
            Warning::new(WarningKind::Unseen, message)
        })
    }
}

fn written(encoding: &Encoding, value: f64) -> String {
    if encoding.kind() == Kind::Date { written_date(value) } else { number(value) }
}
