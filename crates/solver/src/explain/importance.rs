//! What a model loses when the values of one column are shuffled among the rows.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rkbs_kernel::{Point, Points, Result};
use serde::{Deserialize, Serialize};

use super::{Effect, Word};
use crate::model::Core;
use crate::selection::Answers;

/// Of more columns, those with the most values other than zero are shuffled.
const MOST_COLUMNS: usize = 2000;

/// How much one column matters.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Importance {
    /// The column's position, from 0.
    pub column: usize,
    /// Its name in the model's schema, or else `x1`, `x2` and so on.
    pub name: String,
    /// How much worse the metric is with the column shuffled, on average.
    pub importance: f64,
    /// The standard deviation of that over the shuffles.
    pub spread: f64,
    /// For the leading columns, how the model's answer moves with them.
    pub effect: Option<Effect>,
    /// For a text in a table model, its strongest words.
    pub words: Vec<Word>,
}

/// Of a table model's columns, only its texts and so many that its kernel weighs most are looked at.
pub(super) const WEIGHTY_COLUMNS: usize = 100;

/// The columns of a table model that its kernel weighs less than `kept` others.
pub(super) fn faint_columns(core: &Core<Point>, kept: usize) -> BTreeSet<usize> {
    core.functions
        .table()
        .into_iter()
        .flat_map(|table| table.columns_by_weight())
        .skip(kept)
        .collect()
}

/// The columns to shuffle, in rising order.
pub(super) fn columns(core: &Core<Point>, x: &Points) -> Vec<usize> {
    let faint = faint_columns(core, WEIGHTY_COLUMNS);
    if x.features().saturating_sub(faint.len()) <= MOST_COLUMNS {
        return (0..x.features()).filter(|column| !faint.contains(column)).collect();
    }
    let mut counts: BTreeMap<usize, usize> = BTreeMap::new();
    x.rows().flat_map(|row| row.entries()).for_each(|(at, _)| *counts.entry(at).or_default() += 1);
    let mut columns = Vec::from_iter(counts.keys().copied());
    columns.sort_by_key(|column| Reverse(counts[column]));
    columns.truncate(MOST_COLUMNS);
    columns.sort_unstable();
    columns
}

/// Rows, with a model's answers for them as they are.
pub(super) struct Shuffler<'a> {
    pub x: &'a Points,
    pub answers: Answers,
    pub seed: u64,
}

impl Shuffler<'_> {
    /// The answers with one column shuffled. Only rows whose cell changes are asked about again,
    /// which makes sparse data cheap.
    pub fn answers(
        &self,
        column: usize,
        repeat: usize,
        ask: impl Fn(&Points) -> Result<Answers>,
    ) -> Result<Answers> {
        let cells = Vec::from_iter(self.x.rows().map(|row| row.get(column)));
        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        random.set_stream((repeat as u64 + 1) << 32 | column as u64);
        let mut shuffled = cells.clone();
        shuffled.shuffle(&mut random);
        let has_changed = |&row: &usize| cells[row].total_cmp(&shuffled[row]).is_ne();
        let changed = Vec::from_iter((0..cells.len()).filter(has_changed));
        let mut answers = self.answers.clone();
        if changed.is_empty() {
            return Ok(answers);
        }
        let new_cells = Vec::from_iter(changed.iter().map(|&row| shuffled[row]));
        let new = ask(&self.x.select(&changed)?.with_column(column, &new_cells))?.values;
        let width = new.len() / changed.len();
        for (row, new) in changed.iter().zip(new.chunks_exact(width)) {
            answers.values[row * width..][..width].copy_from_slice(new);
        }
        Ok(answers)
    }
}
