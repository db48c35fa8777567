//! Choosing the layout, dense or sparse, for a kernel on vectors.

use rayon::prelude::*;

use super::dense::DenseGram;
use super::profile::Geometry;
use super::sparse::SparseGram;
use super::{Gram, Profile, Shape, is_worth_threads};
use crate::Points;
use crate::simd::Level;

/// Past this error an `f32` value is no guide to the optimum.
pub(super) const USEFUL_ERROR: f64 = 2e-3;

/// Past this scaled squared norm, expanding a squared distance loses too much even in `f64`.
pub(super) const LARGEST_EXPANDED_NORM: f64 = 1e3;

impl Shape {
    /// [`Gram::magnitude`] for a point of the given K(x, x) and squared norm.
    pub(super) fn magnitude(self, geometry: Geometry, diagonal: f64, norm: f64) -> f64 {
        let norm = self.scale * norm;
        if let Profile::Power { degree, offset } = self.profile {
            // The offset may cancel the dot product on the diagonal, and nowhere else.
            return f64::from(degree.max(1)) * (norm + offset.abs()).powi(degree as i32);
        }
        let cancels =
            geometry == Geometry::Expanded || matches!(self.profile, Profile::Tanh { .. });
        diagonal.abs() + if cancels { 2.0 * norm.min(LARGEST_EXPANDED_NORM) } else { 0.0 }
    }

    /// The tuned evaluation for these sources, chosen by their density and not by their format.
    pub fn gram(self, sources: &Points, level: Level) -> Option<Box<dyn Gram>> {
        // The product of sincs has no sparse form, and beats the plain formula down to low density.
        let cells = sources.len().saturating_mul(sources.features());
        let dense = match self.profile {
            Profile::SincProduct if cells == 0 || cells > 32 * sources.non_zeros() => return None,
            Profile::SincProduct => true,
            _ => sources.is_mostly_filled(),
        };
        Some(match dense {
            true => Box::new(DenseGram::new(self, sources.to_dense(), level)),
            false => Box::new(SparseGram::new(self, sources.clone(), level)),
        })
    }
}

/// Adds `product(row)` to the sum of each row, where one product takes about `cycles`.
pub(super) fn add_each(
    rows: &[u32],
    sums: &mut [f64],
    cycles: usize,
    product: impl Fn(usize) -> f64 + Sync,
) {
    let add = |(sum, &row): (&mut f64, &u32)| *sum += product(row as usize);
    match is_worth_threads((rows.len() * cycles) as f64) {
        true => sums.par_iter_mut().zip(rows).with_min_len(64).for_each(add),
        false => sums.iter_mut().zip(rows).for_each(add),
    }
}

/// The largest of some squared norms. NaN counts as infinite.
pub(super) fn largest(norms: impl Iterator<Item = f64>) -> f64 {
    norms.fold(0.0, |most, norm| if norm.is_nan() { f64::INFINITY } else { most.max(norm) })
}
