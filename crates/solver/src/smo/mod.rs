//! The one quadratic-program solver: SMO on working sets, with a final check in `f64`.
//!
//! It minimises ½ βᵀKβ + pᵀβ within bounds, keeping the sum of β fixed in each of one or two groups.
//! A variable's *score* is −(Kβ + p). The *gap* is the highest score that may rise less the lowest
//! that may fall, within a group: LIBSVM's largest violation.

mod cache;
mod certify;
mod engine;
mod inner;
mod leader;
mod problem;
mod product;
mod select;
mod shrink;
mod state;
mod tile;

use engine::Engine;
pub(crate) use engine::cache_need;
use inner::Inner;
pub(crate) use problem::{Limits, Problem, Solution, Variable};
use rkbs_kernel::gram::{Gram, Precision};
use rkbs_kernel::{Result, ensure};
use select::WorkingSet;
use state::State;

use crate::Status;

/// Called often, with the gap after each working set. An error ends the solve.
pub(crate) type Watch<'a> = &'a (dyn Fn(Option<f64>) -> Result<()> + Sync);

/// Descent aims below the tolerance, so that rounding seldom fails the check.
const AIM: f64 = 0.9;

/// A tolerance that fresh gradients refute this often lies below what `f64` resolves.
const MOST_CHECKS: usize = 8;

/// Solves problems on a fixed set of points. A later solve reuses the gradients and cached kernel
/// values of an earlier one, which makes a warm start cheap.
pub(crate) struct Solver<'a> {
    state: State<'a>,
    single: Option<Engine<'a, f32>>,
    double: Option<Engine<'a, f64>>,
    cache_bytes: usize,
    is_reused: bool,
}

/// Why a descent ended.
#[derive(PartialEq)]
enum Stop {
    Reached,
    /// The arithmetic cannot resolve a smaller gap.
    Noise,
    OutOfSteps,
}

impl<'a> Solver<'a> {
    /// A solver for the given sources of `gram`.
    pub fn new(gram: &'a dyn Gram, points: &[u32], cache_bytes: usize) -> Result<Self> {
        let state = State::new(gram, points)?;
        Ok(Self { state, single: None, double: None, cache_bytes, is_reused: false })
    }

    /// Says whether several solves are to come, which makes cached rows worth keeping whole.
    pub fn reused(self, is_reused: bool) -> Self {
        Self { is_reused, ..self }
    }

    /// The variables of the last solve, or none before the first.
    pub fn coefficients(&self) -> &[f64] {
        &self.state.beta
    }

    /// Multiplies the last solution by a positive factor, at no cost in kernel values.
    pub fn rescale(&mut self, factor: f64) {
        self.state.rescale(factor);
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
        let Self { state, single, double, cache_bytes, is_reused } = self;
        let (set, is_reused) = (WorkingSet::default(), *is_reused);
        let aim = AIM * limits.tolerance;
        let mut run = Run { problem, limits, aim, watch, is_reused, steps: 0, set };
        let mut start = Some(start);
        let (mut stop, mut gap) = (Stop::Noise, f64::INFINITY);
        if double.is_none() && state.gram.single_rounding().is_some() {
            let engine = single.get_or_insert_with(|| Engine::new(state.gram, *cache_bytes));
            stop = run.descend(state, engine, start.take())?;
            gap = state.certify(problem, limits.tolerance, watch)?;
        }
        for _ in 0..MOST_CHECKS {
            if gap <= limits.tolerance || stop == Stop::OutOfSteps {
                break;
            }
            // Fresh gradients have errors too, and descent must leave room for them.
            if stop == Stop::Reached && double.is_some() {
                run.aim = AIM * (limits.tolerance - state.uncertainty()).min(run.aim);
                if run.aim <= 0.0 {
                    break;
                }
            }
            *single = None;
            let engine = double.get_or_insert_with(|| Engine::new(state.gram, *cache_bytes));
            stop = run.descend(state, engine, start.take())?;
            gap = state.certify(problem, limits.tolerance, watch)?;
        }
        let status = match stop {
            _ if gap <= limits.tolerance => Status::Converged,
            Stop::OutOfSteps => Status::IterationLimit,
            _ => Status::Stalled,
        };
        state.solution(problem, status, gap, run.steps)
    }
}

/// One call of [`Solver::solve`].
struct Run<'a> {
    problem: &'a Problem,
    limits: Limits,
    /// The gap at which descent stops.
    aim: f64,
    watch: Watch<'a>,
    is_reused: bool,
    steps: u64,
    set: WorkingSet,
}

impl Run<'_> {
    /// Descends in one precision, and leaves every point's gradient up to date.
    fn descend<'g, F: Precision>(
        &mut self,
        state: &mut State<'g>,
        engine: &mut Engine<'g, F>,
        start: Option<Vec<f64>>,
    ) -> Result<Stop> {
        let (problem, watch) = (self.problem, self.watch);
        match start {
            Some(start) => state.begin(problem, start, engine, watch)?,
            None => state.reframe(engine, watch)?,
        }
        let aim = self.aim;
        // Points that left in error should come back while there is still much descent to do.
        let mut review_below = 20.0 * aim;
        loop {
            let extremes = state.extremes();
            let gap = extremes.gap();
            ensure!(!gap.is_nan() && gap < f64::INFINITY, Data, "{}", problem::NOT_FINITE);
            watch(Some(gap))?;
            let noise = 4.0 * F::UNIT * state.kernel_scale * state.weight_norm();
            let floor = if F::BITS == 32 { noise } else { noise / 16.0 };
            let stop = match () {
                () if gap <= aim => Some(Stop::Reached),
                () if gap <= floor || self.set.is_stuck() => Some(Stop::Noise),
                () if self.steps >= self.limits.steps => Some(Stop::OutOfSteps),
                () => None,
            };
            if stop.is_some() || gap <= review_below {
                review_below = f64::NEG_INFINITY;
                let was_partial = state.restore(engine, watch)?;
                let was_right = !was_partial || state.extremes_of_all().gap() <= gap.max(aim);
                match stop {
                    Some(stop) if was_right || stop == Stop::OutOfSteps => {
                        self.set = WorkingSet::default();
                        return Ok(stop);
                    }
                    _ if was_partial => {
                        state.reframe(engine, watch)?;
                        self.set.revive();
                        continue;
                    }
                    _ => {}
                }
            }
            if !(self.is_reused && engine.gains_from_whole_rows()) {
                state.shrink_if_it_pays(engine, &extremes, watch)?;
            }
            // Solving a part closely is wasted, since the rest will move it again.
            let (positions, share) = match engine.suits_whole_frame() {
                true => ((0..state.frame as u32).collect(), 0.001),
                false => (self.set.choose(problem, state, &extremes), 0.2),
            };
            let mut inner = Inner::new(problem, state, &positions, &extremes);
            let goal = (share * gap).max(0.8 * aim);
            let steps =
                engine.descend(&mut inner, &positions, goal, self.limits.steps - self.steps);
            self.steps += steps.max(1);
            let moved = state.assign(problem, inner.values(), engine, watch)?;
            self.set.record(moved, steps);
        }
    }
}
