//! Nyström's approximation of the kernel's matrix among some sources.

use rayon::prelude::*;

use super::interface::{Gram, Targets};
use super::packed::Packed;
use crate::algebra::{DMatrix, inverse_root, symmetric_product};
use crate::conformance::evenly_spaced;
use crate::simd::dot;

/// The points that one thread takes at a time.
const BLOCK: usize = 512;
/// A sum of matrices over the blocks is cut into this many parts, whatever the threads.
const PARTS: usize = 4;
/// Shares of its diagonal to add to the pivots' matrix, since pivots may depend on each other.
const JITTERS: [f64; 3] = [1e-11, 1e-7, 1e-3];

/// A matrix U with a row for each point. Its first column is all ones, which stands for an offset.
/// The product of its other columns with their transpose is near the kernel's matrix.
///
/// Several vectors are held as `outputs` numbers for each point in turn. Their weights are held as
/// one number for each column of U, for each output in turn.
pub struct LowRank {
    blocks: Vec<DMatrix<f64>>,
    /// What the product lacks of each point's K(x, x).
    pub remainders: Vec<f64>,
}

impl LowRank {
    /// The approximation through `rank` of the points, or `None` if the kernel is indefinite on them.
    pub fn new(gram: &dyn Gram, points: &[u32], rank: usize) -> Option<Self> {
        let pivots = Vec::from_iter(evenly_spaced(points.len(), rank).iter().map(|&at| points[at]));
        let rank = pivots.len();
        let with_pivots = |points: &[u32]| {
            let values = Packed::<f64>::new(gram, Targets::sources(points)).block(&pivots);
            DMatrix::from_vec(points.len(), rank, values)
        };
        let among = with_pivots(&pivots);
        let root = JITTERS.iter().find_map(|jitter| {
            let sizes =
                among.map_diagonal(|value| value + jitter * value.abs() + f64::MIN_POSITIVE);
            let mut among = among.clone();
            among.set_diagonal(&sizes);
            inverse_root(among.as_view())
        });
        let root = root?.transpose();
        let block = |points: &[u32]| {
            let mut block = DMatrix::repeat(points.len(), 1 + rank, 1.0);
            block.columns_mut(1, rank).gemm(1.0, &with_pivots(points), &root, 0.0);
            let mut left = Vec::from_iter(points.iter().map(|&point| gram.diagonal(point)));
            for column in columns(&block).skip(1) {
                left.iter_mut().zip(column).for_each(|(left, value)| *left -= value * value);
            }
            (block, left)
        };
        let (blocks, left): (Vec<_>, Vec<_>) = points.par_chunks(BLOCK).map(block).unzip();
        Some(Self { blocks, remainders: left.iter().flatten().map(|left| left.max(0.0)).collect() })
    }

    /// The columns of U.
    pub fn width(&self) -> usize {
        self.blocks.first().map_or(1, DMatrix::ncols)
    }

    /// Uᵀ times each vector.
    pub fn project(&self, vectors: &[f64], outputs: usize) -> Vec<f64> {
        let of_block = |(block, vectors): (&DMatrix<f64>, &[f64])| {
            let mut weights = Vec::with_capacity(outputs * self.width());
            for output in 0..outputs {
                let vector = Vec::from_iter(vectors.iter().skip(output).step_by(outputs).copied());
                weights.extend(columns(block).map(|column| dot(column, &vector)));
            }
            weights
        };
        let blocks = self.blocks.par_iter().zip(vectors.par_chunks(BLOCK * outputs));
        let mut sums = vec![0.0; outputs * self.width()];
        for weights in blocks.map(of_block).collect::<Vec<_>>() {
            sums.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += weight);
        }
        sums
    }

    /// U times each output's weights.
    pub fn expand(&self, weights: &[f64]) -> Vec<f64> {
        let outputs = weights.len() / self.width();
        let mut vectors = vec![0.0; self.remainders.len() * outputs];
        let blocks = self.blocks.par_iter().zip(vectors.par_chunks_mut(BLOCK * outputs));
        blocks.for_each(|(block, vectors)| {
            for (output, weights) in weights.chunks_exact(self.width()).enumerate() {
                let mut sums = vec![0.0; block.nrows()];
                for (column, weight) in columns(block).zip(weights) {
                    sums.iter_mut().zip(column).for_each(|(sum, value)| *sum += weight * value);
                }
                vectors
                    .chunks_exact_mut(outputs)
                    .zip(sums)
                    .for_each(|(row, sum)| row[output] = sum);
            }
        });
        vectors
    }

    /// ZᵀZ, where Z is U once for each output, side by side, with its rows times that output's factors.
    pub fn squares(&self, factors: &[f64], outputs: usize) -> DMatrix<f64> {
        let size = outputs * self.width();
        let add_block = |sum: DMatrix<f64>, (block, factors): (&DMatrix<f64>, &[f64])| {
            let mut scaled = Vec::with_capacity(block.nrows() * size);
            for output in 0..outputs {
                let factors = Vec::from_iter(factors.iter().skip(output).step_by(outputs).copied());
                for column in columns(block) {
                    scaled
                        .extend(column.iter().zip(&factors).map(|(value, factor)| value * factor));
                }
            }
            let scaled = DMatrix::from_vec(block.nrows(), size, scaled);
            sum + symmetric_product(&scaled.transpose(), &scaled)
        };
        let of_part = |part: usize| {
            let blocks = self.blocks.iter().zip(factors.chunks(BLOCK * outputs));
            blocks.skip(part).step_by(PARTS).fold(DMatrix::zeros(size, size), add_block)
        };
        let parts: Vec<_> =
            (0..PARTS.min(self.blocks.len())).into_par_iter().map(of_part).collect();
        parts.into_iter().fold(DMatrix::zeros(size, size), |sum, part| sum + part)
    }
}

fn columns(block: &DMatrix<f64>) -> impl Iterator<Item = &[f64]> {
    block.as_slice().chunks_exact(block.nrows())
}
