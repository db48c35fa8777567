//! How two vectors become the one number that a profile takes.

use std::f64::consts::PI;

use crate::Row;

/// A sum or product over the features, of one term for each pair of values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Metric {
    /// Σ a b.
    Dot,
    /// Σ (a − b)².
    SquaredDistance,
    /// Π sinc(a − b).
    SincProduct,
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
    pub(super) fn between(self, scale: f64, a: Row<'_>, b: Row<'_>) -> f64 {
        match self {
            Self::Dot => scale * a.dot(b),
            Self::SquaredDistance => scale * a.squared_distance(b),
            Self::SincProduct => {
                let rate = scale.sqrt();
                a.fold_pairs(b, 1.0, |product, a, b| product * plain_sinc(rate * (a - b)))
            }
        }
    }

    /// The metric between a point and itself, if that is the same for all points. It then depends
    /// on differences alone.
    pub(super) fn at_equal_points(self) -> Option<f64> {
        match self {
            Self::Dot => None,
            Self::SquaredDistance => Some(0.0),
            Self::SincProduct => Some(1.0),
        }
    }
}

pub(super) fn plain_sinc(x: f64) -> f64 {
    match x.abs() {
        0.0 => 1.0,
        f64::INFINITY => 0.0,
        x => (PI * (x % 2.0)).sin() / (PI * x),
    }
}
