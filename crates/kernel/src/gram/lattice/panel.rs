//! The whole-number micro-kernel: a few sources against a strip of targets, two features a step.

use fearless_simd::{Bytes, i16x32, i32x16};

use crate::gram::interface::{Panel, padded};
use crate::gram::shape::Shape;
use crate::simd::{Float, Level, Simd, SimdBase, dispatch};

/// Targets in a strip.
const STRIP: usize = 16;

/// Rows in steps from the origin, with their squared lengths.
pub(super) struct Sources {
    pub steps: Vec<[i16; 2]>,
    pub norms: Vec<i32>,
    pub pairs: usize,
}

impl Sources {
    #[inline(always)]
    pub fn row(&self, index: usize) -> &[[i16; 2]] {
        &self.steps[index * self.pairs..][..self.pairs]
    }
}

/// Two features of each target of a strip.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Line([[i16; 2]; STRIP]);

pub(super) struct LatticePanel<'a> {
    sources: &'a Sources,
    /// Its scale applies to a squared distance in steps.
    shape: Shape,
    level: Level,
    len: usize,
    /// Strip after strip, each pair after pair, times −2.
    lines: Vec<Line>,
    norms: Vec<[i32; STRIP]>,
}

impl<'a> LatticePanel<'a> {
    pub fn new(sources: &'a Sources, shape: Shape, level: Level, len: usize) -> Self {
        let strips = len.div_ceil(STRIP);
        let lines = vec![Line([[0; 2]; STRIP]); strips * sources.pairs];
        Self { sources, shape, level, len, lines, norms: vec![[0; STRIP]; strips] }
    }

    pub fn set(&mut self, lane: usize, steps: &[[i16; 2]], norm: i32) {
        self.norms[lane / STRIP][lane % STRIP] = norm;
        for (line, pair) in self.lines[lane / STRIP * steps.len()..].iter_mut().zip(steps) {
            line.0[lane % STRIP] = pair.map(|count| -2 * count);
        }
    }

    /// Takes as many sources at a time as fill 12 registers.
    #[inline(always)]
    fn fill_with<S: Simd, F: Float>(&self, simd: S, sources: &[u32], tile: &mut [F]) {
        match STRIP / S::i32s::LEN {
            1 => self.sweep::<S, F, 12>(simd, sources, tile),
            2 => self.sweep::<S, F, 6>(simd, sources, tile),
            _ => self.sweep::<S, F, 2>(simd, sources, tile),
        }
    }

    #[inline(always)]
    fn sweep<S: Simd, F: Float, const R: usize>(&self, simd: S, sources: &[u32], tile: &mut [F]) {
        let stride = padded::<F>(self.len);
        let pairs = self.sources.pairs;
        for (group, outs) in sources.chunks(R).zip(tile.chunks_mut(R * stride)) {
            let mut rows: [&[[i16; 2]]; R] = [&[]; R];
            for r in 0..R {
                // A short last group repeats a source, which is cheaper than more variants of the loop.
                rows[r] = self.sources.row(group[r.min(group.len() - 1)] as usize);
            }
            for (strip, norms) in self.norms.iter().enumerate() {
                let lines = &self.lines[strip * pairs..][..pairs];
                let mut sums = [i32x16::from_slice(simd, norms); R];
                for pair in 0..pairs {
                    let targets = i16x32::from_slice(simd, lines[pair].0.as_flattened());
                    for r in 0..R {
                        let [low, high] = rows[r][pair].map(|count| i32::from(count as u16));
                        let source = i32x16::splat(simd, low | high << 16).bitcast();
                        sums[r] += simd.pairwise_dot_product_i16x32(source, targets);
                    }
                }
                let mut counts = [[0; STRIP]; R];
                for r in 0..R {
                    sums[r].store_slice(&mut counts[r]);
                }
                for ((out, counts), &source) in
                    outs.chunks_exact_mut(stride).zip(&counts).zip(group)
                {
                    let own = self.sources.norms[source as usize];
                    for (out, count) in out[strip * STRIP..].iter_mut().zip(counts) {
                        *out = F::of(count.wrapping_add(own).into());
                    }
                }
            }
        }
    }
}

impl<F: Float> Panel<F> for LatticePanel<'_> {
    fn fill(&self, sources: &[u32], tile: &mut [F]) {
        dispatch!(self.level, simd => self.fill_with(simd, sources, tile));
        self.shape.profile.apply(self.level, self.shape.scale, tile);
    }
}
