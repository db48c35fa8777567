//! The coordinate feature, whose sums cost only the non-zero values of sparse points.

use super::Discretisation;
use crate::Points;
use crate::simd::Float;

/// The feature that each node stands for.
fn coordinates(space: &Discretisation) -> impl Iterator<Item = usize> {
    space.nodes().points.rows().map(|node| node.get(0) as usize)
}

pub(super) fn features<T: Float>(
    space: &Discretisation,
    x: &Points,
    rows: &[usize],
    out: &mut [T],
) {
    let mut dense = vec![0.0; space.input_features()];
    for (&row, out) in rows.iter().zip(out.chunks_mut(space.width())) {
        x.row(row).write_dense(&mut dense);
        for (cell, feature) in out.iter_mut().zip(coordinates(space)) {
            *cell = T::of(dense[feature] / space.scale());
        }
    }
}

pub(super) fn accumulate(
    space: &Discretisation,
    x: &Points,
    terms: impl Iterator<Item = (usize, f64)>,
    v: &mut [f64],
) {
    let mut sums = vec![0.0; space.input_features()];
    coordinates(space).zip(&*v).for_each(|(feature, &sum)| sums[feature] = sum);
    for (row, weight) in terms {
        for (feature, value) in x.row(row).entries().take_while(|e| e.0 < space.input_features()) {
            sums[feature] += weight * (value / space.scale());
        }
    }
    coordinates(space).zip(v).for_each(|(feature, sum)| *sum = sums[feature]);
}

impl Discretisation {
    /// The functions with coefficients `u` on the coordinate feature, as one slope per feature each.
    #[doc(hidden)]
    pub fn slopes(&self, u: &[f64]) -> Vec<f64> {
        let features = self.input_features();
        let mut slopes = vec![0.0; u.len() / self.width() * features];
        for (slopes, u) in slopes.chunks_mut(features).zip(u.chunks(self.width())) {
            coordinates(self).zip(u).for_each(|(feature, u)| slopes[feature] += u / self.scale());
        }
        slopes
    }
}

pub(super) fn evaluate(
    space: &Discretisation,
    x: &Points,
    rows: impl Iterator<Item = usize>,
    slopes: &[f64],
    out: &mut [f64],
) {
    let pairs = rows.flat_map(|row| slopes.chunks(space.input_features()).map(move |s| (row, s)));
    for (value, (row, slopes)) in out.iter_mut().zip(pairs) {
        *value = x.row(row).entries().map(|(k, x)| x * slopes.get(k).unwrap_or(&0.0)).sum();
    }
}
