//! The dense micro-kernel: a few sources against a strip of targets, held in registers.

use crate::gram::profile::Geometry;
use crate::gram::{Panel, Shape, padded};
use crate::simd::{
    Aligned, Float, Level, Simd, SimdBase, SimdFloat, Vector, dispatch, load, sinc, splat,
};

/// Sources per step. With a strip's vectors they fill 12 of 16 registers, or 24 of 32.
const ROWS: usize = 6;

/// Features per partial sum. Short sums keep the rounding bound, and so the `f64` check, small.
const RUN: usize = 128;

/// The most roundings that one feature's term passes through.
pub(super) fn longest_chain(geometry: Geometry, features: usize) -> usize {
    if geometry == Geometry::SincProduct { features } else { features.min(RUN) + features / RUN }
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
    sources: Sources<'a, F>,
    shape: Shape,
    geometry: Geometry,
    level: Level,
    /// The widths of a full strip, and of the strips of one vector that follow the last full one.
    widths: [usize; 2],
    len: usize,
    /// Strip after strip, each feature after feature.
    strips: Aligned<F>,
    /// The value that each target's sums start from.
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

impl<'a, F: Float> DensePanel<'a, F> {
    pub fn new(
        sources: Sources<'a, F>,
        shape: Shape,
        geometry: Geometry,
        level: Level,
        len: usize,
    ) -> Self {
        let widths = dispatch!(level, simd => strip_widths::<F, _>(simd));
        let strips = Aligned::zeroed(len.next_multiple_of(widths[1]) * sources.features);
        let starts = Aligned::zeroed(padded::<F>(len));
        Self { sources, shape, geometry, level, widths, len, strips, starts }
    }

    #[inline(always)]
    fn strip_width(&self, lane: usize) -> usize {
        self.widths[usize::from(lane >= self.len & !(self.widths[0] - 1))]
    }

    /// Stores one target. `rest` is what its features past those of the sources contribute.
    pub fn set(&mut self, lane: usize, row: &[F], norm: f64, rest: f64) {
        let (start, factor) = match self.geometry {
            Geometry::Dot => (0.0, 1.0),
            Geometry::Expanded => (norm + rest, -2.0),
            Geometry::Differences | Geometry::SincProduct => (rest, 1.0),
        };
        self.starts[lane] = F::of(start);
        let width = self.strip_width(lane);
        let (within, factor) = (lane & (width - 1), F::of(factor));
        let strip = &mut self.strips[(lane - within) * row.len()..][..width * row.len()];
        for (feature, &value) in row.iter().enumerate() {
            strip[feature * width + within] = factor * value;
        }
    }

    #[inline(always)]
    fn fill_with<S: Simd>(&self, simd: S, sources: &[u32], tile: &mut [F]) {
        let rate = F::of(self.shape.scale.sqrt());
        macro_rules! sweep {
            ($rows:expr, |$sum:ident, $source:ident, $target:ident| $step:expr) => {
                self.sweep::<S, $rows>(
                    simd,
                    sources,
                    tile,
                    #[inline(always)]
                    |$sum, $source, $target| $step,
                )
            };
        }
        match self.geometry {
            Geometry::Dot | Geometry::Expanded => sweep!(ROWS, |sum, a, b| a.mul_add(b, sum)),
            Geometry::Differences => sweep!(ROWS, |sum, a, b| (b - a).mul_add(b - a, sum)),
            Geometry::SincProduct => {
                sweep!(2, |sum, a, b| sum * sinc::<F, S>(simd, (b - a) * rate))
            }
        }
    }

    #[inline(always)]
    fn sweep<S: Simd, const R: usize>(
        &self,
        simd: S,
        sources: &[u32],
        tile: &mut [F],
        step: impl Fn(Vector<F, S>, Vector<F, S>, Vector<F, S>) -> Vector<F, S>,
    ) {
        let stride = self.starts.len();
        for (group, rows) in sources.chunks(R).zip(tile.chunks_mut(R * stride)) {
            let mut chosen = ([&self.sources.values[..0]; R], [F::default(); R]);
            for r in 0..R {
                // A short last group repeats a source, which is cheaper than more variants of the loop.
                let index = group[r.min(group.len() - 1)] as usize;
                chosen.0[r] = self.sources.row(index);
                if self.geometry == Geometry::Expanded {
                    chosen.1[r] = self.sources.norms[index];
                }
            }
            let mut lane = 0;
            while lane < self.len {
                let width = self.strip_width(lane);
                match (width == Vector::<F, S>::LEN, vectors_per_strip::<S>()) {
                    (true, _) => self.strip::<S, R, 1>(simd, &chosen, lane, rows, &step),
                    (_, 2) => self.strip::<S, R, 2>(simd, &chosen, lane, rows, &step),
                    _ => self.strip::<S, R, 4>(simd, &chosen, lane, rows, &step),
                }
                lane += width;
            }
            if lane < stride {
                rows.chunks_exact_mut(stride).for_each(|row| row[lane..].fill(F::default()));
            }
        }
    }

    #[inline(always)]
    fn strip<S: Simd, const R: usize, const V: usize>(
        &self,
        simd: S,
        (rows, norms): &([&[F]; R], [F; R]),
        lane: usize,
        out: &mut [F],
        step: &impl Fn(Vector<F, S>, Vector<F, S>, Vector<F, S>) -> Vector<F, S>,
    ) {
        let (lanes, features) = (Vector::<F, S>::LEN, self.sources.features);
        let mut sums = [[splat::<F, S>(simd, 0.0); V]; R];
        let starts = &self.starts[lane..][..V * lanes];
        for r in 0..R {
            for v in 0..V {
                sums[r][v] = load(simd, &starts[v * lanes..]) + norms[r];
            }
        }
        let run = if self.geometry == Geometry::SincProduct { features } else { RUN };
        let mut first = 0;
        loop {
            let (count, mut parts) = (run.min(features - first), *rows);
            for r in 0..R {
                parts[r] = &rows[r][first..][..count];
            }
            let lines = self.strips[lane * features + first * V * lanes..].chunks_exact(V * lanes);
            for (feature, line) in (0..count).zip(lines) {
                let mut targets = sums[0];
                for v in 0..V {
                    targets[v] = load(simd, &line[v * lanes..]);
                }
                for r in 0..R {
                    let source = Vector::<F, S>::splat(simd, parts[r][feature]);
                    for v in 0..V {
                        sums[r][v] = step(sums[r][v], source, targets[v]);
                    }
                }
            }
            for r in 0..R {
                let Some(row) = out.get_mut(r * self.starts.len() + lane..) else { break };
                let Some(row) = row.get_mut(..V * lanes) else { break };
                for v in 0..V {
                    let out = &mut row[v * lanes..][..lanes];
                    let total = if first == 0 { sums[r][v] } else { sums[r][v] + load(simd, out) };
                    total.store_slice(out);
                }
            }
            first += count;
            if first == features {
                return;
            }
            sums = [[splat::<F, S>(simd, 0.0); V]; R];
        }
    }
}

impl<F: Float> Panel<F> for DensePanel<'_, F> {
    fn fill(&self, sources: &[u32], tile: &mut [F]) {
        dispatch!(self.level, simd => self.fill_with(simd, sources, tile));
        self.shape.profile.apply(self.level, self.shape.scale, tile);
    }
}
