//! The scalar function that follows a metric.

use std::f64::consts::LOG2_E;

use super::metric::plain_sinc;
use crate::simd::{
    Float, Level, Simd, SimdBase, SimdFloat, Vector, dispatch, exp2_each, sinc, splat, tanh,
    transform_fours,
};

/// A function of s, the scaled metric.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "the variants explain their fields")]
pub enum Profile {
    /// s itself.
    Identity,
    /// (s + offset)^degree.
    Power { degree: u32, offset: f64 },
    /// tanh(s + offset).
    Tanh { offset: f64 },
    /// exp(−s).
    Decay,
    /// exp(−√s) times a polynomial in √s of degree `order`.
    Matern { order: u32 },
    /// sinc(√s).
    RadialSinc,
}

/// Matérn values have underflowed long before this distance, and their polynomial is still finite.
const FAR: f64 = 1e4;

/// The coefficients of r and r² in a Matérn kernel's polynomial.
fn matern_terms(order: u32) -> (f64, f64) {
    (f64::from(order >= 1), f64::from(order >= 2) / 3.0)
}

impl Profile {
    pub(super) fn at(self, s: f64) -> f64 {
        match self {
            Self::Identity => s,
            Self::Power { degree, offset } => (s + offset).powi(degree as i32),
            Self::Tanh { offset } => (s + offset).tanh(),
            Self::Decay | Self::Matern { .. } => self.log_at(s).exp(),
            Self::RadialSinc => plain_sinc(s.sqrt()),
        }
    }

    pub(super) fn log_at(self, s: f64) -> f64 {
        match self {
            Self::Decay => -s,
            Self::Matern { order } => {
                let r = s.min(f64::MAX).sqrt();
                let (linear, square) = matern_terms(order);
                (r * (linear + square * r)).ln_1p() - r
            }
            Self::Identity | Self::Power { .. } | Self::Tanh { .. } | Self::RadialSinc => {
                self.at(s).ln()
            }
        }
    }

    /// Whether the slope in s is unbounded at zero, so that cancellation there ruins the value.
    pub(super) fn is_rough(self) -> bool {
        self == Self::Matern { order: 0 }
    }

    /// Turns a tile of the metric's values into kernel values.
    pub(super) fn apply<F: Float>(self, level: Level, scale: f64, tile: &mut [F]) {
        dispatch!(level, simd => self.apply_with(simd, scale, tile));
    }

    // Closures are functions of their own, so they too must be inlined to get the instructions.
    #[inline(always)]
    fn apply_with<F: Float, S: Simd>(self, simd: S, scale: f64, tile: &mut [F]) {
        let zero = splat::<F, S>(simd, 0.0);
        let factor = F::of(scale);
        match self {
            Self::Identity if scale == 1.0 => {}
            Self::Identity => tile.iter_mut().for_each(|s| *s *= factor),
            Self::Power { degree: 0, .. } => tile.fill(F::of(1.0)),
            Self::Power { degree, offset } => transform_fours(
                simd,
                tile,
                #[inline(always)]
                |four| power::<F, S>(four, factor, F::of(offset), degree),
            ),
            Self::Tanh { offset } => transform_fours(
                simd,
                tile,
                #[inline(always)]
                |mut four| {
                    for s in &mut four {
                        *s = tanh::<F, S>(simd, s.mul_add(factor, F::of(offset)));
                    }
                    four
                },
            ),
            Self::Decay => transform_fours(
                simd,
                tile,
                #[inline(always)]
                |mut four| {
                    for s in &mut four {
                        *s = s.max(zero) * F::of((-scale * LOG2_E).max(f64::MIN));
                    }
                    exp2_each::<F, S, 4>(simd, four)
                },
            ),
            Self::Matern { order } => transform_fours(
                simd,
                tile,
                #[inline(always)]
                |four| matern::<F, S>(simd, four, factor, order),
            ),
            Self::RadialSinc => transform_fours(
                simd,
                tile,
                #[inline(always)]
                |mut four| {
                    for s in &mut four {
                        *s = sinc::<F, S>(simd, (s.max(zero) * factor).sqrt());
                    }
                    four
                },
            ),
        }
    }
}

#[inline(always)]
fn power<F: Float, S: Simd>(
    mut bases: [Vector<F, S>; 4],
    factor: F,
    offset: F,
    degree: u32,
) -> [Vector<F, S>; 4] {
    for base in &mut bases {
        *base = base.mul_add(factor, offset);
    }
    let mut powers = bases;
    for bit in (0..degree.ilog2()).rev() {
        for v in 0..4 {
            powers[v] = powers[v] * powers[v];
        }
        if degree >> bit & 1 == 1 {
            for v in 0..4 {
                powers[v] *= bases[v];
            }
        }
    }
    powers
}

#[inline(always)]
fn matern<F: Float, S: Simd>(
    simd: S,
    squares: [Vector<F, S>; 4],
    factor: F,
    order: u32,
) -> [Vector<F, S>; 4] {
    let (linear, square) = matern_terms(order);
    let (mut exponents, mut values) = (squares, squares);
    for v in 0..4 {
        let r = (squares[v].max(splat::<F, S>(simd, 0.0)) * factor).sqrt().min(F::of(FAR));
        exponents[v] = r * F::of(-LOG2_E);
        values[v] = r.mul_add(F::of(square), F::of(linear)).mul_add(r, F::of(1.0));
    }
    let decays = exp2_each::<F, S, 4>(simd, exponents);
    for v in 0..4 {
        values[v] *= decays[v];
    }
    values
}
