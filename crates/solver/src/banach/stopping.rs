//! When a descent on the duality gap ends.

use rkbs_kernel::{Result, Setting, ensure, standardise};

use crate::Status;
use crate::smo::Limits;

pub(super) fn check_objective(is_finite: bool) -> Result<()> {
    ensure!(
        is_finite,
        Data,
        "the objective is not finite",
        hint = standardise(),
        hint = ("lower ", Setting::C),
        hint = "use a larger width"
    );
    Ok(())
}

/// Rounds without progress after which a descent has stalled.
const PATIENCE: u32 = 40;
/// A round makes progress if it leaves at most this share of the least gap so far,
const GAP_LEFT: f64 = 0.99;
/// or lowers the dual by this share of the gap, unless the gap is lost in rounding.
const DUAL_FALL: f64 = 1e-3;
const ROUNDING_GAP: f64 = 1e-11;

/// A descent may take a round for this many of its SMO steps, but at least [`LEAST_ROUNDS`], and
/// one more for every few rows.
const STEPS_PER_ROUND: u64 = 20_000;
const LEAST_ROUNDS: u64 = 2000;
const ROWS_PER_ROUND: u64 = 8;

pub(super) struct Stopping {
    limits: Limits,
    rounds_left: u64,
    least_gap: f64,
    least_dual: f64,
    idle_rounds: u32,
}

impl Stopping {
    pub fn new(limits: Limits, rows: usize) -> Self {
        let rounds_left =
            (limits.steps / STEPS_PER_ROUND).max(LEAST_ROUNDS) + rows as u64 / ROWS_PER_ROUND;
        Self {
            limits,
            rounds_left,
            least_gap: f64::INFINITY,
            least_dual: f64::INFINITY,
            idle_rounds: 0,
        }
    }

    /// The rounds since the last one that made progress, that one included.
    pub fn idle_rounds(&self) -> u32 {
        self.idle_rounds
    }

    fn is_spent(&self, steps: u64) -> bool {
        steps >= self.limits.steps || self.rounds_left == 0
    }

    /// Whether this round is the last, whatever its gap.
    pub fn must_end(&self, steps: u64) -> bool {
        self.is_spent(steps) || self.idle_rounds >= PATIENCE
    }

    /// Counts a round, and says how the descent ends if it does.
    pub fn verdict(&mut self, gap: f64, dual: f64, steps: u64) -> Option<Status> {
        if gap <= self.limits.tolerance {
            return Some(Status::Converged);
        }
        if self.must_end(steps) {
            return Some(if self.is_spent(steps) {
                Status::IterationLimit
            } else {
                Status::Stalled
            });
        }
        let has_fallen = self.least_dual - dual > DUAL_FALL * gap.max(ROUNDING_GAP) * dual.abs();
        if gap < GAP_LEFT * self.least_gap || has_fallen {
            self.least_gap = self.least_gap.min(gap);
            self.least_dual = self.least_dual.min(dual);
            self.idle_rounds = 0;
        }
        self.idle_rounds += 1;
        self.rounds_left -= 1;
        None
    }
}

/// What a gap is measured against: the primal objective without any excess. A function that does
/// reach a wild target has a large norm instead.
pub(super) fn objective_size(primal: f64, squared_norm: f64) -> f64 {
    primal.max(squared_norm / 2.0)
}

/// The gap over the objective's size. Where no function is needed, both are zero.
pub(super) fn relative_gap(gap: f64, size: f64) -> f64 {
    // Unlike `max`, this lets an overflow show.
    if gap <= 0.0 { 0.0 } else { gap / size.max(gap) }
}
