//! Drawing the rows of each step.

use rand::rngs::ChaCha8Rng;
use rand::seq::index::{sample, sample_weighted};

use crate::kernel::Weights;
use crate::placed::Placed;

/// A step costs the cube of this. A power of two would make the columns of its matrices collide in
/// the processor's cache.
const BATCH: usize = 480;

pub(crate) struct Batches<'a> {
    pub random: ChaCha8Rng,
    /// One for each row.
    pub groups: &'a [u32],
}

impl Batches<'_> {
    /// Whether a batch holds only some of the rows.
    pub fn are_partial(&self) -> bool {
        self.groups.len() > BATCH
    }

    /// Rows from all over the table.
    pub fn anywhere(&mut self) -> Vec<u32> {
        let count = self.groups.len();
        let rows = sample(&mut self.random, count, BATCH.min(count));
        self.grouped(rows.into_iter())
    }

    /// The rows nearest to one that is drawn with these chances. They lie as close together as those of the whole table do,
    /// and so show the detail that it can resolve.
    pub fn near(&mut self, weights: &Weights, placed: &[Placed], chances: &[f64]) -> Vec<u32> {
        let count = self.groups.len();
        let drawn = sample_weighted(&mut self.random, count, |row| chances[row], 1);
        let centre = drawn.ok().and_then(|rows| rows.iter().next()).unwrap_or(0);
        let mut distances = vec![0.0; count];
        for (weights, placed) in weights.axes.iter().zip(placed) {
            let distance = placed.distances(weights);
            for (row, sum) in distances.iter_mut().enumerate() {
                *sum += weights.rough * distance(centre, row);
            }
        }
        let (mut rows, size) = (Vec::from_iter(0..count), BATCH.min(count));
        rows.select_nth_unstable_by(size - 1, |&a, &b| distances[a].total_cmp(&distances[b]));
        self.grouped(rows.into_iter().take(size))
    }

    fn grouped(&self, rows: impl Iterator<Item = usize>) -> Vec<u32> {
        let mut rows = Vec::from_iter(rows.map(|row| row as u32));
        rows.sort_unstable_by_key(|&row| (self.groups[row as usize], row));
        rows
    }
}
