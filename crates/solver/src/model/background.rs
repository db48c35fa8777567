//! A few rows that stand for the training data, for other rows to be compared with.

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rkbs_kernel::{Batch, Input, Points, Result, SparseBuilder, error};

use super::Core;
use crate::encode::Encoder;

const ROWS: usize = 24;
/// They follow the distribution of at most this many training rows,
const POOL: usize = 1200;
/// unless there are more columns than this.
const MOST_COLUMNS: usize = 2000;

impl<T: Input> Core<T> {
    /// Keeps a background of these training inputs, if they have columns. Plain points make do with
    /// support vectors where there are any, which costs their fits no time.
    pub fn keep_background(&mut self, x: &Batch<T>, weights: &[f64]) -> Result<()> {
        let is_needed = |points: &Points| {
            points.is_table()
                || self.functions.expansion().is_none()
                || self.functions.weights().is_some()
        };
        if !x.points().is_some_and(is_needed) || self.is_precomputed() {
            return Ok(());
        }
        let rows = weights.iter().filter(|&&weight| weight > 0.0).count();
        let pool = self.prepare(x.gather(draw(weights, rows.min(POOL)).into_iter()))?;
        let typical = pool.points().map(|pool| typical_rows(pool, self.scaler.encoder()));
        self.background = typical.transpose()?;
        Ok(())
    }

    /// In scaled features. Support vectors stand in for a model that has kept none.
    pub fn background(&self) -> Result<Points> {
        if self.is_precomputed() {
            return Err(error!(Model, "a precomputed kernel has no columns to give as reasons"));
        }
        if let Some(background) = &self.background {
            return Ok(background.clone());
        }
        match self.functions.expansion().and_then(|expansion| expansion.support().points()) {
            Some(support) if !support.is_empty() => {
                let pool = draw(&vec![1.0; support.len()], support.len().min(POOL));
                typical_rows(&support.gather(pool.into_iter()), self.scaler.encoder())
            }
            _ => Err(error!(
                Model,
                "reasons need rows to compare with, and this model has kept none",
                hint = "train it again"
            )),
        }
    }
}

/// One row from each of `count` equal shares of the weight.
fn draw(weights: &[f64], count: usize) -> Vec<usize> {
    let heaviest = weights.iter().copied().fold(0.0, f64::max);
    let mut total = 0.0;
    let ends = Vec::from_iter(weights.iter().map(|weight| {
        total += weight / heaviest;
        total
    }));
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let row = |share: usize| {
        let place = (share as f64 + random.random_range(0.001..0.999)) / count as f64;
        ends.partition_point(|&end| end < place * total)
    };
    (0..count).map(row).collect()
}

/// Rows of the pool, with each cell moved to the middle of one of [`ROWS`] equal shares of its column.
/// So each column averages as in the pool, which so few rows drawn by chance would not. A cell keeps its
/// rank, so columns that go together still do.
fn typical_rows(pool: &Points, encoder: &Encoder) -> Result<Points> {
    let (drawn, width) = (draw(&vec![1.0; pool.len()], ROWS), pool.features());
    let columns = width.checked_sub(1).map_or(0, |last| encoder.column_of(last) + 1);
    if columns > MOST_COLUMNS {
        return Ok(pool.gather(drawn.into_iter()));
    }
    // A key sorts a number by its size, and a category by its level.
    let mut keys = vec![vec![0.0; pool.len()]; columns];
    for (row, features) in pool.rows().enumerate() {
        for (feature, value) in features.entries() {
            let column = encoder.column_of(feature);
            keys[column][row] += value * (1 + feature - encoder.features_of(column).start) as f64;
        }
    }
    let mut rows = vec![Vec::new(); ROWS];
    for (column, keys) in keys.iter().enumerate() {
        let mut sorted = Vec::from_iter(keys.iter().copied().zip(0..pool.len()));
        sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        // Each column breaks ties in another order, or their rare cells would meet in one row.
        let mut ranked = Vec::from_iter((0..ROWS).map(|at| (at + column) % ROWS));
        ranked.sort_by(|&a, &b| keys[drawn[a]].total_cmp(&keys[drawn[b]]));
        for (rank, at) in ranked.into_iter().enumerate() {
            let first = rank * pool.len() / ROWS;
            let share = &sorted[first..((rank + 1) * pool.len() / ROWS).max(first + 1)];
            let mean: f64 = share.iter().map(|cell| cell.0 / share.len() as f64).sum();
            let middle = share.partition_point(|cell| cell.0 < mean).min(share.len() - 1);
            let donor = pool.row(share[middle].1);
            let cell = encoder.features_of(column).map(|feature| (feature, donor.get(feature)));
            rows[at].extend(cell.filter(|entry| entry.1 != 0.0));
        }
    }
    let mut builder = SparseBuilder::default();
    for row in rows {
        row.into_iter().for_each(|(feature, value)| builder.push(feature as u32, value));
        builder.end_row();
    }
    builder.finish(width).map(|rows| if pool.is_sparse() { rows } else { rows.to_dense() })
}
