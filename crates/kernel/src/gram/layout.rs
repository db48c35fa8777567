//! Choosing the layout, dense or sparse, for a kernel on vectors.

use super::dense::DenseGram;
use super::interface::Gram;
use super::metric::Metric;
use super::shape::Shape;
use super::sparse::SparseGram;
use crate::Points;
use crate::simd::Level;

impl Shape {
    /// The tuned evaluation for these sources, chosen by their density and not by their format.
    pub(crate) fn gram(self, sources: &Points, level: Level) -> Option<Box<dyn Gram>> {
        // The product of sincs has no sparse form, and beats the plain formula down to low density.
        let cells = sources.len().saturating_mul(sources.features());
        let dense = match self.metric {
            Metric::SincProduct if cells == 0 || cells > 32 * sources.non_zeros() => return None,
            Metric::SincProduct => true,
            Metric::Dot | Metric::SquaredDistance => sources.is_mostly_filled(),
        };
        Some(match dense {
            true => Box::new(DenseGram::new(self, sources.to_dense(), level)),
            false => Box::new(SparseGram::new(self, sources.clone(), level)),
        })
    }
}
