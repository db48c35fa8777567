//! Evaluating another polynomial in each lane.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;

#[cfg(target_arch = "x86_64")]
use fearless_simd::{Avx2, SimdInto, f32x8};
use fearless_simd::{f32x4, f64x4};

use crate::simd::{Float, Simd, SimdBase, SimdFloat};

/// A doubling has two to the power of this many pieces.
pub(super) const PIECE_BITS: u32 = 5;

/// A precision whose polynomials have `N` terms.
pub(super) trait Gather<const N: usize>: Float {
    /// The number of this argument's polynomial, and how far into its piece it lies.
    fn locate(self) -> (u32, Self);

    /// For half a cache line of `offsets`.
    fn evaluate<'a, S: Simd>(
        simd: S,
        terms: impl Fn(usize) -> &'a [Self],
        offsets: &[Self],
        out: &mut [Self],
    );
}

impl Gather<4> for f32 {
    #[inline(always)]
    fn locate(self) -> (u32, f32) {
        const SHIFT: u32 = f32::FRACTION_BITS - PIECE_BITS;
        let leading = (self.abs() + 1.0).to_bits() >> SHIFT;
        let piece = leading.wrapping_sub(1f32.to_bits() >> SHIFT);
        (piece << 1 | self.to_bits() >> 31, self.abs() - (f32::from_bits(leading << SHIFT) - 1.0))
    }

    #[inline(always)]
    fn evaluate<'a, S: Simd>(
        simd: S,
        terms: impl Fn(usize) -> &'a [f32],
        offsets: &[f32],
        out: &mut [f32],
    ) {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = simd.level().as_avx2() {
            let terms =
                [terms(0), terms(1), terms(2), terms(3), terms(4), terms(5), terms(6), terms(7)];
            return eight_cubics(avx2, terms, f32x8::from_slice(avx2, offsets)).store_slice(out);
        }
        for first in [0, 4] {
            let mut all = [0.0; 16];
            for lane in 0..4 {
                all[4 * lane..][..4].copy_from_slice(terms(first + lane));
            }
            let [a, b, c, d] = simd.load_four_interleaved_f32x4(&all);
            let t = f32x4::from_slice(simd, &offsets[first..][..4]);
            a.mul_add(t, b).mul_add(t, c).mul_add(t, d).store_slice(&mut out[first..][..4]);
        }
    }
}

// The portable shuffles cross the halves of a vector, and take three times as long.
#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn eight_cubics(avx2: Avx2, terms: [&[f32]; 8], t: f32x8<Avx2>) -> f32x8<Avx2> {
        let row = |lane: usize| f32x4::from_slice(avx2, terms[lane]).into();
        let pair = |lane: usize| _mm256_set_m128(row(lane + 4), row(lane));
        let [a, b, c, d] = [pair(0), pair(1), pair(2), pair(3)];
        let (high, low) = (
            [_mm256_unpacklo_ps(a, b), _mm256_unpacklo_ps(c, d)],
            [_mm256_unpackhi_ps(a, b), _mm256_unpackhi_ps(c, d)],
        );
        let first = |[a, b]: [__m256; 2]| _mm256_shuffle_ps::<0x44>(a, b);
        let second = |[a, b]: [__m256; 2]| _mm256_shuffle_ps::<0xee>(a, b);
        let step = |sum, term| _mm256_fmadd_ps(sum, t.into(), term);
        step(step(step(first(high), second(high)), first(low)), second(low)).simd_into(avx2)
    }
);

impl Gather<8> for f64 {
    #[inline(always)]
    fn locate(self) -> (u32, f64) {
        const SHIFT: u32 = f64::FRACTION_BITS - PIECE_BITS;
        let leading = (self.abs() + 1.0).to_bits() >> SHIFT;
        let piece = leading.wrapping_sub(1f64.to_bits() >> SHIFT);
        let offset = self.abs() - (f64::from_bits(leading << SHIFT) - 1.0);
        ((piece << 1 | self.to_bits() >> 63) as u32, offset)
    }

    #[inline(always)]
    fn evaluate<'a, S: Simd>(
        simd: S,
        terms: impl Fn(usize) -> &'a [f64],
        offsets: &[f64],
        out: &mut [f64],
    ) {
        let t = f64x4::from_slice(simd, offsets);
        let (square, mut rows) = (t * t, [[0.0; 4]; 4]);
        let fourths: [f64; 4] = (square * square).into();
        // Each lane first folds its eight terms into four.
        for lane in 0..4 {
            let (high, low) = terms(lane).split_at(4);
            let high = f64x4::from_slice(simd, high);
            rows[lane] = high.mul_add(fourths[lane], f64x4::from_slice(simd, low)).into();
        }
        let mut columns = [t; 4];
        for k in 0..4 {
            columns[k] = f64x4::from_slice(simd, &[rows[0][k], rows[1][k], rows[2][k], rows[3][k]]);
        }
        let [a, b, c, d] = columns;
        a.mul_add(t, b).mul_add(square, c.mul_add(t, d)).store_slice(out);
    }
}
