//! How much each part of a kernel varies.

use rkbs_kernel::Points;
use rkbs_kernel::conformance::evenly_spaced;

use crate::axis::{Reading, interpolate};
use crate::images::Images;
use crate::kernel::TableKernel;

/// The rows whose pairs the parts are measured on.
const PROBES: usize = 96;

/// One term of a kernel.
pub struct Part {
    /// Its kind.
    pub name: &'static str,
    /// The column that it is limited to.
    pub column: Option<usize>,
    /// Its factor in the kernel.
    pub weight: f64,
    /// The variance, between rows, that it allows a function: the mean of K(a, a) − K(a, b).
    pub size: f64,
}

impl TableKernel {
    /// The parts, as they vary over these rows.
    pub fn parts(&self, features: &Points) -> Vec<Part> {
        let probes = features.gather(evenly_spaced(features.len(), PROBES).into_iter());
        let (count, weights) = (probes.len(), &self.weights);
        let mean = |of: &dyn Fn(usize, usize) -> f64| -> f64 {
            let pairs = (0..count).flat_map(|a| (0..a).map(move |b| (a, b)));
            pairs.map(|(a, b)| of(a, b)).sum::<f64>() * 2.0 / (count * count) as f64
        };
        let cells = self.cells(&probes);
        let position =
            |row: usize, at: usize| self.axes[at].position(cells[row * self.axes.len() + at]);
        let images = Images::<f64>::new(self, count, position);
        let whole = |name, weight, of: &dyn Fn(usize, usize) -> f64| Part {
            name,
            column: None,
            weight,
            size: weight * mean(&|a, b| 1.0 - (-of(a, b)).exp()),
        };
        let mut distances = vec![0.0; count * count];
        let mut parts = Vec::new();
        for (at, (axis, own)) in self.axes.iter().zip(&weights.axes).enumerate() {
            let (positions, heights) =
                (Vec::from_iter((0..count).map(|row| position(row, at))), own.heights());
            let height = |&position: &f64| match axis.is_curve() {
                true => interpolate(&heights, position),
                false if position.is_nan() => 0.0,
                false => own.rises[position as usize],
            };
            let heights = Vec::from_iter(positions.iter().map(height));
            let distance =
                |a: usize, b: usize| match axis.is_curve() || positions[a] == positions[b] {
                    true => (heights[a] - heights[b]).abs(),
                    false => heights[a] + heights[b],
                };
            for (pair, sum) in distances.iter_mut().enumerate() {
                *sum += own.rough * distance(pair / count, pair % count);
            }
            let name = match axis.field.reading {
                Reading::Cycle(_) => "cycle",
                _ if axis.is_curve() => "curve",
                Reading::Number(_) => "codes",
                Reading::Levels(_) => "levels",
            };
            let (column, weight) = (Some(axis.field.column), own.additive);
            parts.push(Part { name, column, weight, size: weight * mean(&distance) / 2.0 });
        }
        for (text, &weight) in self.texts.iter().zip(&weights.texts) {
            let words = Self::words(std::slice::from_ref(text), &[weight], &probes);
            let size =
                words.map_or(0.0, |it| mean(&|a, b| it.row(a).squared_distance(it.row(b))) / 2.0);
            parts.push(Part { name: "words", column: text.column, weight, size });
        }
        parts.extend([
            whole("rough", weights.rough, &|a, b| distances[a * count + b]),
            whole("sharp", weights.sharp, &|a, b| 4.0 * distances[a * count + b]),
            whole("smooth", weights.smooth, &|a, b| images.squared_distance(a, b)),
        ]);
        parts
    }
}
