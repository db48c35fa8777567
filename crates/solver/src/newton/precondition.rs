//! Solving a Newton step exactly for a kernel of low rank plus a diagonal, by Woodbury's identity.

use rkbs_kernel::algebra::{DMatrix, inverse_root};
use rkbs_kernel::gram::LowRank;

/// A free offset has no stiffness of its own. This share of the rows' keeps its equation solvable.
const OFFSET_STIFFNESS: f64 = 1e-14;
/// Where no row has any curvature, the offset moves as if this share of the costs were one.
const FLAT_STIFFNESS: f64 = 1e-6;

/// Each row's symmetric matrix, in the form of [`Losses::curvatures`](super::Losses::curvatures).
#[derive(PartialEq)]
pub(super) struct Curvatures {
    pub values: Vec<f64>,
    pub outputs: usize,
}

impl Curvatures {
    pub fn times(&self, vectors: &[f64]) -> Vec<f64> {
        let mut products = Vec::from_iter(self.values.iter().zip(vectors).map(|(h, v)| h * v));
        if self.outputs > 1 {
            let rows = self.values.chunks_exact(self.outputs);
            for (row, products) in rows.zip(products.chunks_exact_mut(self.outputs)) {
                let mean = products.iter().sum::<f64>() / total(row);
                products.iter_mut().zip(row).for_each(|(product, h)| *product -= h * mean);
            }
        }
        products
    }

    /// Vectors of which the given ones are the products.
    pub fn undo(&self, products: &[f64]) -> Vec<f64> {
        self.values.iter().zip(products).map(|(&h, v)| if h > 0.0 { v / h } else { 0.0 }).collect()
    }
}

/// A sum that can be divided by.
fn total(row: &[f64]) -> f64 {
    row.iter().sum::<f64>().max(f64::MIN_POSITIVE)
}

/// With H the curvatures, U the low rank and E its remainders, it solves for a change Δ of the
/// coefficients, and weights y whose first is the offset's change: Δ + H (E Δ + U y) = r.
pub(super) struct Preconditioner {
    /// (H⁻¹ + E)⁻¹.
    pub softened: Curvatures,
    /// The inverse root of the matrix that y is solved from.
    root: DMatrix<f64>,
}

pub(super) struct Answer {
    pub change: Vec<f64>,
    /// U y.
    pub smooth: Vec<f64>,
    pub offsets: Vec<f64>,
}

impl Preconditioner {
    /// It is `None` if the curvatures are too large for `f64`.
    pub fn new(low_rank: &LowRank, curvatures: &Curvatures, total_cost: f64) -> Option<Self> {
        let (outputs, width) = (curvatures.outputs, low_rank.width());
        let rows = curvatures.values.chunks_exact(outputs).zip(&low_rank.remainders);
        let values =
            Vec::from_iter(rows.flat_map(|(row, e)| row.iter().map(move |h| h / (1.0 + h * e))));
        let sum: f64 = values.iter().sum();
        let stiffness =
            if sum > 0.0 { OFFSET_STIFFNESS * sum } else { FLAT_STIFFNESS * total_cost };
        let mut core = DMatrix::identity(outputs * width, outputs * width);
        for (output, first) in (0..outputs).map(|output| (output, output * width)) {
            core[(first, first)] = stiffness;
            let roots =
                Vec::from_iter(values.iter().skip(output).step_by(outputs).map(|h| h.sqrt()));
            let mut own = core.view_mut((first, first), (width, width));
            own += low_rank.squares(&roots, 1);
        }
        if outputs > 1 {
            let mut links = values.clone();
            for row in links.chunks_exact_mut(outputs) {
                let size = total(row).sqrt();
                row.iter_mut().for_each(|link| *link /= size);
            }
            core -= low_rank.squares(&links, outputs);
            // Moving all offsets alike changes nothing, so that direction is held still.
            let mut offsets =
                core.view_with_steps_mut((0, 0), (outputs, outputs), (width - 1, width - 1));
            offsets.add_scalar_mut(sum / outputs as f64);
        }
        Some(Self { softened: Curvatures { values, outputs }, root: inverse_root(core.as_view())? })
    }

    /// Solves for `shrunk` = (I + H E)⁻¹ r, so that each output's changes cancel its `surplus`.
    pub fn solve(&self, low_rank: &LowRank, mut shrunk: Vec<f64>, surplus: &[f64]) -> Answer {
        let mut sums = low_rank.project(&shrunk, self.softened.outputs);
        sums.iter_mut().step_by(low_rank.width()).zip(surplus).for_each(|(sum, more)| *sum += more);
        let weights = self.root.tr_mul(&(&self.root * DMatrix::from_vec(sums.len(), 1, sums)));
        let smooth = low_rank.expand(weights.as_slice());
        shrunk
            .iter_mut()
            .zip(self.softened.times(&smooth))
            .for_each(|(change, less)| *change -= less);
        let offsets = weights.iter().step_by(low_rank.width()).copied().collect();
        Answer { change: shrunk, smooth, offsets }
    }
}
