//! The dense micro-kernel: a few sources against a strip of targets, held in registers.

use std::ops::Range;

use crate::gram::interface::{Panel, padded};
use crate::gram::metric::{Geometry, Metric};
use crate::gram::shape::Shape;
use crate::simd::{
    Aligned, Float, Level, Simd, SimdBase, SimdFloat, Vector, dispatch, load, sinc, splat,
};

/// Sources per step. With a strip's vectors they fill 12 of 16 registers, or 24 of 32.
const ROWS: usize = 6;

/// Features per partial sum. Short sums keep the rounding bound, and so the `f64` check, small.
const RUN: usize = 128;

/// The bytes of strips that stay in the first-level cache while a tile's sources pass them.
const BLOCK_BYTES: usize = 16 << 10;

/// The most roundings that one feature's term passes through. An expanded distance adds the norms
/// last, so that the partial sums of a run are at most half its size, and count half.
pub(super) fn longest_chain(metric: Metric, geometry: Geometry, features: usize) -> usize {
    let runs = features.div_ceil(RUN);
    match geometry {
        _ if metric == Metric::SincProduct => features,
        Geometry::Expanded => features.min(RUN).div_ceil(2) + runs + 1,
        Geometry::Termwise => features.min(RUN) + runs,
    }
}

/// Dense sources, row after row, with their squared norms.
#[derive(Clone, Copy)]
pub(super) struct Sources<'a, F> {
    pub values: &'a [F],
    pub norms: &'a [F],
    pub features: usize,
}

impl<'a, F> Sources<'a, F> {
    #[inline(always)]
    pub fn row(&self, index: usize) -> &'a [F] {
        &self.values[index * self.features..][..self.features]
    }
}

pub(super) struct DensePanel<'a, F> {
    pub sources: Sources<'a, F>,
    pub targets: Strips<F>,
}

/// Dense points, one to a lane.
pub(super) struct Strips<F> {
    features: usize,
    shape: Shape,
    geometry: Geometry,
    level: Level,
    /// The widths of a full strip, and of the strips of one vector that follow the last full one.
    widths: [usize; 2],
    len: usize,
    /// Strip after strip, each feature after feature.
    strips: Aligned<F>,
    /// What each target adds of its own: its norm if expanded, and its further features.
    starts: Aligned<F>,
}

#[inline(always)]
fn vectors_per_strip<S: Simd>() -> usize {
    let has_32_registers = S::f32s::LEN == 16 || cfg!(target_arch = "aarch64");
    if has_32_registers { 4 } else { 2 }
}

#[inline(always)]
fn strip_widths<F: Float, S: Simd>(_: S) -> [usize; 2] {
    [vectors_per_strip::<S>() * Vector::<F, S>::LEN, Vector::<F, S>::LEN]
}

impl<F: Float> Strips<F> {
    pub fn new(
        features: usize,
        shape: Shape,
        geometry: Geometry,
        level: Level,
        len: usize,
    ) -> Self {
        let widths = dispatch!(level, simd => strip_widths::<F, _>(simd));
        let strips = Aligned::zeroed(len.next_multiple_of(widths[1]) * features);
        let starts = Aligned::zeroed(padded::<F>(len));
        Self { features, shape, geometry, level, widths, len, strips, starts }
    }

    #[inline(always)]
    fn strip_width(&self, lane: usize) -> usize {
        self.widths[usize::from(lane >= self.len & !(self.widths[0] - 1))]
    }

    /// Stores one target. `rest` is what its features past those of the sources contribute.
    pub fn set(&mut self, lane: usize, row: &[F], norm: f64, rest: f64) {
        let (start, factor) = match self.geometry {
            Geometry::Expanded => (norm + rest, -2.0),
            Geometry::Termwise => (rest, 1.0),
        };
        self.starts[lane] = F::of(start);
        let width = self.strip_width(lane);
        let within = lane & (width - 1);
        let factor = F::of(factor);
        let strip = &mut self.strips[(lane - within) * row.len()..][..width * row.len()];
        for (feature, &value) in row.iter().enumerate() {
            strip[feature * width + within] = factor * value;
        }
    }

    /// Writes one row for each of the chosen sources, taking `R` of them a step.
    pub fn fill<const R: usize>(&self, sources: Sources<'_, F>, chosen: &[u32], tile: &mut [F]) {
        dispatch!(self.level, simd => self.fill_with::<_, R>(simd, sources, chosen, tile));
        // The product of sincs has scaled its arguments, and is the value already.
        if self.shape.metric != Metric::SincProduct {
            self.shape.profile.apply(self.level, self.shape.scale, tile);
        }
    }

    #[inline(always)]
    fn fill_with<S: Simd, const R: usize>(
        &self,
        simd: S,
        sources: Sources<'_, F>,
        chosen: &[u32],
        tile: &mut [F],
    ) {
        let rate = F::of(self.shape.scale.sqrt());
        // Keeps 0 / 0 out of the χ² distance.
        let least = F::of(F::LOWEST_EXPONENT.exp2());
        match (self.shape.metric, self.geometry) {
            (Metric::Dot, _) | (Metric::SquaredDistance, Geometry::Expanded) => self.sweep::<S, R>(
                simd,
                sources,
                chosen,
                tile,
                #[inline(always)]
                |sum, a, b| a.mul_add(b, sum),
            ),
            (Metric::SquaredDistance, Geometry::Termwise) => self.sweep::<S, R>(
                simd,
                sources,
                chosen,
                tile,
                #[inline(always)]
                |sum, a, b| (b - a).mul_add(b - a, sum),
            ),
            // A lone source, which is a query in the place of one, only meets the metrics above.
            _ if R == 1 => {}
            (Metric::Manhattan, _) => self.sweep::<S, ROWS>(
                simd,
                sources,
                chosen,
                tile,
                #[inline(always)]
                |sum, a, b| sum + (b - a).abs(),
            ),
            (Metric::Minimum, _) => self.sweep::<S, 3>(
                simd,
                sources,
                chosen,
                tile,
                #[inline(always)]
                |sum, a, b| sum + a.min(b),
            ),
            (Metric::ChiSquared, _) => self.sweep::<S, 2>(
                simd,
                sources,
                chosen,
                tile,
                #[inline(always)]
                |sum, a, b| (b - a).mul_add((b - a) / (a + b).max(least), sum),
            ),
            (Metric::SincProduct, _) => self.sweep::<S, 2>(
                simd,
                sources,
                chosen,
                tile,
                #[inline(always)]
                |sum, a, b| sum * sinc::<F, S>(simd, (b - a) * rate),
            ),
        }
    }

    #[inline(always)]
    fn sweep<S: Simd, const R: usize>(
        &self,
        simd: S,
        sources: Sources<'_, F>,
        chosen: &[u32],
        tile: &mut [F],
        step: impl Fn(Vector<F, S>, Vector<F, S>, Vector<F, S>) -> Vector<F, S>,
    ) {
        let stride = self.starts.len();
        let features = self.features;
        let length = if self.shape.metric == Metric::SincProduct { features } else { RUN };
        let full = self.len & !(self.widths[0] - 1);
        let end = self.strips.len() / features;
        let block = BLOCK_BYTES / size_of::<F>() / length.min(features);
        let block = block.max(1).next_multiple_of(self.widths[0]);
        for row in tile.chunks_exact_mut(stride) {
            row[end..].iter_mut().for_each(|padding| *padding = F::default());
        }
        for first in (0..features).step_by(length) {
            let count = length.min(features - first);
            for start in (0..end).step_by(block) {
                let wide = start.min(full)..full.min(start + block);
                let narrow = start.max(full)..end.min(start + block).max(full);
                for (group, rows) in chosen.chunks(R).zip(tile.chunks_mut(R * stride)) {
                    let mut outs: [&mut [F]; R] = std::array::from_fn(|_| &mut [][..]);
                    outs.iter_mut()
                        .zip(rows.chunks_exact_mut(stride))
                        .for_each(|(out, row)| *out = row);
                    let mut run = Run { first, count, values: [&[]; R], norms: [F::default(); R] };
                    for r in 0..R {
                        // A short last group repeats a source, which is cheaper than more variants of the loop.
                        let index = group[r.min(group.len() - 1)] as usize;
                        run.values[r] = &sources.row(index)[first..][..count];
                        if self.geometry == Geometry::Expanded && first == 0 {
                            run.norms[r] = sources.norms[index];
                        }
                    }
                    match vectors_per_strip::<S>() {
                        2 => self.strips::<S, R, 2>(simd, &run, wide.clone(), &mut outs, &step),
                        _ => self.strips::<S, R, 4>(simd, &run, wide.clone(), &mut outs, &step),
                    }
                    if !narrow.is_empty() {
                        self.strips::<S, R, 1>(simd, &run, narrow.clone(), &mut outs, &step);
                    }
                }
            }
        }
    }

    /// Takes a run through the strips of `V` vectors that hold the given targets. With few features
    /// the bookkeeping of a strip rivals its arithmetic, so all that can be is done outside the loop.
    #[inline(always)]
    fn strips<S: Simd, const R: usize, const V: usize>(
        &self,
        simd: S,
        run: &Run<'_, F, R>,
        targets: Range<usize>,
        outs: &mut [&mut [F]; R],
        step: &impl Fn(Vector<F, S>, Vector<F, S>, Vector<F, S>) -> Vector<F, S>,
    ) {
        let lanes = Vector::<F, S>::LEN;
        let features = self.features;
        let width = V * lanes;
        let Run { first, count, mut values, norms } = *run;
        for r in 0..R {
            values[r] = &values[r][..count];
        }
        let mut strips = &self.strips[targets.start * features..];
        let starts = self.starts[targets.clone()].chunks_exact(width);
        for (starts, lane) in starts.zip(targets.step_by(width)) {
            let mut sums = [[splat::<F, S>(simd, 0.0); V]; R];
            if first == 0 && self.geometry == Geometry::Termwise {
                for r in 0..R {
                    for v in 0..V {
                        sums[r][v] = load(simd, &starts[v * lanes..]);
                    }
                }
            }
            let lines = strips[first * width..][..count * width].chunks_exact(width);
            for (feature, line) in (0..count).zip(lines) {
                let mut targets = sums[0];
                for v in 0..V {
                    targets[v] = load(simd, &line[v * lanes..]);
                }
                for r in 0..R {
                    let source = Vector::<F, S>::splat(simd, values[r][feature]);
                    for v in 0..V {
                        sums[r][v] = step(sums[r][v], source, targets[v]);
                    }
                }
            }
            let span = lane..lane + width;
            if first > 0 {
                for r in 0..R {
                    let Some(earlier) = outs[r].get(span.clone()) else { break };
                    for v in 0..V {
                        sums[r][v] += load(simd, &earlier[v * lanes..]);
                    }
                }
            } else if self.geometry == Geometry::Expanded {
                for r in 0..R {
                    for v in 0..V {
                        sums[r][v] += load(simd, &starts[v * lanes..]) + norms[r];
                    }
                }
            }
            for r in 0..R {
                let Some(out) = outs[r].get_mut(span.clone()) else { break };
                for v in 0..V {
                    sums[r][v].store_slice(&mut out[v * lanes..][..lanes]);
                }
            }
            strips = &strips[width * features..];
        }
    }
}

/// `count` features, from `first` on, of a few sources.
#[derive(Clone, Copy)]
struct Run<'a, F, const R: usize> {
    first: usize,
    count: usize,
    values: [&'a [F]; R],
    /// What each source adds of its own.
    norms: [F; R],
}

impl<F: Float> Panel<F> for DensePanel<'_, F> {
    fn fill(&self, sources: &[u32], tile: &mut [F]) {
        self.targets.fill::<ROWS>(self.sources, sources, tile);
    }
}
