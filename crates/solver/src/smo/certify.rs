//! The final check of the stopping rule, and reading off the solution.

use rkbs_kernel::gram::Sums;
use rkbs_kernel::simd::Float;
use rkbs_kernel::{Result, ensure};

use super::engine::is_costly;
use super::inner::middle;
use super::problem::NOT_FINITE;
use super::product::{add_product, add_symmetric_product};
use super::state::{Extremes, Openings, State};
use super::{Problem, Solution, Watch};
use crate::Status;

/// Roundings allowed for each `f64` update: of the kernel value, its product and its sum.
const DOUBLE_ROUNDINGS: f64 = 256.0;

/// Roundings allowed for each term of a fresh gradient. This is an estimate, not a worst case.
const FRESH_ROUNDINGS: f64 = 4.0;

impl State<'_> {
    /// An upper bound on the gap over all points. Each point whose rounding bound lets it hold an
    /// extreme score gets a fresh gradient in `f64`, unless the bound is trifling. So does every
    /// support vector if rounding could show in the objective, as it does when C is large.
    pub fn certify(&mut self, problem: &Problem, tolerance: f64, watch: Watch<'_>) -> Result<f64> {
        self.settle_doubts();
        let surely_reached = self.shifted_extremes(-1.0);
        let noise = f32::UNIT * self.kernel_scale * self.weight_norm().powi(2);
        let blurs_objective = noise > 3e-4 * tolerance.min(1e-3) * self.objective(problem).abs();
        let is_doubtful = |&position: &usize| {
            let (sum, doubt) = (self.sums[position], self.doubts[position]);
            let may_be_extreme = |(group, &[highest, lowest]): (&Openings, &[f64; 2])| {
                let (rise, fall) = (group.rise[position], group.fall[position]);
                (rise.is_finite() && rise - sum + doubt >= highest)
                    || (fall.is_finite() && fall - sum - doubt <= lowest)
            };
            let in_objective =
                blurs_objective && self.weights[self.order[position] as usize] != 0.0;
            doubt > 1e-4 * tolerance
                && (in_objective || self.openings.iter().zip(&surely_reached.0).any(may_be_extreme))
        };
        self.refresh((0..self.len()).filter(is_doubtful).collect(), problem, watch)?;
        ensure!(self.sums.iter().all(|sum| sum.is_finite()), Data, "{NOT_FINITE}");
        Ok(self.shifted_extremes(1.0).gap().clamp(0.0, f64::MAX))
    }

    /// Recomputes the sums at some positions from all support vectors, in `f64`.
    fn refresh(
        &mut self,
        positions: Vec<usize>,
        problem: &Problem,
        watch: Watch<'_>,
    ) -> Result<()> {
        let weight_at = |position: usize| self.weights[self.order[position] as usize];
        let terms = |positions: &[usize]| -> (Vec<u32>, Vec<f64>) {
            let weights = positions.iter().map(|&position| weight_at(position)).collect();
            (self.sources_at(positions.iter().copied()), weights)
        };
        // Points that are both sources and targets meet each other once, if that saves anything.
        let mirrors = is_costly(self.gram);
        let (both, targets_only): (Vec<usize>, Vec<usize>) =
            positions.into_iter().partition(|&position| mirrors && weight_at(position) != 0.0);
        let is_source_only =
            |position: &usize| weight_at(*position) != 0.0 && both.binary_search(position).is_err();
        let (sources, weights) = terms(&Vec::from_iter((0..self.len()).filter(is_source_only)));
        let (shared, shared_weights) = terms(&both);
        let positions = [both, targets_only].concat();
        let (targets, mut fresh) =
            (self.sources_at(positions.iter().copied()), vec![0.0; positions.len()]);
        let gram = self.gram;
        add_product::<f64>(
            gram,
            &sources,
            &weights,
            &targets,
            &mut Sums::plain(&mut fresh),
            watch,
        )?;
        let ((among, beyond), rest) = (fresh.split_at_mut(shared.len()), &targets[shared.len()..]);
        add_symmetric_product(gram, &shared, &shared_weights, among, watch)?;
        add_product::<f64>(gram, &shared, &shared_weights, rest, &mut Sums::plain(beyond), watch)?;
        let total: f64 = self.weights.iter().zip(&self.lengths).map(|(w, len)| w.abs() * len).sum();
        for (position, sum) in positions.into_iter().zip(fresh) {
            let point = self.order[position] as usize;
            let size = self.lengths[point] * total + problem.variables[point].linear.abs();
            self.sums[position] = sum;
            self.doubts[position] = (FRESH_ROUNDINGS * f64::UNIT * size).min(f64::MAX);
        }
        Ok(())
    }

    /// Turns the updates since the last check into bounds on each sum's error.
    fn settle_doubts(&mut self) {
        let [single, double] = std::mem::take(&mut self.travel);
        let longest = self.lengths.iter().copied().fold(0.0, f64::max);
        let common = DOUBLE_ROUNDINGS * f64::UNIT * longest * longest * double;
        for ((doubt, mass), &point) in self.doubts.iter_mut().zip(&mut self.masses).zip(&self.order)
        {
            *doubt += common;
            if single > 0.0
                && let Some(rounding) = self.gram.single_rounding_at(self.sources[point as usize])
            {
                *doubt +=
                    rounding.relative * std::mem::take(mass).abs() + rounding.absolute * single;
            }
        }
    }

    /// The part of the gap that is owed to error bounds.
    pub fn uncertainty(&self) -> f64 {
        self.shifted_extremes(1.0).gap() - self.extremes_of_all().gap()
    }

    /// The extremes if every error lies outward (+1) or inward (−1).
    fn shifted_extremes(&self, outward: f64) -> Extremes {
        let of = |Openings { rise, fall }: &Openings| {
            (0..self.len()).fold([f64::NEG_INFINITY, f64::INFINITY], |[highest, lowest], at| {
                let (sum, shift) = (self.sums[at], outward * self.doubts[at]);
                [highest.max(rise[at] - sum + shift), lowest.min(fall[at] - sum - shift)]
            })
        };
        Extremes(self.openings.iter().map(of).collect())
    }

    fn objective(&self, problem: &Problem) -> f64 {
        let terms = problem.variables.iter().zip(&self.beta).enumerate();
        terms
            .map(|(index, (variable, value))| {
                value * (self.sums[self.position_of(index)] / 2.0 + variable.linear)
            })
            .sum()
    }

    pub fn solution(
        &self,
        problem: &Problem,
        status: Status,
        gap: f64,
        steps: u64,
    ) -> Result<Solution> {
        let (objective, mut free) = (self.objective(problem), [(0.0, 0.0); 2]);
        for (index, (variable, &value)) in problem.variables.iter().zip(&self.beta).enumerate() {
            let sum = self.sums[self.position_of(index)];
            if variable.is_free_at(value) {
                let (total, count) = &mut free[usize::from(variable.group)];
                (*total, *count) = (*total - sum - variable.linear, *count + 1.0);
            }
        }
        ensure!(objective.is_finite(), Data, "{NOT_FINITE}");
        let (mut offsets, mut highest) = ([0.0; 2], [f64::NEG_INFINITY; 2]);
        for (group, ends) in self.extremes_of_all().0.into_iter().enumerate() {
            // With no free variable, any offset between the two ends is optimal.
            let (total, count) = free[group];
            offsets[group] = if count > 0.0 { total / count } else { middle(ends) };
            highest[group] = ends[0];
        }
        Ok(Solution {
            weights: self.weights.clone(),
            offsets,
            highest,
            objective,
            gap,
            steps,
            status,
        })
    }
}
