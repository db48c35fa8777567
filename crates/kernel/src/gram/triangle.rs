//! Products with the kernel's matrix among some sources, from little more than one triangle of it.

use rayon::prelude::*;

use super::interface::{GROUP, Gram, Targets, is_worth_threads, padded};
use super::sums::Precision;
use crate::Result;
use crate::simd::{
    Aligned, Float, Simd, SimdBase, SimdFloat, Vector, dispatch, level, load, splat,
};

/// The usual targets in a strip.
const USUAL_WIDTH: usize = 256;
/// The rows of a tile that are read side by side.
const ABREAST: usize = 4;

/// The matrix among some sources, in strips of targets. A strip holds their values with every source
/// up to its own end. As many strips are kept as a budget allows, which changes no digit.
pub struct Triangle<'a>(Stored<'a>);

enum Stored<'a> {
    Single(Strips<'a, f32>),
    Double(Strips<'a, f64>),
}

impl<'a> Triangle<'a> {
    /// The matrix in `f32`, which the `gram` must have offered, keeping up to `bytes` of it.
    pub fn single(gram: &'a dyn Gram, points: &[u32], bytes: usize) -> Self {
        Self(Stored::Single(Strips::new(gram, points, bytes)))
    }

    /// The matrix in `f64`, keeping up to `bytes` of it.
    pub fn double(gram: &'a dyn Gram, points: &[u32], bytes: usize) -> Self {
        Self(Stored::Double(Strips::new(gram, points, bytes)))
    }

    /// The values in all strips among this many points.
    pub fn values(points: usize) -> usize {
        (points + USUAL_WIDTH).saturating_mul(points + USUAL_WIDTH) / 2
    }

    /// The matrix times `vectors`, which has `outputs` numbers for each point in turn, as the result
    /// does. An error from `watch`, which is called often, ends the product.
    pub fn times(
        &mut self,
        vectors: &[f64],
        outputs: usize,
        watch: &(dyn Fn() -> Result<()> + Sync),
    ) -> Result<Vec<f64>> {
        match &mut self.0 {
            Stored::Single(strips) => strips.times(vectors, outputs, watch),
            Stored::Double(strips) => strips.times(vectors, outputs, watch),
        }
    }
}

struct Strips<'a, F> {
    gram: &'a dyn Gram,
    points: Vec<u32>,
    /// It sets the order of the sums, so it must not depend on the threads.
    width: usize,
    strips: Vec<Strip<F>>,
}

struct Strip<F> {
    start: usize,
    is_kept: bool,
    /// Empty until the first product.
    values: Aligned<F>,
}

/// One vector over a power of two that brings it near 1, with zeros after its end.
struct Factor<F> {
    values: Aligned<F>,
    scale: f64,
}

impl<F: Float> Factor<F> {
    fn new(vector: impl ExactSizeIterator<Item = f64> + Clone) -> Self {
        let largest = vector.clone().fold(f64::MIN_POSITIVE, |most, value| most.max(value.abs()));
        let scale = largest.log2().floor().exp2();
        let mut values = Aligned::zeroed(vector.len() + GROUP);
        for (out, value) in values.iter_mut().zip(vector.map(|value| value / scale)) {
            // Smaller numbers change no sum, and their products would be denormal and slow.
            *out = F::of(if value.abs() < F::UNIT * F::UNIT { 0.0 } else { value });
        }
        Self { values, scale }
    }
}

impl<'a, F: Precision> Strips<'a, F> {
    fn new(gram: &'a dyn Gram, points: &[u32], mut bytes: usize) -> Self {
        let widest = gram.panel_width() * size_of::<f32>() / size_of::<F>();
        let width = widest.min(points.len() / 8).max(1).next_multiple_of(32);
        let strip = |start: usize| {
            let left = bytes.checked_sub((start + width) * width * size_of::<F>());
            bytes = left.unwrap_or(0);
            Strip { start, is_kept: left.is_some(), values: Aligned::default() }
        };
        let strips = (0..points.len()).step_by(width).map(strip).collect();
        Self { gram, points: points.to_vec(), width, strips }
    }

    fn times(
        &mut self,
        vectors: &[f64],
        outputs: usize,
        watch: &(dyn Fn() -> Result<()> + Sync),
    ) -> Result<Vec<f64>> {
        let Self { gram, points, width, strips } = self;
        let factor = |output| Factor::new(vectors.iter().skip(output).step_by(outputs).copied());
        let factors = Vec::from_iter((0..outputs).map(factor));
        let exchange = |strip: &mut Strip<F>| {
            let end = points.len().min(strip.start + *width);
            watch().map(|()| strip.exchange(*gram, &points[..end], &factors))
        };
        let mut sums = vec![0.0; vectors.len()];
        // A few strips for each thread at a time, since each holds a share for every point.
        for strips in strips.rchunks_mut(8 * rayon::current_num_threads()) {
            let shares: Result<Vec<_>> = match is_worth_threads(points.len().pow(2) as f64) {
                true => strips.par_iter_mut().rev().with_max_len(1).map(exchange).collect(),
                false => strips.iter_mut().rev().map(exchange).collect(),
            };
            for shares in shares? {
                sums.iter_mut().zip(shares).for_each(|(sum, share)| *sum += share);
            }
        }
        Ok(sums)
    }
}

impl<F: Precision> Strip<F> {
    /// What the strip's targets and all `points`, which end with them, add to each other's sums.
    fn exchange(&mut self, gram: &dyn Gram, points: &[u32], factors: &[Factor<F>]) -> Vec<f64> {
        let (start, targets, outputs) = (self.start, &points[self.start..], factors.len());
        let stride = padded::<F>(targets.len());
        let panel = self.values.is_empty().then(|| F::pack(gram, Targets::sources(targets)));
        let (mut buffer, mut partial) = (Aligned::default(), Aligned::<F>::zeroed(stride));
        let values = match self.is_kept {
            true => self.values.scratch(points.len().next_multiple_of(ABREAST) * stride),
            false => buffer.scratch(GROUP * stride),
        };
        let mut shares = vec![0.0; points.len() * outputs];
        let mut own = vec![0.0; stride * outputs];
        for (first, group) in (0..).step_by(GROUP).zip(points.chunks(GROUP)) {
            let place = if self.is_kept { first * stride } else { 0 };
            let tile = &mut values[place..][..group.len().next_multiple_of(ABREAST) * stride];
            if let Some(panel) = &panel {
                let (rows, spare) = tile.split_at_mut(group.len() * stride);
                panel.fill(group, rows);
                spare.fill(F::default());
                rows.chunks_exact_mut(stride)
                    .for_each(|row| row[targets.len()..].fill(F::default()));
            }
            for (output, (factor, own)) in factors.iter().zip(own.chunks_mut(stride)).enumerate() {
                let (down, across) = (&factor.values[first..], &factor.values[start..][..stride]);
                let dots =
                    dispatch!(level(), simd => sweep(simd, tile, down, across, &mut partial, own));
                for (point, dot) in (first..start).zip(dots) {
                    shares[point * outputs + output] = factor.scale * dot.get();
                }
            }
        }
        for (target, shares) in shares[start * outputs..].chunks_exact_mut(outputs).enumerate() {
            for (output, share) in shares.iter_mut().enumerate() {
                *share = factors[output].scale * own[output * stride + target];
            }
        }
        shares
    }
}

/// Adds `down` times the tile to `sums`, and returns the tile times `across`. `partial` holds zeros
/// before and after.
#[inline(always)]
fn sweep<F: Float, S: Simd>(
    simd: S,
    tile: &[F],
    down: &[F],
    across: &[F],
    partial: &mut [F],
    sums: &mut [f64],
) -> [F; GROUP] {
    let (lanes, stride) = (Vector::<F, S>::LEN, across.len());
    let (partial, sums) = (&mut partial[..stride], &mut sums[..stride]);
    let mut dots = [F::default(); GROUP];
    // Rows far apart go together, so that memory is read in a few long streams.
    let bands = tile.len() / (ABREAST * stride);
    for band in 0..bands {
        let mut weights = [splat::<F, S>(simd, 0.0); ABREAST];
        let (mut products, mut rows) = (weights, [across; ABREAST]);
        for row in 0..ABREAST {
            weights[row] = Vector::<F, S>::splat(simd, down[band + row * bands]);
            rows[row] = &tile[(band + row * bands) * stride..][..stride];
        }
        // Plain indices, since a chain of iterators is not inlined in every build.
        let mut lane = 0;
        while lane + lanes <= stride {
            let (mut sum, across) = (load(simd, &partial[lane..]), load(simd, &across[lane..]));
            for row in 0..ABREAST {
                let values = load(simd, &rows[row][lane..]);
                sum = values.mul_add(weights[row], sum);
                products[row] = values.mul_add(across, products[row]);
            }
            sum.store_slice(&mut partial[lane..lane + lanes]);
            lane += lanes;
        }
        for row in 0..ABREAST {
            dots[band + row * bands] = products[row].reduce_sum();
        }
    }
    for lane in 0..stride {
        sums[lane] += partial[lane].get();
        partial[lane] = F::default();
    }
    dots
}
