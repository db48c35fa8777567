//! Points as a matrix, and its products.

use rayon::prelude::*;
use rkbs_kernel::simd::{Simd, dispatch, level};
use rkbs_kernel::{Points, Result, Row, SparseBuilder};

/// A pass is cut into parts of at least this many values, whatever the threads,
const PART_VALUES: usize = 1 << 15;
/// and of at least this many for each feature, since each part has sums of its own.
const VALUES_PER_SUM: usize = 4;
const MOST_PARTS: usize = 256;
/// Rows of about this many values in all are multiplied before any is added, so that no branch holds up
/// their reading from memory.
const RUN_VALUES: usize = 1 << 11;
const LANES: usize = 8;

/// Points that every task shares. A *vector* has a weight for each feature, and then an offset.
pub(crate) struct Design {
    pub points: Points,
    /// Where sparse points use few of their features, those that they use.
    used: Option<Vec<u32>>,
    features: usize,
}

impl Design {
    pub fn new(points: &Points) -> Result<Self> {
        let features = points.features();
        if features <= points.held() {
            return Ok(Self { points: points.clone(), used: None, features });
        }
        let mut used = Vec::from_iter(points.rows().flat_map(Row::entries).map(|it| it.0 as u32));
        used.sort_unstable();
        used.dedup();
        let mut compact = SparseBuilder::default();
        for row in points.rows() {
            let place = |feature| used.partition_point(|&other| (other as usize) < feature) as u32;
            row.entries().for_each(|(feature, value)| compact.push(place(feature), value));
            compact.end_row();
        }
        Ok(Self { points: compact.finish(used.len())?, used: Some(used), features })
    }

    /// The weights in a vector.
    pub fn width(&self) -> usize {
        self.points.features()
    }

    /// The values of a typical row.
    fn row_values(&self) -> usize {
        self.points.held().div_ceil(self.points.len().max(1)).max(1)
    }

    /// The feature that a weight is for.
    pub fn feature(&self, at: usize) -> u32 {
        self.used.as_ref().map_or(at as u32, |used| used[at])
    }

    /// The weights of these vectors, as rows like the points.
    pub fn weights<'a>(&self, vectors: impl Iterator<Item = &'a [f64]>) -> Result<Points> {
        let mut rows = SparseBuilder::default();
        for vector in vectors {
            (0..self.width()).for_each(|at| rows.push(self.feature(at), vector[at]));
            rows.end_row();
        }
        rows.finish(self.features)
            .map(|it| if self.points.is_sparse() { it } else { it.to_dense() })
    }

    /// Puts the vector's value at each of some rows in `values`. In the same pass it adds those rows up,
    /// each times `factor(place, value)`. The last sum is that of the factors.
    pub fn pass(
        &self,
        rows: &[u32],
        vector: &[f64],
        values: &mut [f64],
        factor: impl Fn(usize, f64) -> f64 + Sync,
    ) -> Vec<f64> {
        let work = rows.len() * self.row_values();
        let parts = (work / PART_VALUES.max(VALUES_PER_SUM * self.width())).clamp(1, MOST_PARTS);
        let size = rows.len().div_ceil(parts).max(1);
        let of_part = |(part, (rows, values)): (usize, (&[u32], &mut [f64]))| {
            let factor = |at, value| factor(part * size + at, value);
            dispatch!(level(), simd => self.add_up(simd, rows, vector, values, &factor))
        };
        let parts = rows.par_chunks(size).zip(values.par_chunks_mut(size)).enumerate();
        let add = |mut sums: Vec<f64>, more: Vec<f64>| {
            add_row(&mut sums, 1.0, Row::dense(&more));
            sums
        };
        let sums = parts.map(of_part).collect::<Vec<_>>().into_iter().reduce(add);
        sums.unwrap_or_else(|| vec![0.0; vector.len()])
    }

    #[inline(always)]
    fn add_up(
        &self,
        _: impl Simd,
        rows: &[u32],
        vector: &[f64],
        values: &mut [f64],
        factor: &impl Fn(usize, f64) -> f64,
    ) -> Vec<f64> {
        let (mut sums, last) = (vec![0.0; vector.len()], vector.len() - 1);
        let row = |row: &u32| self.points.row(*row as usize);
        let run = (RUN_VALUES / self.row_values()).max(1);
        for (number, (rows, values)) in rows.chunks(run).zip(values.chunks_mut(run)).enumerate() {
            for (value, own) in values.iter_mut().zip(rows) {
                *value = product(vector, row(own)) + vector[last];
            }
            for (at, (&value, own)) in values.iter().zip(rows).enumerate() {
                let factor = factor(number * run + at, value);
                if factor != 0.0 {
                    add_row(&mut sums, factor, row(own));
                    sums[last] += factor;
                }
            }
        }
        sums
    }
}

#[inline(always)]
pub(super) fn product(weights: &[f64], row: Row<'_>) -> f64 {
    let (features, values) = row.held();
    let mut sums = [0.0; LANES];
    let (whole, rest) = values.as_chunks::<LANES>();
    let done = values.len() - rest.len();
    let tail: f64 = match features {
        None => {
            for (values, weights) in whole.iter().zip(weights.as_chunks::<LANES>().0) {
                (0..LANES).for_each(|lane| sums[lane] += values[lane] * weights[lane]);
            }
            rest.iter().zip(&weights[done..]).map(|(value, weight)| value * weight).sum()
        }
        Some(features) => {
            for (values, at) in whole.iter().zip(features.as_chunks::<LANES>().0) {
                (0..LANES).for_each(|lane| sums[lane] += values[lane] * weights[at[lane] as usize]);
            }
            rest.iter()
                .zip(&features[done..])
                .map(|(value, &at)| value * weights[at as usize])
                .sum()
        }
    };
    let [a, b, c, d, e, f, g, h] = sums;
    (((a + e) + (c + g)) + ((b + f) + (d + h))) + tail
}

#[inline(always)]
pub(super) fn add_row(sums: &mut [f64], factor: f64, row: Row<'_>) {
    match row.held() {
        (None, values) => sums.iter_mut().zip(values).for_each(|(sum, it)| *sum += factor * it),
        (Some(features), values) => {
            features.iter().zip(values).for_each(|(&at, it)| sums[at as usize] += factor * it);
        }
    }
}
