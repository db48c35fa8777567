//! Where the rows that a kernel is learned from lie on an axis.

use rkbs_kernel::gram::Gram;

use crate::axis::{Axis, interpolate};
use crate::kernel::AxisWeights;

/// The rows on each axis, and the dot product of each text among them.
pub(crate) struct Rows {
    pub placed: Vec<Placed>,
    pub texts: Vec<Box<dyn Gram>>,
}

/// For each row.
pub(crate) struct Placed {
    pub positions: Vec<f32>,
    /// On a curve its rank, with ties broken. Among levels, its position.
    pub keys: Vec<f32>,
    is_curve: bool,
}

impl Placed {
    pub fn new(axis: &Axis, cells: &[f64]) -> Self {
        let positions = Vec::from_iter(cells.iter().map(|&cell| axis.position(cell) as f32));
        let mut keys = positions.clone();
        if axis.is_curve() {
            let mut order = Vec::from_iter(0..keys.len());
            order.sort_by(|&a, &b| positions[a].total_cmp(&positions[b]));
            order.into_iter().enumerate().for_each(|(rank, row)| keys[row] = rank as f32);
        }
        Self { positions, keys, is_curve: axis.is_curve() }
    }

    /// The distance between two rows on this axis, before its weight.
    pub fn distances<'a>(&'a self, weights: &'a AxisWeights) -> impl Fn(usize, usize) -> f64 + 'a {
        let heights = if self.is_curve { weights.heights() } else { Vec::new() };
        move |a, b| {
            let ends = [self.positions[a], self.positions[b]].map(f64::from);
            let size = |at: f64| if at.is_nan() { 0.0 } else { weights.rises[at as usize] };
            match self.is_curve {
                true => (interpolate(&heights, ends[0]) - interpolate(&heights, ends[1])).abs(),
                false if ends[0] == ends[1] => 0.0,
                false => size(ends[0]) + size(ends[1]),
            }
        }
    }
}
