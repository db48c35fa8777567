//! Rows as the numbers that the formula needs, and the loop over pairs of them.

use std::f64::consts::LOG2_E;

use rayon::prelude::*;
use rkbs_kernel::gram::padded;
use rkbs_kernel::simd::{
    Aligned, Float, Select, Simd, SimdBase, SimdFloat, Vector, dispatch, exp2_each, level, load,
    splat,
};

use crate::axis::interpolate;
use crate::kernel::{DIRECTIONS, TableKernel};

/// The rows that meet a vector of others at once, with their sums in registers.
pub(crate) const ROWS: usize = 6;

/// Before the axes, an image has its own part in the exponents of the rough and the smooth part.
const OWN: usize = 2;

/// Each row as: [`OWN`], its height on each curve, its number and height in each set of levels,
/// and its smooth coordinates. All are scaled so that sums of them are exponents of 2.
pub(crate) struct Images<F> {
    values: Vec<F>,
    width: usize,
    curves: usize,
    /// What turns each axis's scaled overlap into its share of the additive part.
    additive: Vec<F>,
    factors: [f64; 3],
}

/// Some images, one to a lane: vector after vector, each number after number.
pub(crate) struct Lanes<F>(Aligned<F>);

/// The parts of the kernel between one row and a vector of others.
pub(crate) struct Parts<F: Float, S: Simd> {
    /// exp(−d).
    pub decay: Vector<F, S>,
    /// exp(−‖a − b‖²).
    pub bump: Vector<F, S>,
    /// The whole kernel, but for the texts.
    pub value: Vector<F, S>,
}

/// The factor that a smooth coordinate has in an image.
pub(crate) fn smooth_scale() -> f64 {
    (2.0 * LOG2_E).sqrt()
}

#[inline(always)]
fn lanes<F: Float, S: Simd>(_: S) -> usize {
    Vector::<F, S>::LEN
}

impl<F: Float> Images<F> {
    /// Of `rows` rows, where `position(row, axis)` is as [`Axis::position`](crate::Axis) gives it.
    pub fn new(
        kernel: &TableKernel,
        rows: usize,
        position: impl Fn(usize, usize) -> f64 + Sync,
    ) -> Self {
        let (axes, weights) = (&kernel.axes, &kernel.weights);
        let curves = axes.partition_point(|axis| axis.is_curve());
        let width = OWN + 2 * axes.len() + DIRECTIONS;
        let heights = Vec::from_iter(weights.axes[..curves].iter().map(|it| it.heights()));
        let roots = Vec::from_iter(weights.axes.iter().map(|it| it.smooth.sqrt()));
        let mut values = vec![F::default(); rows * width];
        values.par_chunks_mut(width).with_min_len(128).enumerate().for_each(|(row, image)| {
            let (rough, smooth) = image[OWN..].split_at_mut(2 * axes.len() - curves);
            let (mut own, mut along) = (0.0, [0.0; DIRECTIONS]);
            for (at, (axis, weights)) in axes.iter().zip(&weights.axes).enumerate() {
                let position = position(row, at);
                let (slot, height) = if at < curves {
                    let soft = interpolate(&axis.softs, position);
                    smooth[at] = F::of(smooth_scale() * roots[at] * soft);
                    for (sum, factor) in along.iter_mut().zip(weights.directions.iter().flatten()) {
                        *sum += soft * factor;
                    }
                    (at, interpolate(&heights[at], position))
                } else {
                    rough[2 * at - curves] = F::of(position);
                    if position.is_nan() {
                        continue;
                    }
                    (2 * at - curves + 1, weights.rises[position as usize])
                };
                rough[slot] = F::of(2.0 * LOG2_E * weights.rough * height);
                own += rough[slot].get();
            }
            for (out, sum) in smooth[curves..].iter_mut().zip(along) {
                *out = F::of(smooth_scale() * sum);
            }
            let norm: f64 = smooth.iter().map(|it| it.get().powi(2)).sum();
            image[..OWN].copy_from_slice(&[own, norm].map(|it| F::of(it / 2.0)));
        });
        let share = |it: &crate::AxisWeights| F::of(it.additive / (2.0 * LOG2_E * it.rough));
        let additive = weights.axes.iter().map(share).collect();
        let factors = [weights.rough, weights.sharp, weights.smooth];
        Self { values, width, curves, additive, factors }
    }

    pub fn len(&self) -> usize {
        self.values.len() / self.width
    }

    fn row(&self, row: usize) -> &[F] {
        &self.values[row * self.width..][..self.width]
    }

    /// A row's smooth coordinates, times [`smooth_scale`].
    pub fn smooth(&self, row: usize) -> &[F] {
        &self.row(row)[self.width - self.curves - DIRECTIONS..]
    }

    /// Between the smooth coordinates of two rows.
    pub fn squared_distance(&self, a: usize, b: usize) -> f64 {
        let pairs = self.smooth(a).iter().zip(self.smooth(b));
        pairs.map(|(a, b)| ((a.get() - b.get()) / smooth_scale()).powi(2)).sum()
    }

    /// K(row, row), but for the texts.
    pub fn diagonal(&self, row: usize) -> f64 {
        let (curves, levels) = self.row(row)[OWN..].split_at(self.curves);
        let heights = curves.iter().chain(levels.iter().skip(1).step_by(2));
        let additive = heights.zip(&self.additive).map(|(height, it)| height.get() * it.get());
        self.factors.iter().copied().chain(additive).sum()
    }

    /// The size of the numbers that a row's values are computed from.
    pub fn magnitude(&self, row: usize) -> f64 {
        let ([rough, sharp, smooth], image) = (self.factors, self.row(row));
        self.diagonal(row)
            + 2.0 * ((rough + 4.0 * sharp) * image[0].get() + smooth * image[1].get())
    }

    pub fn largest_magnitude(&self) -> f64 {
        (0..self.len()).map(|row| self.magnitude(row)).fold(0.0, f64::max)
    }

    /// The terms that a value is summed from.
    pub fn terms(&self) -> usize {
        self.width
    }

    pub fn pack(&self, rows: impl ExactSizeIterator<Item = usize>) -> Lanes<F> {
        let lanes = dispatch!(level(), simd => lanes::<F, _>(simd));
        let mut packed = Aligned::zeroed(padded::<F>(rows.len()) * self.width);
        for (lane, row) in rows.enumerate() {
            let slots = packed[lane / lanes * lanes * self.width + lane % lanes..].iter_mut();
            slots.step_by(lanes).zip(self.row(row)).for_each(|(slot, &value)| *slot = value);
        }
        Lanes(packed)
    }

    /// Calls `emit(place among the rows, first lane, parts)` for each row and vector of `others`.
    #[inline(always)]
    pub fn meet<S: Simd>(
        &self,
        simd: S,
        rows: &[u32],
        others: &Lanes<F>,
        mut emit: impl FnMut(usize, usize, Parts<F, S>),
    ) {
        let lanes = Vector::<F, S>::LEN;
        let (zero, broadcast) =
            (splat::<F, S>(simd, 0.0), |value: F| Vector::<F, S>::splat(simd, value));
        // Keeps the fourth power clear of the slow denormal numbers.
        let floor = splat::<F, S>(simd, (F::LOWEST_EXPONENT / 4.0).exp2());
        let [rough, sharp, smooth] = self.factors.map(F::of);
        let first_level = OWN + self.curves;
        let first_smooth = self.width - self.curves - DIRECTIONS;
        let mut own = vec![[F::default(); ROWS]; self.width];
        for (first, group) in (0..).step_by(ROWS).zip(rows.chunks(ROWS)) {
            for (r, &row) in group.iter().enumerate() {
                own.iter_mut().zip(self.row(row as usize)).for_each(|(own, &it)| own[r] = it);
            }
            for (vector, lines) in others.0.chunks_exact(lanes * self.width).enumerate() {
                let (mut decays, mut sums, mut bumps) = ([zero; ROWS], [zero; ROWS], [zero; ROWS]);
                let curves = lines[OWN * lanes..].chunks_exact(lanes).zip(&own[OWN..first_level]);
                for ((line, own), &additive) in curves.zip(&self.additive) {
                    let (heights, additive) = (load(simd, line), broadcast(additive));
                    for r in 0..ROWS {
                        let overlap = heights.min(broadcast(own[r]));
                        decays[r] += overlap;
                        sums[r] = overlap.mul_add(additive, sums[r]);
                    }
                }
                let levels = lines[first_level * lanes..].chunks_exact(2 * lanes);
                let levels = levels.zip(own[first_level..].chunks_exact(2));
                for ((line, own), &additive) in levels.zip(&self.additive[self.curves..]) {
                    let (numbers, heights) = (load::<F, S>(simd, line), load(simd, &line[lanes..]));
                    let additive = broadcast(additive);
                    for r in 0..ROWS {
                        let overlap = numbers.simd_eq(broadcast(own[0][r])).select(heights, zero);
                        decays[r] += overlap;
                        sums[r] = overlap.mul_add(additive, sums[r]);
                    }
                }
                let coordinates = lines[first_smooth * lanes..].chunks_exact(lanes);
                for (line, own) in coordinates.zip(&own[first_smooth..]) {
                    let coordinates = load::<F, S>(simd, line);
                    for r in 0..ROWS {
                        bumps[r] = coordinates.mul_add(broadcast(own[r]), bumps[r]);
                    }
                }
                for r in 0..ROWS {
                    decays[r] = (decays[r] - (load::<F, S>(simd, lines) + own[0][r])).min(zero);
                    bumps[r] =
                        (bumps[r] - (load::<F, S>(simd, &lines[lanes..]) + own[1][r])).min(zero);
                }
                decays = exp2_each::<F, S, ROWS>(simd, decays);
                bumps = exp2_each::<F, S, ROWS>(simd, bumps);
                for r in 0..group.len() {
                    let (decay, bump) = (decays[r], bumps[r]);
                    let square = decay.max(floor) * decay.max(floor);
                    let value = bump.mul_add(smooth, decay.mul_add(rough, sums[r]));
                    let value = (square * square).mul_add(sharp, value);
                    emit(first + r, vector * lanes, Parts { decay, bump, value });
                }
            }
        }
    }
}
