//! The direction of a Newton step: from the Hessian itself where the features are few, and otherwise
//! by conjugate gradients.

use rayon::prelude::*;
use rkbs_kernel::algebra::{DMatrix, inverse_root, symmetric_product};
use rkbs_kernel::conformance::evenly_spaced;
use rkbs_kernel::simd::dot;
use rkbs_kernel::{Result, Row};

use super::descent::Descent;
use super::design::{Design, add_row};

/// The most features whose Hessian is formed, if they are sparse and if they are dense.
const MOST_FEATURES: [usize; 2] = [160, 1024];
/// It is estimated from at most so many rows for each feature,
const ROWS_PER_FEATURE: usize = 600;
/// and fewer if that would take more than this many products, but no fewer than this.
const MOST_PRODUCTS: usize = 1 << 29;
const LEAST_ROWS_PER_FEATURE: usize = 16;
/// The rows that a diagonal is estimated from.
const DIAGONAL_ROWS: usize = 100_000;
/// With more features than rows, most of the curvature is the norm's. The rows' then counts by this.
const WIDE_SHARE: f64 = 0.01;
const BLOCK: usize = 256;
const MOST_PARTS: usize = 16;
/// Features may depend on each other, so the diagonal grows by this share.
const JITTER: f64 = 1e-13;
/// A free offset that no row holds moves as if this share of a row did.
const FLAT_STIFFNESS: f64 = 1e-3;
/// Conjugate gradients leave this share of the distance, since the curvature then changes.
const FORCING: f64 = 0.01;
const MOST_PASSES: usize = 500;

/// Whether the Hessian of these points is formed.
pub(super) fn is_narrow(design: &Design) -> bool {
    design.width() <= MOST_FEATURES[usize::from(!design.points.is_sparse())]
}

/// The rows that have curvature.
pub(super) struct Curvature<'d, 'a> {
    descent: &'d Descent<'a>,
    rows: Vec<u32>,
    curvatures: Vec<f64>,
}

/// Roughly the Hessian's inverse.
enum Inverse {
    /// W, where that is WᵀW.
    Root(DMatrix<f64>),
    /// What to divide by.
    Diagonal(Vec<f64>),
}

impl<'d, 'a> Curvature<'d, 'a> {
    /// Among one row in `stride`, each of which stands for so many.
    fn new(descent: &'d Descent<'a>, stride: usize) -> Self {
        let Descent { rows, values, terms, .. } = descent;
        let of_row = |at: usize| stride as f64 * terms.at(stride * at, values[stride * at])[1];
        let places = (0..values.len().div_ceil(stride)).into_par_iter().with_min_len(1 << 13);
        let mut curvatures: Vec<f64> = places.map(of_row).collect();
        let curved = rows.iter().step_by(stride).zip(&curvatures).filter(|row| *row.1 > 0.0);
        let rows = curved.map(|row| *row.0).collect();
        curvatures.retain(|&curvature| curvature > 0.0);
        Self { descent, rows, curvatures }
    }

    /// The step. An estimated Hessian gives it alone while it `is_trusted`.
    pub fn direction(descent: &'d Descent<'a>, aim: f64, is_trusted: bool) -> Result<Vec<f64>> {
        let size = descent.design.width() + 1;
        let most = (MOST_PRODUCTS / (size * size))
            .clamp(LEAST_ROWS_PER_FEATURE * size, ROWS_PER_FEATURE * size);
        // A smooth loss curves at most rows, so a sample of them need not be sought.
        let is_sampled = is_trusted && is_narrow(descent.design) && descent.terms.loss.is_smooth();
        let stride = if is_sampled { (descent.rows.len() / most).max(1) } else { 1 };
        let sample = Self::new(descent, stride);
        match stride > 1 && 4 * sample.rows.len() < most {
            true => Self::new(descent, 1).step(aim, most, is_trusted),
            false => sample.step(aim, most, is_trusted),
        }
    }

    fn step(&self, aim: f64, most: usize, is_trusted: bool) -> Result<Vec<f64>> {
        let Descent { design, gradient, watch, .. } = self.descent;
        let (size, root) =
            (design.width() + 1, is_narrow(design).then(|| self.root(most)).flatten());
        let is_enough = root.is_some() && (is_trusted || self.rows.len() <= most);
        let inverse = root.map_or_else(|| Inverse::Diagonal(self.diagonal()), Inverse::Root);
        let mut residual = Vec::from_iter(gradient.iter().map(|slope| -slope));
        let mut direction = inverse.times(&residual);
        if is_enough {
            return Ok(direction);
        }
        let goal = (FORCING * self.descent.distance(gradient)).max(aim / 2.0);
        let (mut step, mut values) = (vec![0.0; size], vec![0.0; self.rows.len()]);
        let mut energy = dot(&residual, &direction);
        for pass in 0..MOST_PASSES {
            watch(None)?;
            let sums = design
                .pass(&self.rows, &direction, &mut values, |at, it| -self.curvatures[at] * it);
            let image = self.descent.less(&direction, &sums);
            let length = energy / dot(&direction, &image);
            if !(length > 0.0 && length.is_finite()) {
                return Ok(if pass == 0 { direction } else { step });
            }
            add_row(&mut step, length, Row::dense(&direction));
            add_row(&mut residual, -length, Row::dense(&image));
            if self.descent.distance(&residual) <= goal {
                break;
            }
            let next = inverse.times(&residual);
            let earlier = std::mem::replace(&mut energy, dot(&residual, &next));
            direction
                .iter_mut()
                .zip(next)
                .for_each(|(old, new)| *old = new + energy / earlier * *old);
        }
        Ok(step)
    }

    /// At most so many rows, each with the curvature of those that it stands for.
    fn some(&self, most: usize) -> Vec<(Row<'a>, f64)> {
        let chosen = evenly_spaced(self.rows.len(), most);
        let share = self.rows.len() as f64 / chosen.len() as f64;
        let points = &self.descent.design.points;
        chosen
            .into_iter()
            .map(|at| (points.row(self.rows[at] as usize), share * self.curvatures[at]))
            .collect()
    }

    /// The curvature in the offset, given that of the rows.
    fn of_offset(&self, of_rows: f64) -> f64 {
        match self.descent.stiffness {
            0.0 => of_rows.max(FLAT_STIFFNESS * self.descent.terms.give_of(0)),
            stiffness => of_rows + if stiffness.is_finite() { stiffness } else { 1.0 },
        }
    }

    fn root(&self, most: usize) -> Option<DMatrix<f64>> {
        let (rows, last) = (self.some(most), self.descent.design.width());
        let (zero, reach) =
            (|| DMatrix::zeros(last + 1, last + 1), f64::from(self.descent.stiffness.is_finite()));
        let add_block = |sum: DMatrix<f64>, rows: &[(Row<'_>, f64)]| {
            let mut block = DMatrix::zeros(last + 1, rows.len());
            for (column, &(row, curvature)) in block.as_mut_slice().chunks_mut(last + 1).zip(rows) {
                add_row(column, curvature.sqrt(), row);
                column[last] = reach * curvature.sqrt();
            }
            sum + symmetric_product(&block, &block.transpose())
        };
        let part = rows.len().div_ceil(MOST_PARTS).max(4 * BLOCK);
        let parts: Vec<_> =
            rows.par_chunks(part).map(|rows| rows.chunks(BLOCK).fold(zero(), add_block)).collect();
        let mut hessian = parts.into_iter().fold(zero(), |sum, part| sum + part);
        for at in 0..=last {
            let own = hessian[(at, at)] * (1.0 + JITTER);
            hessian[(at, at)] = if at < last { own + 1.0 } else { self.of_offset(own) };
        }
        inverse_root(hessian.as_view())
    }

    fn diagonal(&self) -> Vec<f64> {
        let (last, rows) = (self.descent.design.width(), self.some(DIAGONAL_ROWS));
        let share = if last > self.descent.rows.len() { WIDE_SHARE } else { 1.0 };
        let mut diagonal = vec![1.0; last + 1];
        for &(row, curvature) in &rows {
            row.entries().for_each(|(at, value)| diagonal[at] += share * curvature * value * value);
        }
        diagonal[last] = self.of_offset(share * rows.iter().map(|row| row.1).sum::<f64>());
        diagonal
    }
}

impl Inverse {
    fn times(&self, vector: &[f64]) -> Vec<f64> {
        match self {
            Self::Root(root) => {
                let vector = DMatrix::from_column_slice(vector.len(), 1, vector);
                root.tr_mul(&(root * vector)).as_slice().to_vec()
            }
            Self::Diagonal(diagonal) => vector.iter().zip(diagonal).map(|(a, b)| a / b).collect(),
        }
    }
}
