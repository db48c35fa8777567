//! The formula, and its weights.

use std::ops::Range;

use rayon::prelude::*;
use rkbs_kernel::{Points, Result, SparseBuilder};
use serde::{Deserialize, Serialize};

use crate::axis::Axis;

/// The learned directions of the smooth part.
pub(crate) const DIRECTIONS: usize = 8;

/// A sum of four parts, in which each axis has weights of its own.
///
/// On one axis a row has a *height*: the rise of the curve up to its cell, or the size of its level.
/// Two rows *overlap* by the lesser height, or among levels by the height if theirs is the same. Their
/// *distance* is what they have beyond that.
///
/// | Part | Value |
/// |---|---|
/// | Rough | `rough` × exp(−d) + `sharp` × exp(−4d), where d is the weighted sum of the distances |
/// | Additive | The weighted sum of the overlaps |
/// | Smooth | `smooth` × exp(−‖a − b‖²), on the weighted soft values and along the learned directions |
/// | Text | The weighted dot product of the words' features |
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TableKernel {
    /// The curves, and then the sets of levels.
    pub axes: Vec<Axis>,
    /// The columns of free text.
    pub texts: Vec<Text>,
    /// What was learned.
    pub weights: Weights,
}

/// Sparse features that only meet in a dot product.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Text {
    /// The column that they come from, if it is just one.
    pub column: Option<usize>,
    /// Which they are.
    pub features: Range<usize>,
}

/// All that is learned. A gradient has the same shape.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[allow(missing_docs)]
pub struct Weights {
    pub rough: f64,
    pub sharp: f64,
    pub smooth: f64,
    /// What ridge regression adds to the diagonal, for targets of variance 1.
    pub ridge: f64,
    pub texts: Vec<f64>,
    pub axes: Vec<AxisWeights>,
}

/// The weights of one axis in each part.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[allow(missing_docs)]
pub struct AxisWeights {
    pub rough: f64,
    pub additive: f64,
    /// It multiplies the square of the soft value.
    pub smooth: f64,
    /// Of each piece of a curve, or the size of each level.
    pub rises: Vec<f64>,
    /// What a curve's soft value is multiplied by along each.
    pub directions: Option<[f64; DIRECTIONS]>,
}

impl Weights {
    /// Each number in turn, with whether it is a positive factor, which is learned as a logarithm.
    pub(crate) fn each_mut(&mut self) -> impl Iterator<Item = (&mut f64, bool)> {
        let Self { rough, sharp, smooth, ridge, texts, axes } = self;
        let of_axes = axes.iter_mut().flat_map(|axis| {
            let AxisWeights { rough, additive, smooth, rises, directions } = axis;
            let factors = [rough, additive, smooth].into_iter().chain(rises).map(|it| (it, true));
            factors.chain(directions.iter_mut().flatten().map(|it| (it, false)))
        });
        [rough, sharp, smooth, ridge].into_iter().chain(texts).map(|it| (it, true)).chain(of_axes)
    }

    /// The curves that have directions, or 1 if none has.
    pub(crate) fn directed_curves(&self) -> usize {
        self.axes.iter().filter(|axis| axis.directions.is_some()).count().max(1)
    }
}

impl AxisWeights {
    /// Zeros in the same shape.
    pub(crate) fn zeroed(&self) -> Self {
        let directions = self.directions.map(|_| [0.0; DIRECTIONS]);
        Self { rises: vec![0.0; self.rises.len()], directions, ..Self::default() }
    }

    /// The height of a curve at each knot.
    pub(crate) fn heights(&self) -> Vec<f64> {
        let mut height = 0.0;
        let after_each = self.rises.iter().map(|rise| {
            height += rise;
            height
        });
        [0.0].into_iter().chain(after_each).collect()
    }
}

impl TableKernel {
    /// Row after row, the cell on each axis.
    pub fn cells(&self, features: &Points) -> Vec<f64> {
        let mut cells = vec![0.0; features.len() * self.axes.len()];
        let rows = cells.par_chunks_mut(self.axes.len().max(1)).enumerate().with_min_len(256);
        rows.for_each(|(row, cells)| {
            for (cell, axis) in cells.iter_mut().zip(&self.axes) {
                *cell = axis.field.reading.cell(features.row(row));
            }
        });
        cells
    }

    /// The features of some texts, each times the root of its `weights`, and no others.
    pub(crate) fn words(texts: &[Text], weights: &[f64], features: &Points) -> Result<Points> {
        let mut words = SparseBuilder::default();
        for row in features.rows() {
            for (text, weight) in texts.iter().zip(weights) {
                let own = row.entries().filter(|entry| text.features.contains(&entry.0));
                own.for_each(|(feature, value)| words.push(feature as u32, weight.sqrt() * value));
            }
            words.end_row();
        }
        words.finish(features.features())
    }

    /// The weight on each feature of the texts in turn, in Σ coefficient × K(row, ·).
    pub fn word_weights(&self, features: &Points, rows: &[u32], coefficients: &[f64]) -> Vec<f64> {
        let of_text = |(text, weight): (&Text, &f64)| {
            let mut sums = vec![0.0; text.features.len()];
            for (&row, coefficient) in rows.iter().zip(coefficients) {
                let entries = features.row(row as usize).entries();
                for (feature, value) in entries.filter(|entry| text.features.contains(&entry.0)) {
                    sums[feature - text.features.start] += weight * coefficient * value;
                }
            }
            sums
        };
        self.texts.iter().zip(&self.weights.texts).flat_map(of_text).collect()
    }

    /// Whether a stored kernel is consistent, and suits rows of this many columns and features.
    pub fn is_sound(&self, columns: usize, features: usize) -> bool {
        let suits = |(axis, weights): (&Axis, &AxisWeights)| {
            let knots = axis.knots.len();
            let has_shape = match axis.is_curve() {
                true => knots > 1 && [axis.softs.len(), weights.rises.len() + 1] == [knots; 2],
                false => weights.rises.len() == knots && weights.directions.is_none(),
            };
            has_shape
                && axis.knots.is_sorted_by(|a, b| a < b)
                && axis.field.column < columns
                && axis.field.reading.end() <= features
        };
        let fits = |text: &Text| {
            text.features.start <= text.features.end
                && text.features.end <= features
                && text.column.is_none_or(|column| column < columns)
        };
        self.axes.len() == self.weights.axes.len()
            && self.texts.len() == self.weights.texts.len()
            && self.axes.is_sorted_by_key(|axis| !axis.is_curve())
            && self.axes.iter().zip(&self.weights.axes).all(suits)
            && self.texts.iter().all(fits)
            && self.weights.axes.iter().all(|axis| axis.rough > 0.0)
            && self.weights.clone().each_mut().all(|(it, is_factor)| !is_factor || *it >= 0.0)
    }
}
