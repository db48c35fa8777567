//! One Newton step: its direction by conjugate gradients, and its length.
//!
//! With pulls g and curvatures H, the changes Δ of the coefficients c and β of the offsets solve
//! (H⁻¹ + K) Δ + β = H⁻¹ (g − c), where c + Δ sums to zero. If ρ is the residual, ½ ρᵀHρ is the
//! duality gap that the step would leave if the loss were quadratic.

use rkbs_kernel::Result;
use rkbs_kernel::gram::LowRank;
use rkbs_kernel::simd::dot;

use super::losses::Losses;
use super::matrix::{Matrix, indefinite};
use super::point::{Point, add};
use super::precondition::{Answer, Curvatures, Preconditioner};
use crate::smo::Watch;

/// A step is found once its gap is this share of what it gains, since the curvatures then change.
const FORCING: f64 = 0.1;
/// After this many passes for one step, the preconditioner's rank is doubled.
const PATIENCE: u64 = 40;
const MOST_PASSES: u64 = 2000;
/// A squared norm further below zero than this share of its terms' size is no rounding.
const NEGATIVE: f64 = 1e-9;
const MOST_HALVINGS: i32 = 60;
const BISECTIONS: usize = 12;

pub(super) struct Search<'s, 'a> {
    pub matrix: &'s mut Matrix<'a>,
    pub low_rank: &'s mut LowRank,
    pub losses: &'s dyn Losses,
    /// A gap that is small enough.
    pub aim: f64,
    /// The count of the matrix's passes at which to give up.
    pub last_pass: u64,
    pub watch: Watch<'s>,
}

impl Search<'_, '_> {
    /// The step from a point, or `None` if rounding hides it.
    pub fn direction(&mut self, point: &Point) -> Result<Option<Point>> {
        let (values, outputs) = (point.values(), point.offsets.len());
        let pulls = self.losses.pulls(&values);
        let curvatures = self.losses.curvatures(&values, &point.coefficients);
        let curvatures = Curvatures { values: curvatures, outputs };
        let total_cost = self.losses.costs().iter().sum();
        let prepare = |low_rank: &LowRank| Preconditioner::new(low_rank, &curvatures, total_cost);
        let Some(mut inverse) = prepare(self.low_rank) else { return Ok(None) };
        let (mut step, mut residual) = self.guess(point, &pulls, &inverse)?;
        let (mut direction, mut last_size) = (vec![0.0; values.len()], f64::INFINITY);
        for pass in 1..=MOST_PASSES {
            let (rank, most) = (self.low_rank.width() - 1, self.matrix.most_rank(outputs));
            if pass % PATIENCE == 0 && rank < most {
                *self.low_rank = self.matrix.approximate(most.min(2 * rank))?;
                let Some(closer) = prepare(self.low_rank) else { return Ok(None) };
                (inverse, last_size) = (closer, f64::INFINITY);
            }
            let answer = inverse.solve(self.low_rank, inverse.softened.times(&residual), &[]);
            add(&mut step.offsets, 1.0, &answer.offsets);
            add(&mut residual, -1.0, &answer.offsets);
            let gap = dot(&residual, &curvatures.times(&residual)) / 2.0;
            let change = step.values();
            let gain = dot(&pulls, &change)
                - dot(&point.coefficients, &step.sums)
                - step.energy()
                - dot(&change, &curvatures.times(&change)) / 2.0;
            let forcing = if self.losses.is_quadratic() { f64::EPSILON } else { FORCING };
            let size = dot(&residual, &answer.change);
            if gap <= self.aim.max(forcing * gain)
                || size <= 0.0
                || self.matrix.passes >= self.last_pass
            {
                break;
            }
            let turn = size / std::mem::replace(&mut last_size, size);
            direction.iter_mut().zip(answer.change).for_each(|(old, new)| *old = new + turn * *old);
            let sums = self.matrix.times(&direction, false, self.watch)?;
            let mut image = curvatures.undo(&direction);
            add(&mut image, 1.0, &sums);
            let length = size / dot(&direction, &image);
            self.check_norm(&direction, &sums)?;
            if !(length > 0.0 && length.is_finite()) {
                return Ok(None);
            }
            add(&mut step.coefficients, length, &direction);
            add(&mut step.sums, length, &sums);
            add(&mut residual, -length, &image);
        }
        Ok(Some(step))
    }

    /// The step that is right for the approximate kernel, and its residual. It settles the rows without
    /// curvature and the sums of the coefficients, which later changes leave as they are.
    fn guess(
        &mut self,
        point: &Point,
        pulls: &[f64],
        inverse: &Preconditioner,
    ) -> Result<(Point, Vec<f64>)> {
        let remainders = &self.low_rank.remainders;
        let own_part = |vectors: &[f64]| {
            let rows = vectors.chunks_exact(point.offsets.len()).zip(remainders);
            Vec::from_iter(rows.flat_map(|(row, e)| row.iter().map(move |value| e * value)))
        };
        let mut wanted = pulls.to_vec();
        add(&mut wanted, -1.0, &point.coefficients);
        let resisted = inverse.softened.times(&own_part(&wanted));
        add(&mut wanted, -1.0, &resisted);
        let Answer { change, smooth: mut residual, offsets } =
            inverse.solve(self.low_rank, wanted, &point.surplus());
        add(&mut residual, 1.0, &own_part(&change));
        let sums = self.matrix.times(&change, false, self.watch)?;
        let step = Point { coefficients: change, sums, offsets, base: Vec::new() };
        add(&mut residual, -1.0, &step.values());
        Ok((step, residual))
    }

    fn check_norm(&self, coefficients: &[f64], sums: &[f64]) -> Result<()> {
        let (Matrix { gram, rows, is_single, .. }, square) =
            (&*self.matrix, dot(coefficients, sums));
        if *is_single || square >= 0.0 {
            return Ok(());
        }
        let terms = coefficients.chunks_exact(sums.len() / rows.len()).zip(rows);
        let size: f64 = terms.map(|(row, &at)| (dot(row, row) * gram.magnitude(at)).sqrt()).sum();
        if square < -NEGATIVE * size * size { Err(indefinite()) } else { Ok(()) }
    }
}

/// The whole step if that raises the primal objective by no more than `slack`, or else the share of it
/// at which the objective is least. It is judged by slopes, which stay exact beside a wild target's loss.
pub(super) fn length(losses: &dyn Losses, point: &Point, step: &Point, slack: f64) -> Option<f64> {
    let (values, change) = (point.values(), step.values());
    let (first, growth) = (dot(&point.coefficients, &step.sums), 2.0 * step.energy());
    let slope = |length: f64| {
        let mut moved = values.clone();
        add(&mut moved, length, &change);
        first + length * growth - dot(&losses.pulls(&moved), &change)
    };
    // A convex function rises over each half by at most its slope at the end of that half.
    if slope(0.5).midpoint(slope(1.0)) <= slack {
        return Some(1.0);
    }
    let mut short =
        (1..MOST_HALVINGS).map(|count| 0.5_f64.powi(count)).find(|&it| slope(it) < 0.0)?;
    let mut long = 2.0 * short;
    for _ in 0..BISECTIONS {
        let middle = short.midpoint(long);
        *(if slope(middle) < 0.0 { &mut short } else { &mut long }) = middle;
    }
    // At the far end, the rows that stopped the step have their curvature for the next one.
    Some(long)
}
