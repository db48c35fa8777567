//! Partial dependence: the model's mean answer when one column is set alike in all rows.

use std::cmp::Reverse;

use rkbs_kernel::{Cell, Points, Result};
use serde::Serialize;

use crate::selection::mean;

/// The most values that are tried for a number. They are the middles of equal shares of the rows.
const MOST_NUMBERS: usize = 25;
/// The most that are tried for a category, the commonest.
const MOST_LEVELS: usize = 12;

/// How a model's answer moves with one column.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Effect {
    /// What the column was set to.
    pub values: ColumnValues,
    /// For each of the explanation's [`outputs`](super::Explanation::outputs), its mean over the
    /// rows at each value.
    pub means: Vec<Vec<f64>>,
}

/// Values of one column.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum ColumnValues {
    /// In rising order.
    Numbers(Vec<f64>),
    /// The commonest first. An empty name is a gap.
    Levels(Vec<String>),
}

impl Effect {
    /// `respond` gives the same number of outputs for each row in turn.
    pub(super) fn new(
        x: &Points,
        column: usize,
        respond: impl Fn(&Points) -> Result<Vec<f64>>,
    ) -> Result<Self> {
        let mut cells = Vec::from_iter(x.rows().map(|row| row.get(column)));
        cells.sort_by(f64::total_cmp);
        let name = |&code: &f64| match x.cell(column, code) {
            Cell::Level(name) => name.to_owned(),
            _ => String::new(),
        };
        let is_category = x.levels(column).is_some();
        let values = if is_category { commonest(&cells) } else { quantiles(cells) };
        let mut means = Vec::new();
        for &value in &values {
            let outputs = respond(&x.with_column(column, &vec![value; x.len()]))?;
            let width = outputs.len() / x.len();
            means.resize(width, Vec::new());
            for (output, means) in means.iter_mut().enumerate() {
                means.push(mean(outputs.iter().copied().skip(output).step_by(width)));
            }
        }
        let values = match is_category {
            true => ColumnValues::Levels(values.iter().map(name).collect()),
            false => ColumnValues::Numbers(values),
        };
        Ok(Self { values, means })
    }
}

fn commonest(sorted_codes: &[f64]) -> Vec<f64> {
    let mut levels = Vec::from_iter(sorted_codes.chunk_by(|a, b| a.total_cmp(b).is_eq()));
    levels.sort_by_key(|level| Reverse(level.len()));
    levels.iter().take(MOST_LEVELS).map(|level| level[0]).collect()
}

fn quantiles(mut sorted: Vec<f64>) -> Vec<f64> {
    sorted.retain(|value| !value.is_nan());
    let mut values = sorted.clone();
    values.dedup();
    if values.len() > MOST_NUMBERS {
        let middle = |share: usize| sorted[(2 * share + 1) * sorted.len() / (2 * MOST_NUMBERS)];
        values = (0..MOST_NUMBERS).map(middle).collect();
        values.dedup();
    }
    values
}
