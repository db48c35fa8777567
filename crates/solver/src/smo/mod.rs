//! The solver of piecewise linear losses: SMO on working sets, with a final check in `f64`.
//!
//! It minimises ½ βᵀKβ + pᵀβ within bounds, keeping the sum of β fixed in each of one or two groups.
//! β carries the sign of the class, so the gradient is Kβ + p and no label appears. The *gap* is the
//! highest gradient of a variable that may go down, less the lowest of one that may go up, within a
//! group: LIBSVM's largest violation.

mod active;
mod cache;
mod certify;
mod descent;
mod engine;
mod inner;
mod leader;
mod polish;
mod problem;
mod product;
mod resume;
mod select;
mod state;
mod tile;

use descent::{Descent, Stop};
use engine::Engine;
pub(crate) use engine::{cache_need, cache_share};
pub(crate) use problem::{Limits, Problem, Solution, Variable, Watch, check_finite};
pub(crate) use product::add_product;
pub(crate) use resume::resume;
use rkbs_kernel::Result;
use rkbs_kernel::gram::Gram;
use state::State;

use crate::Status;

/// Descent aims below the tolerance, so that rounding seldom fails the check.
const AIM: f64 = 0.9;

/// On this few points, `f32` saves less than checking it costs.
const MOST_IN_DOUBLE: usize = 32;

/// A tolerance that fresh gradients refute this often lies below what `f64` resolves.
const MOST_CHECKS: usize = 8;

/// A coarse step is a multiple of a power of two that moves a gradient by this share of the tolerance.
const GRAIN: f64 = 4e-6;

/// Solves problems on a fixed set of points. A later solve reuses the gradients and cached kernel
/// values of an earlier one, which makes a warm start cheap.
pub(crate) struct Solver<'a> {
    state: State<'a>,
    single: Option<Engine<'a, f32>>,
    double: Option<Engine<'a, f64>>,
    cache_bytes: usize,
    /// Whether several solves are to come, which makes cached rows worth keeping whole.
    pub is_reused: bool,
    /// Whether a descent in `f32` that reaches its aim may end without the check in `f64`, for a
    /// caller who has a check of its own. The solution's gap is then no bound.
    pub is_unchecked: bool,
    /// Whether each step is rounded to a [`GRAIN`], which leaves the coefficients half the digits
    /// to store. The check applies to them as they are.
    pub is_coarse: bool,
    /// For each point, a value that the function adds to. It may be empty.
    pub base: Vec<f64>,
}

impl<'a> Solver<'a> {
    /// A solver for the given sources of `gram`.
    pub fn new(gram: &'a dyn Gram, points: &[u32], cache_bytes: usize) -> Result<Self> {
        let state = State::new(gram, points)?;
        Ok(Self {
            state,
            single: None,
            double: None,
            cache_bytes,
            is_reused: false,
            is_unchecked: false,
            is_coarse: false,
            base: Vec::new(),
        })
    }

    /// A [start](resume()) near the `earlier` coefficients, or else near the last solution, whose
    /// gradients are then rescaled at no cost in kernel values.
    pub fn start(
        &mut self,
        problem: &Problem,
        earlier: Option<&[f64]>,
        total: Option<f64>,
    ) -> Vec<f64> {
        let (start, factor) =
            resume(&problem.variables, earlier.unwrap_or(&self.state.beta), total);
        if earlier.is_none() {
            self.state.rescale(factor);
        }
        start
    }

    /// Multiplies the last solution by a positive factor, and gives its variables.
    pub fn rescaled(&mut self, factor: f64) -> Vec<f64> {
        self.state.rescale(factor);
        self.state.beta.clone()
    }

    /// The largest K(x, x) in size.
    pub fn kernel_scale(&self) -> f64 {
        self.state.kernel_scale
    }

    /// Minimises from `start`, which must lie within the bounds and sets the sum of each group.
    pub fn solve(
        &mut self,
        problem: &Problem,
        start: Vec<f64>,
        limits: Limits,
        watch: Watch<'_>,
    ) -> Result<Solution> {
        let Self { state, single, double, cache_bytes, is_reused, is_unchecked, is_coarse, .. } =
            self;
        let grain = (GRAIN * limits.tolerance / state.kernel_scale).log2().floor().exp2();
        let mut descent = Descent {
            problem,
            start: Some(start),
            aim: AIM * limits.tolerance,
            most_steps: limits.steps,
            steps: 0,
            is_reused: *is_reused,
            grain: (*is_coarse && grain.is_normal()).then_some(grain),
            watch,
        };
        let mut stop = Stop::Noise;
        let mut gap = f64::INFINITY;
        if double.is_none()
            && state.len() > MOST_IN_DOUBLE
            && state.gram.single_rounding().is_some()
        {
            let engine = single.get_or_insert_with(|| Engine::new(state.gram, *cache_bytes));
            stop = descent.run(state, engine)?;
            gap = match *is_unchecked && stop == Stop::Reached {
                true => limits.tolerance,
                false => state.certify(problem, limits.tolerance, watch)?,
            };
        }
        for _ in 0..MOST_CHECKS {
            if gap <= limits.tolerance || stop == Stop::OutOfSteps {
                break;
            }
            // Fresh gradients have errors too, and descent must leave room for them.
            if stop == Stop::Reached && double.is_some() {
                descent.aim = AIM * (limits.tolerance - state.uncertainty()).min(descent.aim);
                if descent.aim <= 0.0 {
                    break;
                }
            }
            *single = None;
            let engine = double.get_or_insert_with(|| Engine::new(state.gram, *cache_bytes));
            stop = descent.run(state, engine)?;
            gap = state.certify(problem, limits.tolerance, watch)?;
        }
        let status = match stop {
            _ if gap <= limits.tolerance => Status::Converged,
            Stop::OutOfSteps => Status::IterationLimit,
            _ => Status::Stalled,
        };
        state.solution(problem, status, gap, descent.steps)
    }
}

#[cfg(test)]
mod tests;
