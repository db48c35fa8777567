//! One look at some rows: the gradient there, and the gaps of two functions.

use rkbs_kernel::Result;
use rkbs_kernel::gram::is_worth_threads;
use rkbs_kernel::simd::dot;

use super::curvature::function_norm;
use super::embedder::Embedder;
use super::gap::Candidate;
use super::stopping::{objective_size, relative_gap};
use crate::loss::{DualRow, best_offset};

/// Until a wild target's coefficient is on its bound, the gap and the dual are both vast, and their
/// difference must not come out too low.
const GAP_ROUNDING: f64 = 1e-12;

pub(super) struct Survey {
    pub terms: Vec<DualRow>,
    /// The gradient's function, and its errors y − f(x) − offset.
    pub values: Vec<f64>,
    pub errors: Vec<f64>,
    /// What smoothing the norm adds to the gradient's gap.
    pub mismatch: f64,
    pub dual: f64,
    pub squared_norm: f64,
    /// The better of the two functions, its offset, and its objective if all rows were seen.
    pub u: Vec<f64>,
    pub offset: f64,
    pub primal: f64,
}

impl Survey {
    /// Looks at some `positions` of `all` terms, whose embedding is `v`. The first of the
    /// `functions` is the gradient.
    pub fn new(
        embedder: Embedder<'_>,
        all: &[DualRow],
        positions: &[usize],
        v: &[f64],
        functions: [&[f64]; 2],
    ) -> Result<Self> {
        let terms: Vec<DualRow> = positions.iter().map(|&position| all[position]).collect();
        let rows: Vec<usize> = terms.iter().map(|term| term.input as usize).collect();
        let (nodes, coefficients) = (embedder.nodes, functions.concat());
        let both = match coefficients.iter().all(|&u| u == 0.0) {
            true => vec![0.0; 2 * rows.len()],
            false => embedder.evaluate(&rows, &coefficients)?,
        };
        let dual_norm = nodes.norm(v);
        let total: f64 = all.iter().map(DualRow::gain).sum();
        let dual = dual_norm * dual_norm / 2.0 - total;
        let judge = |index: usize| {
            let values = Vec::from_iter(both[index..].iter().step_by(2).copied());
            let (u, offset) = (functions[index], best_offset(&terms, &values));
            let norm = function_norm(u, nodes.nodes().weights(), nodes.exponent().p());
            let candidate = Candidate { values, offset, norm, pairing: dot(u, v) };
            let (factor, gap) = candidate.best_multiple(&terms, dual_norm);
            (candidate, u, factor, gap)
        };
        let (first, second) = match is_worth_threads(200.0 * (rows.len() + v.len()) as f64) {
            true => rayon::join(|| judge(0), || judge(1)),
            false => (judge(0), judge(1)),
        };
        let (better, u, factor, gap) = if second.3 < first.3 { &second } else { &first };
        let (u, offset) = (u.iter().map(|u| factor * u).collect(), factor * better.offset);
        let (primal, gradient) = ((1.0 + GAP_ROUNDING) * gap - dual, first.0);
        let error = |(term, value): (&DualRow, &f64)| term.target - value - gradient.offset;
        let errors = terms.iter().zip(&gradient.values).map(error).collect();
        let mismatch = gradient.mismatch(1.0, dual_norm);
        Ok(Self {
            terms,
            values: gradient.values,
            errors,
            mismatch,
            dual,
            squared_norm: dual_norm * dual_norm,
            u,
            offset,
            primal,
        })
    }

    /// The relative gap to a function of this objective.
    pub fn gap(&self, primal: f64) -> f64 {
        relative_gap(primal + self.dual, self.size(primal))
    }

    pub fn size(&self, primal: f64) -> f64 {
        objective_size(primal, self.squared_norm)
    }
}
