//! The final check of the stopping rule, and reading off the solution. docs/rounding.md derives
//! the error bounds.

use rkbs_kernel::Result;
use rkbs_kernel::gram::{Sums, Triangle};
use rkbs_kernel::simd::Float;

use super::problem::{Problem, Solution, Watch, check_finite};
use super::product::add_product;
use super::state::{Extremes, LinearTerms, Pair, State};
use crate::Status;

/// Roundings allowed for each `f64` update: of the kernel value, its product and its sum.
const UPDATE_ROUNDINGS: f64 = 256.0;

/// Roundings allowed for each term of a fresh gradient. This is an estimate, not a worst case.
const FRESH_ROUNDINGS: f64 = 4.0;

/// An error bound below this share of the tolerance is not worth a fresh gradient.
const TRIFLING_ERROR: f64 = 1e-4;

/// The objective's relative error may be this share of the tolerance, or of [`LOOSEST_TOLERANCE`].
const OBJECTIVE_ERROR: f64 = 3e-4;
const LOOSEST_TOLERANCE: f64 = 1e-3;

/// Among fewer points, a triangle of kernel values is no cheaper than the square.
const FEWEST_MIRRORED: usize = 128;

impl State<'_> {
    /// An upper bound on the gap over all points. Each point whose error bound lets it be in the
    /// most violating pair gets a fresh gradient in `f64`, unless the bound is trifling. So does
    /// every support vector if rounding could show in the objective, as it does when C is large.
    pub fn certify(&mut self, problem: &Problem, tolerance: f64, watch: Watch<'_>) -> Result<f64> {
        self.settle_error_bounds();
        let surely_reached = self.shifted_extremes(-1.0);
        let noise = f32::UNIT * self.kernel_scale * self.weight_norm().powi(2);
        let allowed = OBJECTIVE_ERROR * tolerance.min(LOOSEST_TOLERANCE);
        let blurs_objective = noise > allowed * self.objective(problem).abs();
        let is_doubtful = |&at: &usize| {
            let error = self.error_bounds[at];
            let may_be_extreme = |(LinearTerms { up, down }, worst): (&LinearTerms, &Pair)| {
                (up[at].is_finite() && up[at] + self.sums[at] - error <= worst.up)
                    || (down[at].is_finite() && down[at] + self.sums[at] + error >= worst.down)
            };
            error > TRIFLING_ERROR * tolerance
                && ((blurs_objective && self.weight_at(at) != 0.0)
                    || self.linear.iter().zip(&surely_reached.0).any(may_be_extreme))
        };
        self.refresh((0..self.len()).filter(is_doubtful).collect(), problem, watch)?;
        check_finite(self.sums.iter().all(|sum| sum.is_finite()))?;
        Ok(self.shifted_extremes(1.0).gap().clamp(0.0, f64::MAX))
    }

    fn weight_at(&self, position: usize) -> f64 {
        self.weights[self.order[position] as usize]
    }

    /// Recomputes the sums at some positions from all support vectors, in `f64`.
    fn refresh(&mut self, at: Vec<usize>, problem: &Problem, watch: Watch<'_>) -> Result<()> {
        let terms = |positions: &[usize]| -> (Vec<u32>, Vec<f64>) {
            let weights = positions.iter().map(|&position| self.weight_at(position)).collect();
            (self.sources_at(positions.iter().copied()), weights)
        };
        // Points that are both sources and targets meet each other once, if that saves anything.
        let gram = self.gram;
        let mirrors = gram.factored().is_none() && at.len() >= FEWEST_MIRRORED;
        let (both, targets_only): (Vec<usize>, Vec<usize>) =
            at.into_iter().partition(|&at| mirrors && self.weight_at(at) != 0.0);
        let is_source_only =
            |at: &usize| self.weight_at(*at) != 0.0 && both.binary_search(at).is_err();
        let (sources, weights) = terms(&Vec::from_iter((0..self.len()).filter(is_source_only)));
        let (shared, shared_weights) = terms(&both);
        let positions = [both, targets_only].concat();
        let targets = self.sources_at(positions.iter().copied());
        let mut fresh = vec![0.0; positions.len()];
        let mut sums = Sums::plain(&mut fresh);
        add_product::<f64>(gram, &sources, &weights, &targets, &mut sums, watch)?;
        let (among, beyond) = fresh.split_at_mut(shared.len());
        let mirrored =
            Triangle::double(gram, &shared, 0).times(&shared_weights, 1, &|| watch(None))?;
        among.iter_mut().zip(mirrored).for_each(|(sum, share)| *sum += share);
        let rest = &targets[shared.len()..];
        add_product::<f64>(gram, &shared, &shared_weights, rest, &mut Sums::plain(beyond), watch)?;
        let total: f64 = self.weights.iter().zip(&self.lengths).map(|(w, len)| w.abs() * len).sum();
        for (position, sum) in positions.into_iter().zip(fresh) {
            let point = self.order[position] as usize;
            let size = self.lengths[point] * total + problem.variables[point].linear.abs();
            self.sums[position] = sum;
            self.error_bounds[position] = (FRESH_ROUNDINGS * f64::UNIT * size).min(f64::MAX);
        }
        Ok(())
    }

    /// Turns the updates since the last check into bounds on each sum's error.
    pub fn settle_error_bounds(&mut self) {
        let single_change = std::mem::take(&mut self.single_change);
        let double_change = std::mem::take(&mut self.double_change);
        let longest = self.lengths.iter().copied().fold(0.0, f64::max);
        let common = UPDATE_ROUNDINGS * f64::UNIT * longest * longest * double_change;
        for (at, bound) in self.error_bounds.iter_mut().enumerate() {
            *bound += common;
            let source = self.sources[self.order[at] as usize];
            if single_change > 0.0
                && let Some(rounding) = self.gram.single_rounding_at(source)
            {
                let absolute_sum = std::mem::take(&mut self.absolute_sums[at]).abs();
                *bound += rounding.relative * absolute_sum + rounding.absolute * single_change;
            }
        }
    }

    /// The part of the gap that is owed to error bounds.
    pub fn uncertainty(&self) -> f64 {
        self.shifted_extremes(1.0).gap() - self.extremes_of_all().gap()
    }

    /// The extremes if every error widens the gap (+1) or narrows it (−1).
    fn shifted_extremes(&self, widening: f64) -> Extremes {
        let pair = |LinearTerms { up, down }: &LinearTerms| {
            (0..self.len()).fold(Pair::NONE, |worst, at| Pair {
                up: worst.up.min(up[at] + self.sums[at] - widening * self.error_bounds[at]),
                down: worst.down.max(down[at] + self.sums[at] + widening * self.error_bounds[at]),
            })
        };
        Extremes(self.linear.iter().map(pair).collect())
    }

    fn objective(&self, problem: &Problem) -> f64 {
        let terms = problem.variables.iter().zip(&self.beta).enumerate();
        terms.map(|(at, (variable, value))| value * (self.sum_of(at) / 2.0 + variable.linear)).sum()
    }

    pub fn solution(
        &self,
        problem: &Problem,
        status: Status,
        gap: f64,
        steps: u64,
    ) -> Result<Solution> {
        let objective = self.objective(problem);
        check_finite(objective.is_finite())?;
        let extremes = self.extremes_of_all().0;
        let mut offsets = [0.0; 2];
        for (group, centre) in self.centres(problem, 0..self.beta.len()).into_iter().enumerate() {
            // With no free variable, any offset between the two extremes is optimal.
            offsets[group] -=
                centre.or(extremes.get(group).map(|pair| pair.middle())).unwrap_or(0.0);
        }
        let weights = self.weights.clone();
        let lowest_up = extremes[0].up;
        Ok(Solution { weights, offsets, lowest_up, objective, gap, steps, status })
    }
}
