//! The kernel of a table that is fitted in cells.
//!
//! What each column says alone is fitted once for all rows, as a linear *trend*. The cells fit what that
//! leaves. Both see a row only by its *position* on each axis.

use rkbs_kernel::{Points, Result, SparseBuilder};

use crate::axis::{Reading, interpolate, piece};
use crate::kernel::{AxisWeights, TableKernel};

/// The position of a row that has none of an axis's levels.
const NO_LEVEL: f64 = -1.0;

impl TableKernel {
    /// Row after row, the position on each axis. It is rounded to `f32`, which halves a model's file.
    pub fn positions(&self, features: &Points) -> Vec<f64> {
        let mut cells = self.cells(features);
        for (cell, axis) in cells.iter_mut().zip(self.axes.iter().cycle()) {
            *cell = f64::from(axis.position(*cell) as f32).max(NO_LEVEL);
        }
        cells
    }

    /// The kernel within one of so many cells, on points that begin with their positions. It has no texts,
    /// and of the additive part only that cell's share.
    pub fn within_cells(&self, cells: usize) -> Self {
        let mut kernel = self.clone();
        (kernel.texts, kernel.weights.texts) = (Vec::new(), Vec::new());
        for (at, (axis, weights)) in
            kernel.axes.iter_mut().zip(&mut kernel.weights.axes).enumerate()
        {
            axis.field.reading = Reading::Number(at);
            axis.knots = (0..axis.knots.len()).map(|knot| knot as f64).collect();
            weights.additive /= cells as f64;
        }
        kernel
    }

    /// Points of so many `rows` that lie as near to each other as they do in the rough part.
    pub fn coordinates(&self, rows: usize, positions: &[f64]) -> Result<Points> {
        let heights = Vec::from_iter(self.weights.axes.iter().map(AxisWeights::heights));
        let mut points = SparseBuilder::default();
        for row in 0..rows {
            let mut first = 0;
            for (at, (axis, weights)) in self.axes.iter().zip(&self.weights.axes).enumerate() {
                match positions[row * self.axes.len() + at] {
                    position if axis.is_curve() => {
                        points.push(first, weights.rough * interpolate(&heights[at], position))
                    }
                    NO_LEVEL => {}
                    level => points
                        .push(first + level as u32, weights.rough * weights.rises[level as usize]),
                }
                first += axis.knots.len() as u32;
            }
            points.end_row();
        }
        points.finish(self.knots())
    }

    /// The knots and levels of all axes, each of which has a value in the trend.
    pub fn knots(&self) -> usize {
        self.axes.iter().map(|axis| axis.knots.len()).sum()
    }

    /// Calls `visit(knot, share)` for those whose values make up the trend at one row's positions.
    pub fn visit_knots(&self, positions: &[f64], mut visit: impl FnMut(usize, f64)) {
        let mut first = 0;
        for (axis, &position) in self.axes.iter().zip(positions) {
            if axis.is_curve() {
                let (piece, share) = piece(position, axis.knots.len() - 1);
                visit(first + piece, 1.0 - share);
                visit(first + piece + 1, share);
            } else if position != NO_LEVEL {
                visit(first + position as usize, 1.0);
            }
            first += axis.knots.len();
        }
    }

    /// How far the kernel lets one axis alone move a function, as a variance.
    pub fn sway(&self, at: usize) -> f64 {
        let (all, own, is_curve) =
            (&self.weights, &self.weights.axes[at], self.axes[at].is_curve());
        let height = own.rises.iter().sum::<f64>()
            / if is_curve { 1.0 } else { own.rises.len().max(1) as f64 };
        let directed: f64 = own.directions.iter().flatten().map(|it| it * it).sum();
        let smooth = if is_curve { all.smooth * (own.smooth + directed) } else { 0.0 };
        height * (own.additive + own.rough * (all.rough + all.sharp)) + smooth
    }
}
