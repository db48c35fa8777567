//! The product of one matrix with the transpose of another.

use crate::simd::{self, *};

/// The length of the pieces of a dot product, which keeps a few rows in the first-level cache.
const DEPTH: usize = 512;
/// The rows of the right matrix that stay in the second-level cache.
const BAND: usize = 48;

/// Rows of equal length at a fixed distance in a slice.
#[derive(Clone, Copy, Debug)]
pub struct Strided<'a, F> {
    values: &'a [F],
    stride: usize,
    length: usize,
}

impl<'a, F> Strided<'a, F> {
    /// Rows that follow each other directly. `length` must not be zero.
    pub fn new(values: &'a [F], length: usize) -> Self {
        Self::every(values, length, length)
    }

    /// The first `length` values of every `stride`.
    pub fn every(values: &'a [F], stride: usize, length: usize) -> Self {
        Self { values, stride, length }
    }

    fn count(&self) -> usize {
        (self.values.len() + self.stride - self.length) / self.stride
    }

    #[inline(always)]
    fn pieces<const N: usize>(&self, row: usize, start: usize) -> [&'a [F]; N] {
        let depth = DEPTH.min(self.length - start);
        std::array::from_fn(|k| &self.values[(row + k) * self.stride + start..][..depth])
    }
}

/// Adds the dot product of each left row with each right row to `out`, which has one row per left
/// row. It uses one thread, and each result depends on its two rows alone.
pub fn add_dots<F: Float>(left: Strided<F>, right: Strided<F>, out: &mut [F]) {
    assert_eq!((left.length, out.len()), (right.length, left.count() * right.count()));
    dispatch!(simd::level(), simd => sweep(simd, left, right, out));
}

#[inline(always)]
fn sweep<F: Float, S: Simd>(simd: S, left: Strided<F>, right: Strided<F>, out: &mut [F]) {
    let (rows, columns) = (left.count(), right.count());
    for start in (0..left.length).step_by(DEPTH) {
        for first in (0..columns).step_by(BAND) {
            let band = first..columns.min(first + BAND);
            for row in (0..rows - rows % 4).step_by(4) {
                let out = &mut out[row * columns..];
                strip::<F, S, 4>(simd, left.pieces(row, start), right, start, band.clone(), out);
            }
            for row in rows - rows % 4..rows {
                let out = &mut out[row * columns..];
                strip::<F, S, 1>(simd, left.pieces(row, start), right, start, band.clone(), out);
            }
        }
    }
}

#[inline(always)]
fn strip<F: Float, S: Simd, const R: usize>(
    simd: S,
    left: [&[F]; R],
    right: Strided<F>,
    start: usize,
    band: std::ops::Range<usize>,
    out: &mut [F],
) {
    let (stride, whole) = (right.count(), band.end - band.len() % 3);
    for column in (band.start..whole).step_by(3) {
        tile::<F, S, R, 3>(simd, left, right.pieces(column, start), &mut out[column..], stride);
    }
    for column in whole..band.end {
        tile::<F, S, R, 1>(simd, left, right.pieces(column, start), &mut out[column..], stride);
    }
}

#[inline(always)]
fn tile<F: Float, S: Simd, const R: usize, const C: usize>(
    simd: S,
    left: [&[F]; R],
    right: [&[F]; C],
    out: &mut [F],
    stride: usize,
) {
    let (lanes, depth) = (Vector::<F, S>::LEN, left[0].len());
    // Equal lengths, known to the compiler, keep bounds checks out of the loop.
    let (left, right) = (left.map(|row| &row[..depth]), right.map(|row| &row[..depth]));
    let zero = splat::<F, S>(simd, 0.0);
    let mut sums = [[zero; C]; R];
    for step in 0..depth / lanes {
        let (span, mut columns) = (step * lanes..(step + 1) * lanes, [zero; C]);
        for c in 0..C {
            columns[c] = load(simd, &right[c][span.clone()]);
        }
        for r in 0..R {
            let row = load(simd, &left[r][span.clone()]);
            for c in 0..C {
                sums[r][c] = row.mul_add(columns[c], sums[r][c]);
            }
        }
    }
    for r in 0..R {
        for c in 0..C {
            let cell = &mut out[r * stride + c];
            *cell = F::of(cell.get() + sums[r][c].reduce_sum().get());
        }
    }
    for at in depth - depth % lanes..depth {
        for r in 0..R {
            for c in 0..C {
                let cell = &mut out[r * stride + c];
                *cell = F::of(cell.get() + left[r][at].get() * right[c][at].get());
            }
        }
    }
}
