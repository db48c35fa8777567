//! The scalar function that follows a distance or a dot product.

use std::f64::consts::{LOG2_E, PI};

use super::{GROUP, Rounding};
use crate::Row;
use crate::simd::{
    Float, Level, Simd, SimdBase, SimdFloat, Vector, dispatch, each, exp2_each, sinc, splat, tanh,
    transform_fours,
};

/// A function of s, the scaled dot product or squared distance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Profile {
    Identity,
    Power {
        degree: u32,
        offset: f64,
    },
    Tanh {
        offset: f64,
    },
    Gaussian,
    /// exp(−√s) times a polynomial in √s of degree `order`.
    Matern {
        order: u32,
    },
    RadialSinc,
    /// Not a function of s: the whole value is built feature by feature.
    SincProduct,
}

/// How two vectors become s.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Geometry {
    Dot,
    /// ‖a‖² + ‖b‖² − 2⟨a, b⟩: one operation per feature, but it cancels between near points.
    Expanded,
    /// Σ (a_k − b_k)².
    Differences,
    SincProduct,
}

/// A profile, with the factor that turns a dot product or squared distance into its s.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    pub(super) profile: Profile,
    pub(super) scale: f64,
}

/// Matérn values have underflowed long before this distance, and their polynomial is still finite.
const FAR: f64 = 1e4;

fn matern_terms(order: u32) -> (f64, f64) {
    (f64::from(order >= 1), f64::from(order >= 2) / 3.0)
}

fn plain_sinc(x: f64) -> f64 {
    match x.abs() {
        0.0 => 1.0,
        f64::INFINITY => 0.0,
        x => (PI * (x % 2.0)).sin() / (PI * x),
    }
}

impl Shape {
    pub fn new(profile: Profile, scale: f64) -> Self {
        Self { profile, scale }
    }

    /// The plain formula.
    pub fn eval(&self, a: Row<'_>, b: Row<'_>) -> f64 {
        let (dot, distance) = (|| self.scale * a.dot(b), || self.scale * a.squared_distance(b));
        match self.profile {
            Profile::Identity => dot(),
            Profile::Power { degree, offset } => (dot() + offset).powi(degree as i32),
            Profile::Tanh { offset } => (dot() + offset).tanh(),
            Profile::Gaussian | Profile::Matern { .. } => self.log_eval(a, b).exp(),
            Profile::RadialSinc => plain_sinc(distance().sqrt()),
            Profile::SincProduct => {
                let rate = self.scale.sqrt();
                a.fold_pairs(b, 1.0, |product, a, b| product * plain_sinc(rate * (a - b)))
            }
        }
    }

    pub fn log_eval(&self, a: Row<'_>, b: Row<'_>) -> f64 {
        match self.profile {
            Profile::Gaussian => -self.scale * a.squared_distance(b),
            Profile::Matern { order } => {
                let r = (self.scale * a.squared_distance(b)).min(f64::MAX).sqrt();
                let (linear, square) = matern_terms(order);
                (r * (linear + square * r)).ln_1p() - r
            }
            _ => self.eval(a, b).ln(),
        }
    }
}

impl Profile {
    pub(super) fn takes_dot(self) -> bool {
        matches!(self, Self::Identity | Self::Power { .. } | Self::Tanh { .. })
    }

    /// Whether the slope in s is unbounded at zero, so that cancellation there ruins the value.
    pub(super) fn is_rough(self) -> bool {
        self == Self::Matern { order: 0 }
    }

    /// Turns a tile of dot products or squared distances into kernel values.
    pub(super) fn apply<F: Float>(self, level: Level, scale: f64, tile: &mut [F]) {
        dispatch!(level, simd => self.apply_with(simd, scale, tile));
    }

    #[inline(always)]
    fn apply_with<F: Float, S: Simd>(self, simd: S, scale: f64, tile: &mut [F]) {
        let (zero, one) = (splat::<F, S>(simd, 0.0), splat::<F, S>(simd, 1.0));
        let factor = F::of(scale);
        // Closures are functions of their own, so they too must be inlined to get the instructions.
        macro_rules! each {
            ($vectors:expr, |$v:tt, $s:tt| $value:expr) => {
                each(
                    $vectors,
                    #[inline(always)]
                    |$v, $s: Vector<F, S>| $value,
                )
            };
        }
        macro_rules! transform {
            (|$four:ident| $values:expr) => {
                transform_fours(
                    simd,
                    tile,
                    #[inline(always)]
                    |$four| $values,
                )
            };
        }
        match self {
            Self::Identity | Self::SincProduct => {}
            Self::Power { degree: 0, .. } => tile.fill(F::of(1.0)),
            Self::Power { degree, offset } => transform!(|four| {
                let bases = each!(four, |_, s| s.mul_add(factor, F::of(offset)));
                let mut powers = bases;
                for bit in (0..degree.ilog2()).rev() {
                    powers = each!(powers, |_, power| power * power);
                    if degree >> bit & 1 == 1 {
                        powers = each!(powers, |v, power| power * bases[v]);
                    }
                }
                powers
            }),
            Self::Tanh { offset } => {
                transform!(|four| each!(four, |_, s| tanh::<F, S>(
                    simd,
                    s.mul_add(factor, F::of(offset))
                )));
            }
            Self::Gaussian => {
                let rate = F::of((-scale * LOG2_E).max(f64::MIN));
                transform!(|four| exp2_each::<F, S, 4>(
                    simd,
                    each!(four, |_, s| s.max(zero) * rate)
                ));
            }
            Self::Matern { order } => {
                let (linear, square) = matern_terms(order);
                transform!(|four| {
                    let r = each!(four, |_, s| (s.max(zero) * factor).sqrt().min(F::of(FAR)));
                    let decays = exp2_each::<F, S, 4>(simd, each!(r, |_, r| r * F::of(-LOG2_E)));
                    each!(r, |v, r| r.mul_add(F::of(square), F::of(linear)).mul_add(r, one)
                        * decays[v])
                });
            }
            Self::RadialSinc => {
                transform!(|four| each!(four, |_, s| sinc::<F, S>(
                    simd,
                    (s.max(zero) * factor).sqrt()
                )));
            }
        }
    }

    /// The errors in `f32`, for sums of `terms` products of scaled vectors whose squared norms are
    /// at most `norms`, one for each argument.
    pub(super) fn rounding(self, geometry: Geometry, terms: usize, norms: [f64; 2]) -> Rounding {
        let unit = f32::UNIT;
        let [a, b] = norms.map(f64::sqrt);
        let chain = (terms + 4) as f64 * unit;
        // The profile's own roundings, those of the coefficient, and those of a group's sum.
        let fixed = (GROUP + 10) as f64 * unit;
        // Rounding the inputs moves a distance by `shift`.
        let shift = unit * (a + b);
        let in_s = match geometry {
            Geometry::Dot => chain * a * b,
            _ => chain * (a + b).powi(2),
        };
        let bounded = |largest: f64, error: f64| Rounding {
            relative: 0.0,
            absolute: error + fixed * largest,
            largest,
        };
        match (self, geometry) {
            (Self::Identity, _) => bounded(a * b, in_s),
            (Self::Power { degree, offset }, _) => {
                let (base, degree) = (a * b + offset.abs(), f64::from(degree));
                let slope = degree * base.powf((degree - 1.0).max(0.0));
                bounded(base.powf(degree), slope * (in_s + 3.0 * unit * base))
            }
            (Self::Tanh { offset }, _) => bounded(1.0, in_s + 2.0 * unit * offset.abs()),
            (Self::Gaussian, _) => {
                // The relative bound holds up to this s. Past it the values themselves are tiny.
                let reach: f64 = 12.0;
                let in_s = match geometry {
                    Geometry::Differences => 2.0 * reach.sqrt() * shift + chain * reach,
                    _ => in_s + 2.0 * unit * reach,
                };
                let relative = if in_s < 1.0 { in_s * (1.0 + in_s) + fixed } else { f64::INFINITY };
                Rounding { relative, absolute: relative * (-reach).exp(), largest: 1.0 }
            }
            // In the distance r, every slope below is at most 1.4, and r × slope at most 1.3.
            (Self::SincProduct, _) => {
                bounded(1.0, 1.4 * shift * (terms as f64).sqrt() + 8.0 * chain)
            }
            (_, Geometry::Differences) => bounded(1.0, 1.4 * shift + chain),
            // In s it is at most π²/6.
            _ => bounded(1.0, 1.7 * in_s),
        }
    }
}
