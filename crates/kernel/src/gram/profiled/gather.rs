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

    /// Replaces each offset, of a whole number of cache lines, by its value in the polynomial whose
    /// terms start at its place.
    fn evaluate<S: Simd>(simd: S, terms: &[Self], places: &[u32], offsets: &mut [Self]);
}

/// The `N` terms from a place, with one comparison.
#[inline(always)]
fn at<F, const N: usize>(terms: &[F], place: u32) -> &[F] {
    assert!(terms.len() >= N && place as usize <= terms.len() - N);
    &terms[place as usize..][..N]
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
    fn evaluate<S: Simd>(simd: S, terms: &[f32], places: &[u32], offsets: &mut [f32]) {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = simd.level().as_avx2() {
            return cubics(avx2, terms, places, offsets);
        }
        for (places, offsets) in
            places.as_chunks::<4>().0.iter().zip(offsets.as_chunks_mut::<4>().0)
        {
            let mut all = [0.0; 16];
            for lane in 0..4 {
                all[4 * lane..][..4].copy_from_slice(at::<_, 4>(terms, places[lane]));
            }
            let ([a, b, c, d], t) =
                (simd.load_four_interleaved_f32x4(&all), f32x4::from_slice(simd, offsets));
            a.mul_add(t, b).mul_add(t, c).mul_add(t, d).store_slice(offsets);
        }
    }
}

// The portable shuffles of eight lanes cross the halves of a vector, which is slow.
#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    fn cubics(avx2: Avx2, terms: &[f32], places: &[u32], offsets: &mut [f32]) {
        for (places, offsets) in
            places.as_chunks::<8>().0.iter().zip(offsets.as_chunks_mut::<8>().0)
        {
            let mut rows = [_mm256_setzero_ps(); 4];
            for lane in 0..4 {
                let low = f32x4::from_slice(avx2, at::<_, 4>(terms, places[lane]));
                let high = f32x4::from_slice(avx2, at::<_, 4>(terms, places[lane + 4]));
                rows[lane] = _mm256_set_m128(high.into(), low.into());
            }
            let ([a, b, c, d], t) = (rows, f32x8::from_slice(avx2, offsets).into());
            let (ab, cd) = (_mm256_unpacklo_ps(a, b), _mm256_unpacklo_ps(c, d));
            let sum = _mm256_shuffle_ps::<0x44>(ab, cd);
            let sum = _mm256_fmadd_ps(sum, t, _mm256_shuffle_ps::<0xee>(ab, cd));
            let (ab, cd) = (_mm256_unpackhi_ps(a, b), _mm256_unpackhi_ps(c, d));
            let sum = _mm256_fmadd_ps(sum, t, _mm256_shuffle_ps::<0x44>(ab, cd));
            let sum = _mm256_fmadd_ps(sum, t, _mm256_shuffle_ps::<0xee>(ab, cd));
            let sum: f32x8<Avx2> = sum.simd_into(avx2);
            sum.store_slice(offsets);
        }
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
    fn evaluate<S: Simd>(simd: S, terms: &[f64], places: &[u32], offsets: &mut [f64]) {
        for (places, offsets) in
            places.as_chunks::<4>().0.iter().zip(offsets.as_chunks_mut::<4>().0)
        {
            let t = f64x4::from_slice(simd, offsets);
            let (square, mut rows) = (t * t, [t; 4]);
            let fourths: [f64; 4] = (square * square).into();
            // Each lane first folds its eight terms into four.
            for lane in 0..4 {
                let (high, low) = at::<_, 8>(terms, places[lane]).split_at(4);
                rows[lane] = f64x4::from_slice(simd, high)
                    .mul_add(fourths[lane], f64x4::from_slice(simd, low));
            }
            let ((ab, cd), (ef, gh)) = (rows[0].interleave(rows[2]), rows[1].interleave(rows[3]));
            let ((a, b), (c, d)) = (ab.interleave(ef), cd.interleave(gh));
            a.mul_add(t, b).mul_add(square, c.mul_add(t, d)).store_slice(offsets);
        }
    }
}
