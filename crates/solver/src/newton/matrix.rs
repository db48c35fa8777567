//! The kernel's matrix among the rows of a problem, and its approximation, within a memory budget.

use rkbs_kernel::gram::{Gram, LowRank, Targets, Triangle};
use rkbs_kernel::{Error, Result, error};

use crate::smo::{Watch, check_finite};

/// The approximation may take one part in this many of the budget.
const BUDGET_PARTS: usize = 6;
/// The first rank, over the root of the rows for each output. A preconditioner then takes about as long
/// to make as a few products do.
const RANK_FACTOR: f64 = 2.0;
/// A quadratic loss makes only one.
const QUADRATIC_RANK_FACTOR: f64 = 3.0;
const LEAST_RANK: usize = 32;
const MOST_RANK: usize = 1024;
/// The products of a factored kernel are so cheap that a high rank would not pay.
const MOST_FACTORED_RANK: usize = 128;
/// The rank times the outputs, which is the size of a matrix to invert, grows no further than this.
const MOST_UNKNOWNS: usize = 2048;

pub(crate) fn indefinite() -> Error {
    error!(
        Parameter,
        "a smooth loss needs a positive definite kernel, which this one is not",
        hint = "use the hinge or the epsilon loss, or another kernel"
    )
}

/// The bytes of cache that a problem on this many rows could use.
pub(crate) fn cache_need(gram: &dyn Gram, rows: usize) -> usize {
    let size = if gram.single_rounding().is_some() { size_of::<f32>() } else { size_of::<f64>() };
    let triangle = if gram.factored().is_some() { 0 } else { Triangle::values(rows) * size };
    let approximation = rows * size_of::<f64>() * rows.min(highest_rank(gram));
    (triangle + approximation).max(BUDGET_PARTS * approximation)
}

fn highest_rank(gram: &dyn Gram) -> usize {
    if gram.factored().is_some() { MOST_FACTORED_RANK } else { MOST_RANK }
}

pub(super) struct Matrix<'a> {
    pub gram: &'a dyn Gram,
    pub rows: Vec<u32>,
    triangle: Triangle<'a>,
    triangle_bytes: usize,
    pub is_single: bool,
    most_rank: usize,
    /// The products so far.
    pub passes: u64,
}

impl<'a> Matrix<'a> {
    pub fn new(gram: &'a dyn Gram, rows: &[u32], bytes: usize) -> Result<Self> {
        check_finite(rows.iter().all(|&row| gram.diagonal(row).is_finite()))?;
        let column = rows.len().max(1) * size_of::<f64>();
        let most_rank = (bytes / BUDGET_PARTS / column).clamp(LEAST_RANK, highest_rank(gram));
        let most_rank = most_rank.min(rows.len());
        let triangle_bytes = bytes.saturating_sub(most_rank * column);
        let is_single = gram.factored().is_none() && gram.single_rounding().is_some();
        let triangle = match is_single {
            true => Triangle::single(gram, rows, triangle_bytes),
            false => Triangle::double(gram, rows, triangle_bytes),
        };
        Ok(Self {
            gram,
            rows: rows.to_vec(),
            triangle,
            triangle_bytes,
            is_single,
            most_rank,
            passes: 0,
        })
    }

    /// Goes on in `f64`, and tells whether that is a change.
    pub fn sharpen(&mut self) -> bool {
        if self.is_single {
            self.triangle = Triangle::double(self.gram, &self.rows, self.triangle_bytes);
        }
        std::mem::take(&mut self.is_single)
    }

    pub fn first_rank(&self, outputs: usize, is_quadratic: bool) -> usize {
        let factor = if is_quadratic { QUADRATIC_RANK_FACTOR } else { RANK_FACTOR };
        let rank = match self.gram.factored() {
            Some(_) => LEAST_RANK,
            None => (factor * (self.rows.len() as f64 / outputs as f64).sqrt()) as usize,
        };
        rank.min(self.most_rank(outputs)).max(1)
    }

    pub fn most_rank(&self, outputs: usize) -> usize {
        self.most_rank.min(MOST_UNKNOWNS / outputs)
    }

    pub fn approximate(&self, rank: usize) -> Result<LowRank> {
        LowRank::new(self.gram, &self.rows, rank).ok_or_else(indefinite)
    }

    /// The matrix times a vector for each output, in `f64` if it must be exact.
    pub fn times(&mut self, vectors: &[f64], is_exact: bool, watch: Watch<'_>) -> Result<Vec<f64>> {
        self.passes += 1;
        let (outputs, watch) = (vectors.len() / self.rows.len(), &|| watch(None));
        let products = if let Some(factored) = self.gram.factored() {
            let mut products = vec![0.0; vectors.len()];
            for output in 0..outputs {
                let vector = Vec::from_iter(vectors.iter().skip(output).step_by(outputs).copied());
                let (weights, mut sums) =
                    (factored.combine(&self.rows, &vector), vec![0.0; vector.len()]);
                factored.add_products(&weights, Targets::sources(&self.rows), &mut sums);
                products
                    .chunks_exact_mut(outputs)
                    .zip(sums)
                    .for_each(|(row, sum)| row[output] = sum);
                watch()?;
            }
            products
        } else if is_exact && self.is_single {
            Triangle::double(self.gram, &self.rows, 0).times(vectors, outputs, watch)?
        } else {
            self.triangle.times(vectors, outputs, watch)?
        };
        check_finite(products.iter().all(|product| product.is_finite()))?;
        Ok(products)
    }
}
