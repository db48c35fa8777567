//! Sparse sources, with each row's common features before its rare ones.

use super::vocabulary::Vocabulary;
use crate::Points;
use crate::gram::metric::Metric;

pub(super) struct Sources {
    pub metric: Metric,
    pub points: Points,
    pub vocabulary: Vocabulary,
    /// Row `r` has common entries from `bounds[2r]`, and rare ones from `bounds[2r + 1]`.
    pub bounds: Vec<usize>,
    pub slots: Vec<u32>,
    pub values: Vec<f64>,
    pub norms: Vec<f64>,
}

impl Sources {
    pub fn new(metric: Metric, points: Points) -> Self {
        let vocabulary = Vocabulary::new(&points);
        let count = points.non_zeros();
        let (mut slots, mut values) = (Vec::with_capacity(count), Vec::with_capacity(count));
        let mut bounds = vec![0];
        let mut rare = Vec::new();
        for row in points.rows() {
            for (slot, value) in row.entries().filter_map(|e| Some((vocabulary.slot(e.0)?, e.1))) {
                if (slot as usize) < vocabulary.common {
                    slots.push(slot);
                    values.push(value);
                } else {
                    rare.push((slot, value));
                }
            }
            bounds.push(slots.len());
            slots.extend(rare.iter().map(|entry| entry.0));
            values.extend(rare.drain(..).map(|entry| entry.1));
            bounds.push(slots.len());
        }
        let norms: Vec<f64> = points.rows().map(|row| metric.norm_from(0, row)).collect();
        Self { metric, points, vocabulary, bounds, slots, values, norms }
    }

    pub fn entries(&self, source: usize) -> impl Iterator<Item = (u32, f64)> + '_ {
        let span = self.bounds[2 * source]..self.bounds[2 * source + 2];
        self.slots[span.clone()].iter().copied().zip(self.values[span].iter().copied())
    }

    /// Visits the entries of a target that some source shares.
    #[inline]
    pub fn visit(&self, queries: Option<&Points>, index: usize, mut visit: impl FnMut(u32, f64)) {
        let Some(queries) = queries else {
            return self.entries(index).for_each(|(slot, value)| visit(slot, value));
        };
        for (feature, value) in queries.row(index).entries() {
            if let Some(slot) = self.vocabulary.slot(feature) {
                visit(slot, value);
            }
        }
    }

    pub fn norm(&self, queries: Option<&Points>, index: usize) -> f64 {
        queries.map_or_else(
            || self.norms[index],
            |queries| self.metric.norm_from(0, queries.row(index)),
        )
    }
}
