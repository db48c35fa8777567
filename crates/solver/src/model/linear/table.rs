//! Weights stored by feature, so that a query reads those of each of its features in one sweep.

use rayon::prelude::*;
use rkbs_kernel::simd::{Simd, dispatch, level};
use rkbs_kernel::{Points, Result, Row};

use crate::model::Function;
use crate::model::evaluate::{Reduce, all_finite, reduce_finite};

/// Fewer functions are as fast with a weight vector each.
const FEWEST_FUNCTIONS: usize = 6;

/// A feature that one function in this many uses keeps a weight for all of them.
const DENSE_ONE_IN: usize = 4;

/// The fewest queries, or features, worth a thread's while.
pub(super) const PER_JOB: usize = 16;

pub(in crate::model) struct WeightTable {
    pub(super) offsets: Vec<f64>,
    /// Those that some support vector has, in rising order.
    pub(super) features: Vec<usize>,
    weights: Vec<Weights>,
}

/// One feature's weight in each function.
enum Weights {
    Dense(Vec<f64>),
    Sparse(Vec<(usize, f64)>),
}

impl WeightTable {
    pub(super) fn new(support: &Points, functions: &[Function]) -> Option<Self> {
        if functions.len() < FEWEST_FUNCTIONS || support.is_mostly_filled() {
            return None;
        }
        let mut terms = vec![Vec::new(); support.len()];
        for (index, function) in functions.iter().enumerate() {
            for (&vector, &coefficient) in function.support.iter().zip(&function.coefficients) {
                terms[vector as usize].push((index, coefficient));
            }
        }
        let mut entries = Vec::new();
        for (vector, row) in support.rows().enumerate() {
            entries.extend(row.entries().map(|(feature, value)| (feature, vector, value)));
        }
        entries.par_sort_unstable_by_key(|&(feature, vector, _)| (feature, vector));
        let columns = Vec::from_iter(entries.chunk_by(|a, b| a.0 == b.0));
        let weigh = |column: &&[(usize, usize, f64)]| {
            let mut weights = vec![0.0; functions.len()];
            for &(_, vector, value) in *column {
                terms[vector]
                    .iter()
                    .for_each(|&(at, coefficient)| weights[at] += coefficient * value);
            }
            let used = || weights.iter().copied().enumerate().filter(|entry| entry.1 != 0.0);
            match DENSE_ONE_IN * used().count() >= functions.len() {
                true => Weights::Dense(weights),
                false => Weights::Sparse(used().collect()),
            }
        };
        Some(Self {
            offsets: functions.iter().map(|function| function.offset).collect(),
            features: columns.iter().map(|column| column[0].0).collect(),
            weights: columns.par_iter().with_min_len(PER_JOB).map(weigh).collect(),
        })
    }

    /// `width` outputs per query, from the functions' values.
    pub fn map_rows(&self, queries: &Points, width: usize, reduce: Reduce<'_>) -> Result<Vec<f64>> {
        let mut outputs = vec![0.0; queries.len() * width];
        let rows = outputs.par_chunks_mut(width).enumerate().with_min_len(PER_JOB);
        rows.for_each(|(query, out)| {
            let values = dispatch!(level(), simd => self.values(simd, queries.row(query)));
            reduce_finite(reduce, &values, out);
        });
        all_finite(outputs)
    }

    #[inline(always)]
    fn values(&self, _: impl Simd, query: Row<'_>) -> Vec<f64> {
        let mut sums = self.offsets.clone();
        for (feature, value) in query.entries() {
            if let Ok(place) = self.features.binary_search(&feature) {
                self.add_weights(place, value, &mut sums);
            }
        }
        sums
    }

    /// Adds value × the weights of the feature at this place of `features`.
    #[inline(always)]
    pub(super) fn add_weights(&self, place: usize, value: f64, sums: &mut [f64]) {
        match &self.weights[place] {
            Weights::Dense(weights) => {
                for (sum, weight) in sums.iter_mut().zip(weights) {
                    *sum += value * weight;
                }
            }
            Weights::Sparse(weights) => {
                weights.iter().for_each(|&(function, weight)| sums[function] += value * weight);
            }
        }
    }
}
