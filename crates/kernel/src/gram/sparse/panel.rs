//! The sparse micro-kernel: one sparse source against a strip of dense targets.

use super::postings::Postings;
use super::sources::Sources;
use crate::Points;
use crate::gram::interface::{Panel, Targets, padded};
use crate::gram::metric::Metric;
use crate::gram::shape::Shape;
use crate::simd::{
    Aligned, Float, Level, Simd, SimdBase, SimdFloat, Vector, dispatch, load, splat,
};

/// Vectors per full strip: enough independent sums to hide the latency of each.
const VECTORS: usize = 8;

pub(super) struct SparsePanel<'a, F> {
    sources: &'a Sources,
    shape: Shape,
    level: Level,
    values: &'a [F],
    /// The part of the shape's factor that is folded into the values.
    fold: f64,
    /// The targets' common features: strip after strip, each feature after feature.
    strips: Aligned<F>,
    postings: Postings<F>,
    /// The targets' norms, or zeros if the metric is no distance.
    starts: Aligned<F>,
    recheck: Option<Recheck>,
}

/// The targets themselves, for redoing distances that cancelled.
pub(super) struct Recheck {
    pub points: Points,
    pub rows: Vec<u32>,
}

#[inline(always)]
fn lanes<F: Float, S: Simd>(_: S) -> usize {
    Vector::<F, S>::LEN
}

/// Full strips come first, then strips of one vector.
#[inline(always)]
fn strip_width(lanes: usize, stride: usize, lane: usize) -> usize {
    if lane < stride & !(VECTORS * lanes - 1) { VECTORS * lanes } else { lanes }
}

impl<'a, F: Float> SparsePanel<'a, F> {
    pub fn new(
        sources: &'a Sources,
        shape: Shape,
        level: Level,
        values: &'a [F],
        fold: f64,
        targets: Targets<'_>,
    ) -> Self {
        let stride = padded::<F>(targets.rows.len());
        let common = sources.vocabulary.common;
        let lanes = dispatch!(level, simd => lanes::<F, _>(simd));
        let mut strips = Aligned::zeroed(stride * common);
        let mut starts = Aligned::zeroed(stride);
        let queries = targets.points();
        let factor = shape.metric.rate(fold)
            * if shape.metric == Metric::SquaredDistance { -2.0 } else { 1.0 };
        let mut rare = Vec::new();
        for (lane, index) in targets.indices().enumerate() {
            let width = strip_width(lanes, stride, lane);
            let within = lane & (width - 1);
            let strip = &mut strips[(lane - within) * common..];
            sources.visit(queries, index, |slot, value| match (slot as usize) < common {
                true => strip[slot as usize * width + within] = F::of(value * factor),
                false => rare.push((slot, lane as u32, F::of(value * factor))),
            });
            if shape.metric.is_distance() {
                starts[lane] = F::of(fold * sources.norm(queries, index));
            }
        }
        let postings = Postings::new(sources.vocabulary.len, &rare);
        Self { sources, shape, level, values, fold, strips, postings, starts, recheck: None }
    }

    pub fn with_recheck(self, recheck: Option<Recheck>) -> Self {
        Self { recheck, ..self }
    }

    /// The common entries of a source for `part` 0, or the rare ones for 1.
    #[inline(always)]
    fn entries(&self, source: u32, part: usize) -> impl Iterator<Item = (&u32, &F)> {
        let bounds = &self.sources.bounds[2 * source as usize + part..][..2];
        self.sources.slots[bounds[0]..bounds[1]].iter().zip(&self.values[bounds[0]..bounds[1]])
    }

    #[inline(always)]
    fn fill_with<S: Simd>(&self, simd: S, sources: &[u32], tile: &mut [F]) {
        // Each closure adds what a feature contributes beyond the two norms, which is nothing
        // where the target lacks it.
        let zero = splat::<F, S>(simd, 0.0);
        let least = F::of(F::LOWEST_EXPONENT.exp2());
        match self.shape.metric {
            Metric::Dot | Metric::SquaredDistance | Metric::SincProduct => self.sweep(
                simd,
                sources,
                tile,
                |a, b| a * b,
                #[inline(always)]
                |sum, a, b| a.mul_add(b, sum),
            ),
            Metric::Manhattan => self.sweep(
                simd,
                sources,
                tile,
                |a, b| F::of(-2.0 * b.get().clamp(a.get().min(0.0), a.get().max(0.0)).abs()),
                #[inline(always)]
                |sum, a, b| b.max(a.min(zero)).min(a.max(zero)).abs().mul_add(F::of(-2.0), sum),
            ),
            Metric::ChiSquared => self.sweep(
                simd,
                sources,
                tile,
                |a, b| F::of(-4.0 * a.get() * (b.get() / (a.get() + b.get()).max(least.get()))),
                #[inline(always)]
                |sum, a, b| (a * F::of(-4.0)).mul_add(b / (a + b).max(least), sum),
            ),
            Metric::Minimum => self.sweep(
                simd,
                sources,
                tile,
                |a, b| F::of(a.get().min(b.get())),
                #[inline(always)]
                |sum, a, b| sum + a.min(b),
            ),
        }
    }

    /// `term` serves the rare features, and `step` adds the same for the common ones.
    #[inline(always)]
    fn sweep<S: Simd>(
        &self,
        simd: S,
        sources: &[u32],
        tile: &mut [F],
        term: impl Fn(F, F) -> F,
        step: impl Fn(Vector<F, S>, Vector<F, S>, Vector<F, S>) -> Vector<F, S>,
    ) {
        let lanes = Vector::<F, S>::LEN;
        let stride = self.starts.len();
        let fold = if self.shape.metric.is_distance() { self.fold } else { 0.0 };
        for (&source, row) in sources.iter().zip(tile.chunks_exact_mut(stride)) {
            let norm = F::of(fold * self.sources.norms[source as usize]);
            for (out, start) in row.chunks_exact_mut(lanes).zip(self.starts.chunks_exact(lanes)) {
                (load(simd, start) + norm).store_slice(out);
            }
            for (&slot, &value) in self.entries(source, 1) {
                for &(lane, other) in self.postings.of(slot) {
                    row[lane as usize] += term(value, other);
                }
            }
        }
        let mut lane = 0;
        while lane < stride {
            let width = strip_width(lanes, stride, lane);
            match width == lanes {
                true => self.strip::<S, 1>(simd, sources, lane, tile, &step),
                false => self.strip::<S, VECTORS>(simd, sources, lane, tile, &step),
            }
            lane += width;
        }
    }

    #[inline(always)]
    fn strip<S: Simd, const V: usize>(
        &self,
        simd: S,
        sources: &[u32],
        lane: usize,
        tile: &mut [F],
        step: &impl Fn(Vector<F, S>, Vector<F, S>, Vector<F, S>) -> Vector<F, S>,
    ) {
        let lanes = Vector::<F, S>::LEN;
        let common = self.sources.vocabulary.common;
        let strip = &self.strips[lane * common..][..V * lanes * common];
        for (&source, row) in sources.iter().zip(tile.chunks_exact_mut(self.starts.len())) {
            let out = &mut row[lane..][..V * lanes];
            let mut sums = [splat::<F, S>(simd, 0.0); V];
            for v in 0..V {
                sums[v] = load(simd, &out[v * lanes..]);
            }
            for (&slot, &value) in self.entries(source, 0) {
                let line = &strip[slot as usize * V * lanes..][..V * lanes];
                let value = Vector::<F, S>::splat(simd, value);
                for v in 0..V {
                    sums[v] = step(sums[v], value, load(simd, &line[v * lanes..]));
                }
            }
            for v in 0..V {
                sums[v].store_slice(&mut out[v * lanes..][..lanes]);
            }
        }
    }

    fn redo_cancelled(&self, Recheck { points, rows }: &Recheck, sources: &[u32], tile: &mut [F]) {
        for (&source, row) in sources.iter().zip(tile.chunks_exact_mut(self.starts.len())) {
            let (source, norm) =
                (self.sources.points.row(source as usize), self.sources.norms[source as usize]);
            for ((distance, start), &target) in row.iter_mut().zip(self.starts.iter()).zip(rows) {
                let is_sound = distance.get() > 1e-3 * (norm + start.get());
                if !is_sound {
                    *distance =
                        F::of(self.shape.metric.between(1.0, source, points.row(target as usize)));
                }
            }
        }
    }
}

impl<F: Float> Panel<F> for SparsePanel<'_, F> {
    fn fill(&self, sources: &[u32], tile: &mut [F]) {
        let Self { shape, level, .. } = *self;
        dispatch!(level, simd => self.fill_with(simd, sources, tile));
        if let Some(recheck) = &self.recheck {
            self.redo_cancelled(recheck, sources, tile);
        }
        shape.profile.apply(level, shape.scale / self.fold, tile);
    }
}
