//! Partial dependence: the model's mean answer when one column is set alike in all rows.

use std::cmp::Reverse;

use rkbs_kernel::{Cell, Kind, Points, Result};
use serde::{Deserialize, Serialize};

use crate::encode::{kind_of, number_or_word, written_date};
use crate::selection::mean;

/// The most values that are tried for a number. They are the middles of equal shares of the rows.
const MOST_NUMBERS: usize = 25;
/// The most that are tried for a category, the commonest, or for a date.
const MOST_LEVELS: usize = 12;

/// How a model's answer moves with one column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Effect {
    /// What the column was set to.
    pub values: ColumnValues,
    /// For each of the explanation's [`outputs`](super::Explanation::outputs), its mean over the
    /// rows at each value.
    pub means: Vec<Vec<f64>>,
}

/// Values of one column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum ColumnValues {
    /// In rising order.
    Numbers(Vec<f64>),
    /// The commonest first, or dates in rising order. An empty name is the missing value.
    Levels(Vec<String>),
}

impl Effect {
    /// `respond` gives the same number of outputs for each row in turn.
    pub(super) fn new(
        x: &Points,
        column: usize,
        respond: impl Fn(&Points) -> Result<Vec<f64>>,
    ) -> Result<Self> {
        let cells = Vec::from_iter(x.rows().map(|row| row.get(column)));
        let number = |&value: &f64| match number_or_word(x, column, value) {
            Cell::Number(number) => Some((number, value)),
            _ => None,
        };
        let name = |&code: &f64| match x.cell(column, code) {
            Cell::Level(name) => name.to_owned(),
            _ => String::new(),
        };
        let numbers = |most| quantiles(cells.iter().filter_map(number).collect(), most);
        let (values, tried) = match kind_of(x, column) {
            Kind::Number => {
                let (numbers, tried) = numbers(MOST_NUMBERS);
                (ColumnValues::Numbers(numbers), tried)
            }
            Kind::Date => {
                let (instants, tried) = numbers(MOST_LEVELS);
                (ColumnValues::Levels(instants.into_iter().map(written_date).collect()), tried)
            }
            Kind::Category | Kind::Text => {
                let codes = commonest(cells);
                (ColumnValues::Levels(codes.iter().map(name).collect()), codes)
            }
        };
        let mut means = Vec::new();
        for value in tried {
            let outputs = respond(&x.with_column(column, &vec![value; x.len()]))?;
            let width = outputs.len() / x.len();
            means.resize(width, Vec::new());
            for (output, means) in means.iter_mut().enumerate() {
                means.push(mean(outputs.iter().copied().skip(output).step_by(width)));
            }
        }
        Ok(Self { values, means })
    }
}

fn commonest(mut codes: Vec<f64>) -> Vec<f64> {
    codes.sort_by(f64::total_cmp);
    let mut levels = Vec::from_iter(codes.chunk_by(|a, b| a.total_cmp(b).is_eq()));
    levels.sort_by_key(|level| Reverse(level.len()));
    levels.iter().take(MOST_LEVELS).map(|level| level[0]).collect()
}

/// Some of the numbers in rising order, and what the points hold for each, which may be a code.
fn quantiles(mut cells: Vec<(f64, f64)>, most: usize) -> (Vec<f64>, Vec<f64>) {
    cells.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut chosen = cells.clone();
    chosen.dedup_by_key(|cell| cell.0);
    if chosen.len() > most {
        let middle = |share: usize| cells[(2 * share + 1) * cells.len() / (2 * most)];
        chosen = (0..most).map(middle).collect();
        chosen.dedup_by_key(|cell| cell.0);
    }
    chosen.into_iter().unzip()
}
