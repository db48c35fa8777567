//! The kernel matrix of a batch, and the way back from a slope in its values to the weights.

use rayon::prelude::*;
use rkbs_kernel::algebra::DMatrix;
use rkbs_kernel::gram::{Gram, Packed, Targets, padded};
use rkbs_kernel::simd::{Select, Simd, SimdBase, SimdFloat, Vector, dispatch, dot, level, load};

use crate::axis::{interpolate, piece};
use crate::images::{Images, Lanes, Parts, ROWS, smooth_scale};
use crate::kernel::{AxisWeights, DIRECTIONS, TableKernel, Weights};
use crate::placed::{Placed, Rows};

/// The rows that one thread takes at a time.
const SHARE: usize = 8 * ROWS;
/// Keeps a fourth power clear of the slow denormal numbers.
const LEAST_DECAY: f32 = 1e-4;

/// Some rows under the present weights.
pub(crate) struct Batch<'a> {
    kernel: &'a TableKernel,
    placed: &'a [Placed],
    rows: &'a [u32],
    images: Images<f32>,
    /// These two have rows of padding.
    decays: DMatrix<f32>,
    bumps: DMatrix<f32>,
    words: Vec<DMatrix<f32>>,
}

impl<'a> Batch<'a> {
    /// The batch, and its kernel matrix.
    pub fn new(kernel: &'a TableKernel, all: &'a Rows, rows: &'a [u32]) -> (Self, DMatrix<f32>) {
        let Rows { placed, texts } = all;
        let (size, stride) = (rows.len(), padded::<f32>(rows.len()));
        let position = |row: usize, axis: usize| placed[axis].positions[rows[row] as usize].into();
        let images = Images::new(kernel, size, position);
        let (lanes, all) = (images.pack(0..size), Vec::from_iter(0..size as u32));
        let [mut decays, mut bumps, mut values] = [(); 3].map(|()| DMatrix::zeros(stride, size));
        let outs = [&mut decays, &mut bumps, &mut values];
        let [a, b, c] = outs.map(|it| it.as_mut_slice().par_chunks_mut(SHARE * stride));
        (all.par_chunks(SHARE), a, b, c).into_par_iter().for_each(|(some, a, b, c)| {
            dispatch!(level(), simd => fill(simd, &images, some, &lanes, [a, b, c]));
        });
        let mut values = if size < stride { values.rows(0, size).into_owned() } else { values };
        let products = |(text, &weight): (&dyn Gram, &f64)| {
            let block = Packed::<f64>::new(text, Targets::sources(rows)).block(rows);
            let words =
                DMatrix::from_iterator(size, size, block.iter().map(|it| (weight * it) as f32));
            values += &words;
            words
        };
        let words = texts.iter().map(|it| &**it).zip(&kernel.weights.texts).map(products).collect();
        (Self { kernel, placed, rows, images, decays, bumps, words }, values)
    }

    /// The gradient of Σ slope × K in the logarithm of each factor, and in the directions.
    pub fn gradient(mut self, slope: &DMatrix<f32>) -> Weights {
        let (size, stride, weights) = (self.rows.len(), self.decays.nrows(), &self.kernel.weights);
        let keys = Vec::from_iter(self.placed.iter().flat_map(|placed| {
            let keys = self.rows.iter().map(|&row| placed.keys[row as usize]);
            keys.chain(std::iter::repeat(f32::NAN)).take(stride)
        }));
        let curves = self.kernel.axes.partition_point(|axis| axis.is_curve());
        let factors = [weights.rough, weights.sharp, weights.smooth].map(|it| it as f32);
        let columns = [&mut self.decays, &mut self.bumps];
        let [decays, bumps] = columns.map(|it| it.as_mut_slice().par_chunks_mut(stride));
        let columns = (slope.as_slice().par_chunks(size), decays, bumps).into_par_iter();
        let pulls = columns.enumerate().with_min_len(SHARE).map(|(row, (slope, decays, bumps))| {
            let mut slope = slope.to_vec();
            slope.resize(stride, 0.0);
            let pairs = Pairs { row, slope: &slope, decays, bumps };
            dispatch!(level(), simd => pairs.pulls(simd, factors, &keys, curves))
        });
        let pulls: Vec<Pulls> = pulls.collect();

        // Each bump now holds the slope in its squared distance.
        let width = self.images.smooth(0).len();
        let coordinates = DMatrix::from_fn(width, size, |at, row| self.images.smooth(row)[at]);
        let mut smooth = &coordinates * self.bumps.rows(0, size);
        for ((mut column, own), pulls) in
            smooth.column_iter_mut().zip(coordinates.column_iter()).zip(&pulls)
        {
            column.axpy(-pulls.factors[2], &own, -1.0);
            column *= 4.0 / smooth_scale() as f32;
        }
        let total = |part: usize| pulls.iter().map(|it| f64::from(it.factors[part])).sum();
        let of_axis = |at| self.axis_gradient(at, &pulls, &smooth);
        Weights {
            rough: total(0),
            sharp: total(1),
            smooth: total(2),
            ridge: 0.0,
            texts: self.words.iter().map(|it| dot(it.as_slice(), slope.as_slice())).collect(),
            axes: (0..weights.axes.len()).into_par_iter().with_min_len(8).map(of_axis).collect(),
        }
    }

    fn axis_gradient(&self, at: usize, pulls: &[Pulls], smooth: &DMatrix<f32>) -> AxisWeights {
        let (axis, weights) = (&self.kernel.axes[at], &self.kernel.weights.axes[at]);
        let mut gradient = weights.zeroed();
        let heights = weights.heights();
        // What pulls on all the pieces below each knot.
        let mut wholes = vec![0.0; heights.len()];
        for ((&row, pulls), smooth) in self.rows.iter().zip(pulls).zip(smooth.column_iter()) {
            let position = f64::from(self.placed[at].positions[row as usize]);
            if position.is_nan() {
                continue;
            }
            let [rough, additive] = pulls.axes[at].map(f64::from);
            let (rough, additive) = (weights.rough * rough, weights.additive * additive);
            let height = if axis.is_curve() {
                let (piece, share) = piece(position, weights.rises.len());
                wholes[piece] += rough + additive;
                gradient.rises[piece] += share * (rough + additive);
                let soft = interpolate(&axis.softs, position);
                gradient.smooth += f64::from(smooth[at]) * weights.smooth.sqrt() * soft / 2.0;
                let along = &smooth.as_slice()[smooth.len() - DIRECTIONS..];
                for (sum, &pull) in gradient.directions.iter_mut().flatten().zip(along) {
                    *sum += soft * f64::from(pull);
                }
                interpolate(&heights, position)
            } else {
                gradient.rises[position as usize] += rough + additive;
                weights.rises[position as usize]
            };
            gradient.rough += height * rough;
            gradient.additive += height * additive;
        }
        let mut above = 0.0;
        for (piece, rise) in weights.rises.iter().enumerate().rev() {
            gradient.rises[piece] = rise * (gradient.rises[piece] + above);
            above += wholes[piece];
        }
        gradient
    }
}

#[inline(always)]
fn fill<S: Simd>(
    simd: S,
    images: &Images<f32>,
    rows: &[u32],
    lanes: &Lanes<f32>,
    mut outs: [&mut [f32]; 3],
) {
    let stride = outs[0].len() / rows.len();
    images.meet(
        simd,
        rows,
        lanes,
        #[inline(always)]
        |row, lane, Parts { decay, bump, value }: Parts<f32, S>| {
            for (out, part) in outs.iter_mut().zip([decay, bump, value]) {
                part.store_slice(&mut out[row * stride + lane..][..Vector::<f32, S>::LEN]);
            }
        },
    );
}

/// One row against all others.
struct Pairs<'a> {
    row: usize,
    slope: &'a [f32],
    decays: &'a mut [f32],
    bumps: &'a mut [f32],
}

/// The slope in what belongs to one row.
struct Pulls {
    /// Its share of that in the logarithms of the rough, sharp and smooth factors.
    factors: [f32; 3],
    /// That in its weighted height on each axis, in the rough part and in the additive one.
    axes: Vec<[f32; 2]>,
}

impl Pairs<'_> {
    /// Also turns each decay and bump into the slope in its exponent's distance.
    #[inline(always)]
    fn pulls<S: Simd>(self, simd: S, factors: [f32; 3], keys: &[f32], curves: usize) -> Pulls {
        let Self { row, slope, decays, bumps } = self;
        let (lanes, zero) = (Vector::<f32, S>::LEN, Vector::<f32, S>::splat(simd, 0.0));
        let mut sums = [zero; 3];
        let lines = decays.chunks_exact_mut(lanes).zip(bumps.chunks_exact_mut(lanes));
        for (slope, (decays, bumps)) in slope.chunks_exact(lanes).zip(lines) {
            let slope = load::<f32, S>(simd, slope);
            let decay = load::<f32, S>(simd, decays);
            let square = decay.max(LEAST_DECAY) * decay.max(LEAST_DECAY);
            let parts = [decay, square * square, load::<f32, S>(simd, bumps)];
            let mut terms = parts;
            for part in 0..3 {
                terms[part] = slope * parts[part] * factors[part];
                sums[part] += terms[part];
            }
            (-terms[1].mul_add(4.0, terms[0])).store_slice(decays);
            (-terms[2]).store_slice(bumps);
        }
        let factors = [total::<S>(sums[0]), total::<S>(sums[1]), total::<S>(sums[2])];
        let all = -(factors[0] + 4.0 * factors[1]);
        let mut axes = Vec::with_capacity(keys.len() / slope.len());
        for (axis, keys) in keys.chunks_exact(slope.len()).enumerate() {
            let key = Vector::<f32, S>::splat(simd, keys[row]);
            // Two vectors a step, to hide the latency of the sums.
            let mut sums = [[zero; 2]; 2];
            let mut lines = keys
                .chunks_exact(lanes)
                .zip(decays.chunks_exact(lanes))
                .zip(slope.chunks_exact(lanes));
            'lines: loop {
                for sums in &mut sums {
                    let Some(((keys, decays), slope)) = lines.next() else { break 'lines };
                    let keys = load::<f32, S>(simd, keys);
                    let counts = if axis < curves { key.simd_lt(keys) } else { key.simd_eq(keys) };
                    sums[0] += counts.select(load::<f32, S>(simd, decays), zero);
                    sums[1] += counts.select(load::<f32, S>(simd, slope), zero);
                }
            }
            let mut overlaps = [0, 1].map(|part| total::<S>(sums[0][part] + sums[1][part]));
            if axis < curves {
                // The lower row sets the overlap of a pair, which the matrix holds twice.
                overlaps = [2.0 * overlaps[0] + decays[row], 2.0 * overlaps[1] + slope[row]];
            }
            axes.push([2.0 * (all - overlaps[0]), overlaps[1]]);
        }
        Pulls { factors, axes }
    }
}

#[inline(always)]
fn total<S: Simd>(vector: Vector<f32, S>) -> f32 {
    vector.as_slice().iter().sum()
}
