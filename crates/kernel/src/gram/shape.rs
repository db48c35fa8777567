//! A kernel as a metric followed by a profile, and the bound on its rounding.
//!
//! Every match here lists all cases, so that a new metric or profile must state its own bound.
//! docs/rounding.md derives them.

use super::interface::{GROUP, Rounding};
use super::metric::{Geometry, Metric};
use super::profile::Profile;
use super::vectors::LARGEST_EXPANDED_NORM;
use crate::Row;
use crate::simd::Float;

/// profile(scale × metric(a, b)).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shape {
    /// What turns two vectors into a number.
    pub metric: Metric,
    /// What turns that number, once scaled, into the kernel's value.
    pub profile: Profile,
    /// The factor on the metric.
    pub scale: f64,
}

/// Roundings of a metric beside those of its sum: of the two inputs, their norms and their term.
const INPUT_ROUNDINGS: usize = 4;
/// Roundings of the profile and of the coefficient, and those of a group's sum.
pub(super) const FIXED_ROUNDINGS: usize = 10 + GROUP;
/// The relative bound of exp(−s) holds up to this s, and an absolute one covers the excess past it.
pub(super) const DECAY_REACH: f64 = 3.0;
/// No Matérn or sinc profile has a steeper slope in the distance.
const SLOPE_IN_DISTANCE: f64 = 1.4;
/// Nor, but for the Laplacian, a steeper one in its square. That of the sinc is π²/6.
const SLOPE_IN_SQUARE: f64 = 1.7;
/// No term of the city-block or the χ² distance has a steeper slope in either value.
const SLOPE_OF_TERM: f64 = 3.0;
/// Roundings in each factor of a product of sincs.
const SINC_ROUNDINGS: f64 = 8.0;

/// What is known of s = scale × metric in `f32`.
struct Argument {
    /// No s is larger in size.
    largest: f64,
    /// The error of any s.
    error: f64,
    /// The error of an s up to [`DECAY_REACH`].
    near_error: f64,
    /// The error of a profile of √s that is bounded by 1.
    radial_error: f64,
}

impl Shape {
    /// The linear kernel.
    pub const LINEAR: Self = Self::new(Metric::Dot, Profile::Identity, 1.0);

    pub(crate) const fn new(metric: Metric, profile: Profile, scale: f64) -> Self {
        Self { metric, profile, scale }
    }

    /// The plain formula.
    pub(crate) fn eval(&self, a: Row<'_>, b: Row<'_>) -> f64 {
        self.profile.at(self.metric.between(self.scale, a, b))
    }

    pub(crate) fn log_eval(&self, a: Row<'_>, b: Row<'_>) -> f64 {
        self.profile.log_at(self.metric.between(self.scale, a, b))
    }

    /// K(x, x) for a point of this [`Metric::norm`].
    pub(super) fn diagonal(&self, norm: f64) -> f64 {
        self.profile.at(self.metric.at_equal_points().unwrap_or(self.scale * norm))
    }

    /// [`Gram::magnitude`](super::Gram::magnitude) for a point of the given K(x, x) and norm.
    pub(super) fn magnitude(&self, geometry: Geometry, diagonal: f64, norm: f64) -> f64 {
        let norm = self.scale * norm;
        let cancels = match self.profile {
            // The offset may cancel the dot product on the diagonal, and nowhere else.
            Profile::Power { degree, offset } => {
                return f64::from(degree.max(1)) * (norm + offset.abs()).powi(degree as i32);
            }
            Profile::Identity => self.metric.is_distance() && geometry == Geometry::Expanded,
            Profile::Tanh { .. } => true,
            Profile::Decay | Profile::Matern { .. } | Profile::RadialSinc => {
                geometry == Geometry::Expanded
            }
        };
        diagonal.abs() + if cancels { 2.0 * norm.min(LARGEST_EXPANDED_NORM) } else { 0.0 }
    }

    /// The errors in `f32`, for sums of `terms` terms of scaled vectors whose [`Metric::norm`]s are
    /// at most `norms`, one for each argument.
    pub(super) fn rounding(&self, geometry: Geometry, terms: usize, norms: [f64; 2]) -> Rounding {
        let unit = f32::UNIT;
        let fixed = FIXED_ROUNDINGS as f64 * unit;
        let s = self.argument(geometry, terms, norms);
        let bounded = |largest: f64, error: f64| Rounding {
            relative: 0.0,
            absolute: error + fixed * largest,
            largest,
        };
        match self.profile {
            // The error is concave in s, so the larger of the two parts is a bound by itself.
            Profile::Identity if self.metric.is_distance() => Rounding {
                relative: s.near_error / DECAY_REACH + fixed,
                absolute: s.near_error,
                largest: s.largest,
            },
            Profile::Identity => bounded(s.largest, s.error),
            Profile::Power { degree, offset } => {
                let base = s.largest + offset.abs();
                let degree = f64::from(degree);
                let slope = degree * base.powf((degree - 1.0).max(0.0));
                bounded(base.powf(degree), slope * (s.error + 3.0 * unit * base))
            }
            Profile::Tanh { offset } => bounded(1.0, s.error + 2.0 * unit * offset.abs()),
            Profile::Decay => {
                // exp(e) − 1 ≤ e (1 + e) for e below 1.
                let error = if s.near_error < 1.0 { s.near_error } else { f64::INFINITY };
                let relative = error * (1.0 + error) + fixed;
                // The error is concave in s, and (s − r) exp(−s) is at most exp(−r − 1).
                let absolute = error / DECAY_REACH * (-DECAY_REACH - 1.0).exp();
                Rounding { relative, absolute, largest: 1.0 }
            }
            Profile::Matern { .. } | Profile::RadialSinc => bounded(1.0, s.radial_error),
        }
    }

    fn argument(&self, geometry: Geometry, terms: usize, norms: [f64; 2]) -> Argument {
        let unit = f32::UNIT;
        // The relative error of a sum of this many terms.
        let chain = (terms + INPUT_ROUNDINGS) as f64 * unit;
        let [a, b] = norms.map(f64::sqrt);
        // Rounding the inputs moves a distance by this much.
        let shift = unit * (a + b);
        // Near points have about the same length, however long the longest point is.
        let near = (a + b).min(2.0 * a.min(b) + DECAY_REACH.sqrt());
        let within = |largest: f64, error: f64| Argument {
            largest,
            error,
            near_error: error + 2.0 * unit * DECAY_REACH,
            radial_error: SLOPE_IN_SQUARE * error,
        };
        let distance = within((a + b).powi(2), chain * (a + b).powi(2));
        // The norms add up to this, and the features that both rows have take no more away.
        let both = norms[0] + norms[1];
        let additive = within(both, (2.0 * chain + SLOPE_OF_TERM * unit) * both);
        match (self.metric, geometry) {
            (Metric::Dot, _) => within(a * b, chain * a * b),
            (Metric::SquaredDistance, Geometry::Expanded) => {
                Argument { near_error: chain * near * near + 2.0 * unit * DECAY_REACH, ..distance }
            }
            (Metric::SquaredDistance, Geometry::Termwise) => Argument {
                near_error: 2.0 * DECAY_REACH.sqrt() * unit * near + chain * DECAY_REACH,
                radial_error: SLOPE_IN_DISTANCE * shift + chain,
                ..distance
            },
            (Metric::SincProduct, _) => {
                let moved = SLOPE_IN_DISTANCE * shift * (terms as f64).sqrt();
                within(1.0, moved + SINC_ROUNDINGS * chain)
            }
            (Metric::Minimum, _) => within(norms[0].min(norms[1]), chain * norms[0].min(norms[1])),
            (Metric::Manhattan | Metric::ChiSquared, Geometry::Expanded) => additive,
            (Metric::Manhattan | Metric::ChiSquared, Geometry::Termwise) => Argument {
                near_error: SLOPE_OF_TERM * unit * both + 2.0 * chain * DECAY_REACH,
                ..additive
            },
        }
    }
}
