//! Summing rows of kernel values, weighted by coefficients, into `f64`.

use rayon::prelude::*;

use super::interface::{GROUP, Gram, Panel, Targets, is_worth_threads, padded};
use crate::simd::{
    Aligned, Float, Level, Simd, SimdBase, SimdFloat, Vector, dispatch, level, load, splat,
};

/// A type that kernel values can be computed in.
pub trait Precision: Float {
    /// Packs targets. In `f32` the `Gram` must have offered [`Gram::single_rounding`].
    fn pack<'a>(gram: &'a dyn Gram, targets: Targets<'_>) -> Box<dyn Panel<Self> + 'a>;

    /// Adds coefficient × row to the sums, for at most [`GROUP`] rows of [`padded`](super::padded) length.
    fn add_group(rows: &[&[Self]], coefficients: &[f64], sums: &mut Sums<'_>) {
        add_group(level(), rows, coefficients, sums);
    }
}

impl Precision for f64 {
    fn pack<'a>(gram: &'a dyn Gram, targets: Targets<'_>) -> Box<dyn Panel<f64> + 'a> {
        gram.pack(targets)
    }
}

impl Precision for f32 {
    fn pack<'a>(gram: &'a dyn Gram, targets: Targets<'_>) -> Box<dyn Panel<f32> + 'a> {
        gram.pack_single(targets).expect("f32 is used only where it is offered").0
    }
}

/// Where a product goes, with one entry per target.
pub struct Sums<'a> {
    /// Gains Σ coefficient × K.
    pub values: &'a mut [f64],
    /// Gains Σ |coefficient| × K, which [`Rounding::relative`](super::Rounding) scales into a bound.
    pub absolute: Option<&'a mut [f64]>,
}

impl<'a> Sums<'a> {
    /// Sums with no need of a bound.
    pub fn plain(values: &'a mut [f64]) -> Self {
        Self { values, absolute: None }
    }

    /// Parts of `width` targets each.
    pub fn split(&mut self, width: usize) -> Vec<Sums<'_>> {
        let mut absolute = self.absolute.as_mut().map(|absolute| absolute.chunks_mut(width));
        let part = |values| Sums { values, absolute: absolute.as_mut().and_then(Iterator::next) };
        self.values.chunks_mut(width).map(part).collect()
    }
}

/// Adds coefficient × row to the sums, for stored rows of [`padded`](super::padded) length. The
/// result equals that of [`Packed::add_product`](super::Packed::add_product) bit for bit.
pub fn add_rows<F: Precision>(rows: &[&[F]], coefficients: &[f64], sums: &mut Sums<'_>) {
    const WIDEST: usize = 2048;
    let len = sums.values.len();
    let is_shared = is_worth_threads((rows.len() * len) as f64 / 3.0);
    let threads = if is_shared { rayon::current_num_threads() } else { 1 };
    let parts = len.div_ceil(WIDEST).max(1).next_multiple_of(threads);
    let width = len.div_ceil(parts).max(1).next_multiple_of(4 * F::LINE);
    let add = |(part, mut sums): (usize, Sums<'_>)| {
        let stride = padded::<F>(sums.values.len());
        let mut partial = Aligned::zeroed(2 * stride);
        for (group, coefficients) in rows.chunks(GROUP).zip(coefficients.chunks(GROUP)) {
            let rows = |row: usize| &group[row][part * width..][..stride];
            dispatch!(level(), simd => stream(simd, &rows, coefficients, &mut partial, &mut sums));
        }
    };
    match is_shared {
        true => sums.split(width).into_par_iter().enumerate().for_each(add),
        false => sums.split(width).into_iter().enumerate().for_each(add),
    }
}

/// Like [`add_group`], but reads a few rows at a time from end to end, which main memory serves
/// faster. `partial` has room for two rows, and holds zeros before and after.
#[inline(always)]
fn stream<'r, F: Float, S: Simd>(
    simd: S,
    row: &impl Fn(usize) -> &'r [F],
    coefficients: &[f64],
    partial: &mut [F],
    sums: &mut Sums<'_>,
) {
    const ABREAST: usize = 6;
    let (lanes, stride) = (Vector::<F, S>::LEN, partial.len() / 2);
    let (signed, unsigned) = partial.split_at_mut(stride);
    let unsigned = &mut unsigned[..stride];
    for first in (0..coefficients.len()).step_by(ABREAST) {
        let (mut rows, mut factors) = ([row(first); ABREAST], [splat::<F, S>(simd, 0.0); ABREAST]);
        let mut sizes = factors;
        for k in 0..ABREAST {
            let factor = coefficients.get(first + k).copied().unwrap_or(0.0);
            rows[k] = &row((first + k).min(coefficients.len() - 1))[..stride];
            (factors[k], sizes[k]) =
                (splat::<F, S>(simd, factor), splat::<F, S>(simd, factor.abs()));
        }
        let mut lane = 0;
        while lane + lanes <= stride {
            let (mut sum, mut size) = (load(simd, &signed[lane..]), load(simd, &unsigned[lane..]));
            for k in 0..ABREAST {
                let values = load(simd, &rows[k][lane..]);
                (sum, size) = (factors[k].mul_add(values, sum), sizes[k].mul_add(values, size));
            }
            sum.store_slice(&mut signed[lane..lane + lanes]);
            size.store_slice(&mut unsigned[lane..lane + lanes]);
            lane += lanes;
        }
    }
    sums.values.iter_mut().zip(&*signed).for_each(|(sum, part)| *sum += part.get());
    if let Some(absolute) = &mut sums.absolute {
        absolute.iter_mut().zip(&*unsigned).for_each(|(sum, part)| *sum += part.get());
    }
    partial.fill(F::default());
}

/// Adds runs of coefficient × `values[row]` to sums, each rounded like one lane of
/// [`Precision::add_group`]. A run is the index of its sum, and where its terms end.
pub fn add_runs(
    values: &[f64],
    runs: &[(u32, u32)],
    rows: &[u16],
    coefficients: &[f64],
    sums: &mut [f64],
) {
    dispatch!(level(), simd => add_runs_with(simd, values, runs, rows, coefficients, sums));
}

#[inline(always)]
fn add_runs_with<S: Simd>(
    simd: S,
    values: &[f64],
    runs: &[(u32, u32)],
    rows: &[u16],
    coefficients: &[f64],
    sums: &mut [f64],
) {
    let mut start = 0;
    for &(index, end) in runs {
        // Vectors, because whether a product and a sum are fused depends on the instruction set.
        let terms = start..end as usize;
        let mut sum = splat::<f64, S>(simd, 0.0);
        for (&row, &coefficient) in rows[terms.clone()].iter().zip(&coefficients[terms]) {
            let value = splat::<f64, S>(simd, values[usize::from(row)]);
            sum = splat::<f64, S>(simd, coefficient).mul_add(value, sum);
        }
        sums[index as usize] += sum.as_slice()[0];
        start = end as usize;
    }
}

pub(super) fn add_group<F: Float>(
    level: Level,
    rows: &[&[F]],
    coefficients: &[f64],
    sums: &mut Sums<'_>,
) {
    let mut factors = [F::default(); GROUP];
    factors.iter_mut().zip(coefficients).for_each(|(factor, &value)| *factor = F::of(value));
    match &mut sums.absolute {
        Some(absolute) => {
            dispatch!(level, simd => sweep::<F, _, true>(simd, rows, &factors, sums.values, absolute))
        }
        None => {
            dispatch!(level, simd => sweep::<F, _, false>(simd, rows, &factors, sums.values, &mut []))
        }
    }
}

#[inline(always)]
fn sweep<F: Float, S: Simd, const ABSOLUTE: bool>(
    simd: S,
    rows: &[&[F]],
    factors: &[F],
    values: &mut [f64],
    absolute: &mut [f64],
) {
    let lanes = Vector::<F, S>::LEN;
    let mut lane = 0;
    while lane + 4 * lanes <= values.len() {
        strip::<F, S, 4, ABSOLUTE>(simd, rows, factors, lane, 4 * lanes, values, absolute);
        lane += 4 * lanes;
    }
    while lane < values.len() {
        strip::<F, S, 1, ABSOLUTE>(
            simd,
            rows,
            factors,
            lane,
            lanes.min(values.len() - lane),
            values,
            absolute,
        );
        lane += lanes;
    }
}

#[inline(always)]
fn strip<F: Float, S: Simd, const V: usize, const ABSOLUTE: bool>(
    simd: S,
    rows: &[&[F]],
    factors: &[F],
    lane: usize,
    count: usize,
    values: &mut [f64],
    absolute: &mut [f64],
) {
    let lanes = Vector::<F, S>::LEN;
    let (mut signed, mut unsigned) = ([splat::<F, S>(simd, 0.0); V], [splat::<F, S>(simd, 0.0); V]);
    for (row, &factor) in rows.iter().zip(factors) {
        let line = &row[lane..lane + V * lanes];
        let factor = Vector::<F, S>::splat(simd, factor);
        for v in 0..V {
            let kernel = load(simd, &line[v * lanes..]);
            signed[v] = factor.mul_add(kernel, signed[v]);
            if ABSOLUTE {
                unsigned[v] = factor.abs().mul_add(kernel, unsigned[v]);
            }
        }
    }
    widen_into::<F, S, V>(signed, &mut values[lane..lane + count]);
    if ABSOLUTE {
        widen_into::<F, S, V>(unsigned, &mut absolute[lane..lane + count]);
    }
}

#[inline(always)]
fn widen_into<F: Float, S: Simd, const V: usize>(vectors: [Vector<F, S>; V], sums: &mut [f64]) {
    for (sums, vector) in sums.chunks_mut(Vector::<F, S>::LEN).zip(vectors) {
        sums.iter_mut().zip(vector.as_slice()).for_each(|(sum, value)| *sum += value.get());
    }
}
