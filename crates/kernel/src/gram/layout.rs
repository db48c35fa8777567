//! Choosing the layout, dense, sparse, binary or on a lattice, for a kernel on vectors.

use super::adapters::OnImages;
use super::binary;
use super::dense::DenseGram;
use super::interface::Gram;
use super::lattice;
use super::metric::Metric;
use super::shape::Shape;
use super::sparse::SparseGram;
use crate::simd::Level;
use crate::{Batch, Points, Result, SparseBuilder};

impl Shape {
    /// The tuned evaluation for these sources, chosen by their density and not by their format.
    pub(crate) fn gram(self, sources: &Points, level: Level) -> Option<Box<dyn Gram>> {
        // The product of sincs has no sparse form, and beats the plain formula down to low density.
        let cells = sources.len().saturating_mul(sources.features());
        if self.metric == Metric::SincProduct && (cells == 0 || cells > 32 * sources.non_zeros()) {
            return None;
        }
        if !self.metric.takes_counts() {
            return Some(self.layout(sources, level));
        }
        let inner = self.layout(&without_negatives(sources).ok()?, level);
        let images = |queries: &Batch| queries.map_points(without_negatives);
        Some(Box::new(OnImages { inner, images: Box::new(images) }))
    }

    pub(super) fn layout(self, sources: &Points, level: Level) -> Box<dyn Gram> {
        let general: Box<dyn Gram> =
            match self.metric == Metric::SincProduct || sources.is_mostly_filled() {
                true => {
                    let dense = sources.to_dense();
                    let general = Box::new(DenseGram::new(self, dense.clone(), level));
                    lattice::or_general(self, &dense, level, general)
                }
                false => Box::new(SparseGram::new(self, sources.clone(), level)),
            };
        let profile = |counts: &mut [f64]| self.profile.apply(level, self.scale, counts);
        binary::or_general(self.metric, &profile, sources, level, general)
    }
}

fn without_negatives(points: &Points) -> Result<Points> {
    if points.rows().flat_map(|row| row.entries()).all(|entry| entry.1 > 0.0) {
        return Ok(points.clone());
    }
    let mut kept = SparseBuilder::default();
    for row in points.rows() {
        row.entries().for_each(|(feature, value)| kept.push(feature as u32, value.max(0.0)));
        kept.end_row();
    }
    kept.finish(points.features())
}
