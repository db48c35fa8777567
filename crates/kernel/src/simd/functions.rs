//! Elementary functions on vectors.

use std::f64::consts::{LOG2_E, PI};

use fearless_simd::prelude::*;

use super::{Float, Vector};

/// `value` in every lane.
#[inline(always)]
pub fn splat<F: Float, S: Simd>(simd: S, value: f64) -> Vector<F, S> {
    Vector::<F, S>::splat(simd, F::of(value))
}

/// The vector at the start of `values`.
#[inline(always)]
pub fn load<F: Float, S: Simd>(simd: S, values: &[F]) -> Vector<F, S> {
    Vector::<F, S>::from_slice(simd, &values[..Vector::<F, S>::LEN])
}

/// Like [`transform`], with the vectors four at a time, so that the steps of a long function can
/// interleave and hide each other's latency.
#[inline(always)]
pub fn transform_fours<F: Float, S: Simd>(
    simd: S,
    values: &mut [F],
    image: impl Fn([Vector<F, S>; 4]) -> [Vector<F, S>; 4],
) {
    let (lanes, zero) = (Vector::<F, S>::LEN, splat::<F, S>(simd, 0.0));
    let mut fours = values.chunks_exact_mut(4 * lanes);
    for four in &mut fours {
        let mut vectors = [zero; 4];
        for v in 0..4 {
            vectors[v] = load(simd, &four[v * lanes..]);
        }
        vectors = image(vectors);
        for v in 0..4 {
            vectors[v].store_slice(&mut four[v * lanes..][..lanes]);
        }
    }
    for rest in fours.into_remainder().chunks_exact_mut(lanes) {
        image([load(simd, rest), zero, zero, zero])[0].store_slice(rest);
    }
}

/// Replaces each value, of a whole number of vectors, by its image.
#[inline(always)]
pub fn transform<F: Float, S: Simd>(
    simd: S,
    values: &mut [F],
    image: impl Fn(Vector<F, S>) -> Vector<F, S>,
) {
    for part in values.chunks_exact_mut(Vector::<F, S>::LEN) {
        image(load(simd, part)).store_slice(part);
    }
}

/// Horner's rule, highest power first.
#[inline(always)]
pub fn polynomial<F: Float, S: Simd>(simd: S, coefficients: &[F], x: Vector<F, S>) -> Vector<F, S> {
    let mut sum = Vector::<F, S>::splat(simd, coefficients[0]);
    for &coefficient in &coefficients[1..] {
        sum = sum.mul_add(x, coefficient);
    }
    sum
}

/// Adding this leaves the nearest integer in the low bits of the significand.
#[inline(always)]
fn integer_shift<F: Float>() -> f64 {
    (3_u64 << (F::FRACTION_BITS - 1)) as f64
}

/// 2^x, to five roundings, for any x whose power does not overflow. Below
/// [`Float::LOWEST_EXPONENT`] it is zero in `f64`, and stays at that power in `f32`.
#[inline(always)]
pub fn exp2<F: Float, S: Simd>(simd: S, x: Vector<F, S>) -> Vector<F, S> {
    exp2_each::<F, S, 1>(simd, [x])[0]
}

/// [`exp2`] of several vectors in step.
#[inline(always)]
pub fn exp2_each<F: Float, S: Simd, const N: usize>(
    simd: S,
    x: [Vector<F, S>; N],
) -> [Vector<F, S>; N] {
    let lowest = splat::<F, S>(simd, F::LOWEST_EXPONENT);
    let shift = splat::<F, S>(simd, integer_shift::<F>());
    let (mut shifted, mut rest, mut powers) = (x, x, x);
    for v in 0..N {
        shifted[v] = x[v].max(lowest) + shift;
        rest[v] = x[v].max(lowest) - (shifted[v] - shift);
    }
    for v in 0..N {
        let t = rest[v];
        if F::BITS == 32 {
            powers[v] = polynomial(simd, F::EXP2, t);
            continue;
        }
        let c = F::EXP2;
        // Estrin's scheme: the processor would wait on each step of Horner's rule.
        let (square, high) = (t * t, t.mul_add(c[0], c[1]).mul_add(t, c[2]));
        let middle = t.mul_add(c[3], c[4]).mul_add(square, t.mul_add(c[5], c[6]));
        let low = t.mul_add(c[7], c[8]).mul_add(square, t.mul_add(c[9], c[10]));
        let fourth = square * square;
        powers[v] = high.mul_add(fourth, middle).mul_add(fourth, low).mul_add(t, c[11]);
    }
    for v in 0..N {
        let bits = powers[v].to_bits() + (shifted[v].to_bits() << F::FRACTION_BITS);
        powers[v] = Vector::<F, S>::from_bits(bits);
        if F::BITS == 64 {
            powers[v] = x[v].simd_lt(lowest).select(splat::<F, S>(simd, 0.0), powers[v]);
        }
    }
    powers
}

/// sin(πx) / πx.
#[inline(always)]
pub fn sinc<F: Float, S: Simd>(simd: S, x: Vector<F, S>) -> Vector<F, S> {
    let shift = splat::<F, S>(simd, integer_shift::<F>());
    // The upper bound is an integer, so beyond it the value is zero. The lower one avoids 0 / 0.
    let x = x.abs().min(F::of(integer_shift::<F>() / 3.0)).max(F::of(F::UNIT));
    let shifted = x + shift;
    let rest = x - (shifted - shift);
    let value = polynomial(simd, F::SINC, rest * rest) * (rest / x);
    Vector::<F, S>::from_bits(value.to_bits() ^ (shifted.to_bits() << (F::BITS as u32 - 1)))
}

/// Replaces each x, of a multiple of four vectors, by cos πx, and writes sin πx beside it. Both
/// are good to a few roundings of 1.
#[inline(always)]
pub fn cos_sin_pi<S: Simd>(simd: S, values: &mut [f64], sines: &mut [f64]) {
    /// cos πx on [−1/2, 1/2] in powers of x², from a Chebyshev fit of (cos πx − 1) / x².
    const COS: [f64; f64::SINC.len()] = [
        4.166399462726949e-06,
        -0.00010458286368326585,
        0.001929562652479866,
        -0.02580689002587539,
        0.2353306302721577,
        -1.3352627688518803,
        4.058712126416736,
        -4.934802200544679,
        1.0,
    ];
    let (lanes, zero) = (Vector::<f64, S>::LEN, splat::<f64, S>(simd, 0.0));
    let fours = values.chunks_exact_mut(4 * lanes).zip(sines.chunks_exact_mut(4 * lanes));
    for (values, sines) in fours {
        let (mut squares, mut rests, mut signs) = ([zero; 4], [zero; 4], [zero.to_bits(); 4]);
        for k in 0..4 {
            let x = load(simd, &values[k * lanes..]);
            let whole = x.round_ties_even();
            signs[k] = (whole + integer_shift::<f64>()).to_bits() << 63_u32;
            rests[k] = x - whole;
            squares[k] = rests[k] * rests[k];
        }
        // Eight chains in step hide the latency that one Horner's rule after another would show.
        let mut sinc = [splat::<f64, S>(simd, PI * f64::SINC[0]); 4];
        let mut cos = [splat::<f64, S>(simd, COS[0]); 4];
        for power in 1..COS.len() {
            for k in 0..4 {
                sinc[k] = sinc[k].mul_add(squares[k], PI * f64::SINC[power]);
                cos[k] = cos[k].mul_add(squares[k], COS[power]);
            }
        }
        for k in 0..4 {
            let (span, sine) = (k * lanes..(k + 1) * lanes, (sinc[k] * rests[k]).to_bits());
            Vector::<f64, S>::from_bits(sine ^ signs[k]).store_slice(&mut sines[span.clone()]);
            Vector::<f64, S>::from_bits(cos[k].to_bits() ^ signs[k]).store_slice(&mut values[span]);
        }
    }
}

/// tanh x, to a few roundings of 1.
#[inline(always)]
pub fn tanh<F: Float, S: Simd>(simd: S, x: Vector<F, S>) -> Vector<F, S> {
    let one = splat::<F, S>(simd, 1.0);
    let decay = exp2::<F, S>(simd, x.abs() * F::of(-2.0 * LOG2_E));
    ((one - decay) / (one + decay)).copysign(x)
}

/// The dot product in `f64`, in eight interleaved sums that the compiler turns into vectors. The
/// order is the same at every level.
#[inline]
pub fn dot<F: Float>(a: &[F], b: &[F]) -> f64 {
    let ((a_eights, a_rest), (b_eights, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a_eights.iter().zip(b_eights) {
        for lane in 0..8 {
            sums[lane] += a[lane].get() * b[lane].get();
        }
    }
    let rest = a_rest.iter().zip(b_rest).fold(0.0, |sum, (a, b)| sum + a.get() * b.get());
    let [s0, s1, s2, s3, s4, s5, s6, s7] = sums;
    (((s0 + s4) + (s2 + s6)) + ((s1 + s5) + (s3 + s7))) + rest
}
