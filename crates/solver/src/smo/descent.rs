//! The outer loop: choose a working set, solve it, update the gradients.

use rkbs_kernel::Result;
use rkbs_kernel::gram::Precision;

use super::active::ActiveSet;
use super::engine::Engine;
use super::inner::Inner;
use super::polish::Polisher;
use super::problem::{Problem, Watch, check_finite};
use super::select::WorkingSet;
use super::state::State;

/// Shrunk points are looked at once when the gap is this many times the aim, so that those that
/// left in error come back while there is still much descent to do.
const REVIEW_AT: f64 = 100.0;

/// The share of the first gap at which a sample is solved closely enough.
const SAMPLE_GOAL: f64 = 0.15;

/// A point of the next sample is idle if it is this share of the first gap clear of violating. For
/// a classifier, that is the width of the margin.
const SAMPLE_REACH: f64 = 0.5;

/// The share of the gap at which SMO leaves a working set. Solving a part closely is wasted, since
/// the rest will move it again.
const PART_GOAL: f64 = 0.2;

/// The same for SMO on the whole active set.
const WHOLE_GOAL: f64 = 0.001;

/// The same for a tiny active set, which at the usual tolerance is then solved in one round.
const TINY_GOAL: f64 = 1e-4;

/// The share of the aim that SMO never goes below.
const LAST_GOAL: f64 = 0.8;

/// Why a descent ended.
#[derive(PartialEq)]
pub(super) enum Stop {
    Reached,
    /// The arithmetic cannot resolve a smaller gap.
    Noise,
    OutOfSteps,
}

/// The descent of one solve, which may run in `f32` and then in `f64`.
pub(super) struct Descent<'a> {
    pub problem: &'a Problem,
    /// Taken by the first run.
    pub start: Option<Vec<f64>>,
    /// The gap at which to stop.
    pub aim: f64,
    pub most_steps: u64,
    pub steps: u64,
    pub is_reused: bool,
    /// What each step is a multiple of, if anything.
    pub grain: Option<f64>,
    pub watch: Watch<'a>,
}

impl Descent<'_> {
    /// Descends in one precision, and leaves every point's gradient up to date.
    pub fn run<'g, F: Precision>(
        &mut self,
        state: &mut State<'g>,
        engine: &mut Engine<'g, F>,
    ) -> Result<Stop> {
        let mut active = ActiveSet::new(self.problem, state, engine, self.watch);
        match self.start.take() {
            Some(start) => active.begin(start)?,
            None => active.choose_afresh()?,
        }
        let (mut set, mut polisher) = (WorkingSet::default(), Polisher::default());
        let mut review_below = REVIEW_AT * self.aim;
        let first_gap = active.state.extremes_within(active.state.len()).gap();
        loop {
            let extremes = active.state.extremes();
            let gap = extremes.gap();
            check_finite(!gap.is_nan() && gap < f64::INFINITY)?;
            (self.watch)(Some(gap))?;
            let stop = match () {
                () if gap <= self.aim => Some(Stop::Reached),
                () if gap <= noise::<F>(active.state) || set.is_stuck => Some(Stop::Noise),
                () if self.steps >= self.most_steps => Some(Stop::OutOfSteps),
                () => None,
            };
            if active.is_sample() && (stop.is_some() || gap <= SAMPLE_GOAL * first_gap) {
                active.enlarge_sample(SAMPLE_REACH * first_gap)?;
                set.is_stuck = false;
                continue;
            }
            if stop.is_some() || (gap <= review_below && !active.is_sample()) {
                review_below = f64::NEG_INFINITY;
                let had_shrunk = active.update_shrunk()?;
                let was_right =
                    !had_shrunk || active.state.extremes_of_all().gap() <= gap.max(self.aim);
                if let Some(stop) = stop.filter(|stop| was_right || *stop == Stop::OutOfSteps) {
                    return Ok(stop);
                } else if had_shrunk {
                    active.choose_afresh()?;
                    set.is_stuck = false;
                    continue;
                }
            }
            if !(self.is_reused && active.engine.gains_from_whole_rows()) {
                active.shrink_if_it_pays(&extremes)?;
            }
            active.complete_if_it_pays(&extremes)?;
            let (positions, share) = match active.engine.suits_whole_set() {
                _ if active.engine.is_tiny(active.state.len()) => {
                    ((0..active.state.active as u32).collect(), TINY_GOAL)
                }
                true => ((0..active.state.active as u32).collect(), WHOLE_GOAL),
                false => (set.choose(self.problem, active.state, &extremes), PART_GOAL),
            };
            let mut inner =
                Inner::new(self.problem, active.state, &positions, &extremes, self.grain);
            let goal = (share * gap).max(LAST_GOAL * self.aim);
            let budget = self.most_steps - self.steps;
            let steps = active.engine.descend(&mut inner, &positions, goal, budget);
            self.steps += steps.max(1);
            let moved = active.assign(inner.values())?;
            set.record(moved, steps);
            let bytes = if self.grain.is_none() { active.engine.cache_bytes } else { 0 };
            if let Some(values) = polisher.polish(self.problem, active.state, (steps, moved), bytes)
            {
                active.assign(values.into_iter())?;
            }
        }
    }
}

/// The gap that rounding alone could make. `f32` gives up early, since `f64` can take over.
fn noise<F: Precision>(state: &State<'_>) -> f64 {
    let roundings = if F::BITS == 32 { 4.0 } else { 0.25 };
    roundings * F::UNIT * state.kernel_scale * state.weight_norm()
}
