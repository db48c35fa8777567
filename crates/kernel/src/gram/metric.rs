//! How two vectors become the one number that a profile takes.

use std::f64::consts::PI;

use crate::Row;
use crate::simd::{Float, dot};

/// A sum or product over the features, of one term for each pair of values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Metric {
    /// Σ a b.
    Dot,
    /// Σ (a − b)².
    SquaredDistance,
    /// Π sinc(a − b).
    SincProduct,
    /// Σ |a − b|.
    Manhattan,
    /// Σ (a − b)² / (a + b), where a negative value counts as zero.
    ChiSquared,
    /// Σ min(a, b), where a negative value counts as zero.
    Minimum,
}

/// How a micro-kernel computes a metric.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Geometry {
    /// As the formula says.
    Termwise,
    /// From the two norms and the features that both rows have, such as ‖a‖² + ‖b‖² − 2⟨a, b⟩. That
    /// takes fewer operations, but cancels between near points.
    Expanded,
}

impl Metric {
    /// The plain formula, times `scale`. The product of sincs scales its squared arguments instead.
    pub(crate) fn between(self, scale: f64, a: Row<'_>, b: Row<'_>) -> f64 {
        let sum = |term: fn(f64, f64) -> f64| a.fold_pairs(b, 0.0, |sum, a, b| sum + term(a, b));
        match self {
            Self::Dot => scale * a.dot(b),
            Self::SquaredDistance => scale * a.squared_distance(b),
            Self::SincProduct => {
                let rate = scale.sqrt();
                a.fold_pairs(b, 1.0, |product, a, b| product * plain_sinc(rate * (a - b)))
            }
            Self::Manhattan => scale * sum(|a, b| (a - b).abs()),
            Self::ChiSquared => scale * sum(|a, b| chi_squared(a.max(0.0), b.max(0.0))),
            Self::Minimum => scale * sum(|a, b| a.min(b).max(0.0)),
        }
    }

    /// The metric between a point and itself, if that is the same for all points.
    pub(super) fn at_equal_points(self) -> Option<f64> {
        match self {
            Self::Dot | Self::Minimum => None,
            Self::SquaredDistance | Self::Manhattan | Self::ChiSquared => Some(0.0),
            Self::SincProduct => Some(1.0),
        }
    }

    pub(super) fn is_distance(self) -> bool {
        self.at_equal_points() == Some(0.0)
    }

    /// Whether a negative value counts as zero. The other metrics but the dot product depend on
    /// differences alone.
    pub(super) fn takes_counts(self) -> bool {
        match self {
            Self::ChiSquared | Self::Minimum => true,
            Self::Dot | Self::SquaredDistance | Self::SincProduct | Self::Manhattan => false,
        }
    }

    /// Whether `scale` goes with the square of the inputs, and not with their size.
    fn is_quadratic(self) -> bool {
        match self {
            Self::Dot | Self::SquaredDistance | Self::SincProduct => true,
            Self::Manhattan | Self::ChiSquared | Self::Minimum => false,
        }
    }

    /// The factor on both inputs that has the effect of `scale`.
    pub(super) fn rate(self, scale: f64) -> f64 {
        if self.is_quadratic() { scale.sqrt() } else { scale }
    }

    /// The norm that grows as the metric does: Σ a², or else Σ |a|.
    pub(super) fn norm<F: Float>(self, values: &[F]) -> f64 {
        match self.is_quadratic() {
            true => dot(values, values),
            false => values.iter().map(|value| value.get().abs()).sum(),
        }
    }

    /// The same, of a row's features from `first` on.
    pub(super) fn norm_from(self, first: usize, row: Row<'_>) -> f64 {
        let values = row.entries().skip_while(|entry| entry.0 < first).map(|entry| entry.1);
        let size = |value: f64| if self.is_quadratic() { value * value } else { value.abs() };
        values.fold(0.0, |sum, value| sum + size(value))
    }
}

fn chi_squared(a: f64, b: f64) -> f64 {
    if a == b { 0.0 } else { (a - b) * ((a - b) / (a + b)) }
}

pub(super) fn plain_sinc(x: f64) -> f64 {
    match x.abs() {
        0.0 => 1.0,
        f64::INFINITY => 0.0,
        x => (PI * (x % 2.0)).sin() / (PI * x),
    }
}
