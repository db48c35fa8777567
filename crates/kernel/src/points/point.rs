//! One vector, as kernels see it.

use std::fmt;

use super::{Points, Row};
use crate::Result;

/// One row of a [`Points`], sharing its values. Features past its end count as zero.
#[derive(Clone)]
pub struct Point {
    points: Points,
    index: usize,
}

impl Point {
    pub(super) fn new(points: Points, index: usize) -> Self {
        Self { points, index }
    }

    /// A point of its own, from dense `f32` or `f64` values.
    pub fn from_slice<F: Copy + Into<f64>>(values: &[F]) -> Result<Self> {
        Ok(Self::new(Points::from_slice(values, values.len())?, 0))
    }

    /// The number of features.
    pub fn features(&self) -> usize {
        self.points.features()
    }

    /// The value of one feature, counted from zero.
    pub fn get(&self, feature: usize) -> f64 {
        self.row().get(feature)
    }

    /// All values, if the point is held dense.
    pub fn as_slice(&self) -> Option<&[f64]> {
        self.row().as_slice()
    }

    /// A copy of all values, zeros included.
    pub fn to_vec(&self) -> Vec<f64> {
        let mut values = vec![0.0; self.features()];
        self.row().write_dense(&mut values);
        values
    }

    /// The non-zero values with their features, in rising order of feature.
    pub fn entries(&self) -> impl Iterator<Item = (usize, f64)> + '_ {
        self.row().entries()
    }

    /// The dot product.
    pub fn dot(&self, other: &Self) -> f64 {
        self.row().dot(other.row())
    }

    /// The squared Euclidean distance.
    pub fn squared_distance(&self, other: &Self) -> f64 {
        self.row().squared_distance(other.row())
    }

    /// The squared Euclidean norm.
    pub fn squared_norm(&self) -> f64 {
        self.row().squared_norm()
    }

    #[doc(hidden)]
    #[inline]
    pub fn row(&self) -> Row<'_> {
        self.points.row(self.index)
    }
}

impl fmt::Debug for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.entries()).finish()
    }
}

impl From<&[Point]> for Points {
    fn from(points: &[Point]) -> Self {
        Self::pool(points.iter().map(|point| (&point.points, point.index)))
    }
}
