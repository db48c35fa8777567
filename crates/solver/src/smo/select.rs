//! Choosing the working set.

use super::Problem;
use super::state::{Extremes, State};

/// The fewest and the most violators that a set takes in.
const INTAKE: [usize; 2] = [64, 1024];

/// The most points in a set. Past this its tile leaves the processor's cache.
const MOST_POINTS: usize = 1536;

/// The points that the inner solver last had, and what it achieved on them.
#[derive(Default)]
pub(super) struct WorkingSet {
    /// The most recently violating first.
    points: Vec<u32>,
    /// How many violators it took in.
    intake: usize,
    moved: usize,
    steps: u64,
    is_stuck: bool,
}

impl WorkingSet {
    /// Whether the last set could move nothing.
    pub fn is_stuck(&self) -> bool {
        self.is_stuck
    }

    /// Gives a stuck set another try, once new points have come into play.
    pub fn revive(&mut self) {
        self.is_stuck = false;
    }

    pub fn record(&mut self, moved: usize, steps: u64) {
        (self.moved, self.steps, self.is_stuck) = (moved, steps, moved == 0);
    }

    /// The sorted positions of the worst violators from both ends, and of free points of the last set.
    pub fn choose(
        &mut self,
        problem: &Problem,
        state: &State<'_>,
        extremes: &Extremes,
    ) -> Vec<u32> {
        // The set starts small, and grows while its points move or its tile is cheap beside an update.
        let wanted = (2 * self.moved).max((self.moved * state.frame / 20).isqrt());
        let most = (state.frame / 16).max(2 * INTAKE[0]).min(4 * self.intake);
        self.intake = wanted.min(most).clamp(INTAKE[0], INTAKE[1]);
        let mut taken = vec![false; state.frame];
        let mut is_new = |position: usize| {
            position < state.frame && !std::mem::replace(&mut taken[position], true)
        };
        let mut chosen = Vec::new();
        let groups = state
            .openings
            .iter()
            .zip(&extremes.0)
            .filter(|(_, [highest, lowest])| highest > lowest);
        for (group, &[highest, lowest]) in groups {
            for (openings, sign, other_end) in
                [(&group.rise, 1.0, lowest), (&group.fall, -1.0, highest)]
            {
                let factor = sign / (highest - lowest);
                let violation = |at: usize| factor * (openings[at] - state.sums[at] - other_end);
                let worst = worst(state.frame, self.intake / (2 * problem.groups), violation);
                chosen.extend(worst.into_iter().filter(|&position| is_new(position)));
            }
        }
        // Free points earn their room as far as steps came back to points that had moved already.
        let room =
            (2 * self.steps as usize).saturating_sub(self.moved).min(MOST_POINTS - chosen.len());
        let is_free = |&&point: &&u32| {
            state
                .variables_of(point as usize)
                .any(|index| problem.variables[index].is_free_at(state.beta[index]))
        };
        let free = self
            .points
            .iter()
            .filter(is_free)
            .map(|&point| state.positions[point as usize] as usize);
        chosen.extend(free.filter(|&position| is_new(position)).take(room));
        self.points = chosen.iter().map(|&position| state.order[position]).collect();
        chosen.sort_unstable();
        chosen.into_iter().map(|position| position as u32).collect()
    }
}

/// Candidates per place in the set.
const SPREAD: usize = 8;

/// Up to `count` of the positions below `len` with the largest positive violations, always with
/// the very largest. Only the worst of each run of neighbours competes, which saves sorting.
fn worst(len: usize, count: usize, violation: impl Fn(usize) -> f64) -> Vec<usize> {
    // Ties are broken by a scramble of the position, so that sorted data does not matter.
    const SCRAMBLE: u32 = 0x9e37_79b9;
    const UNSCRAMBLE: u32 = 0x144c_bc89;
    let run = (len / (SPREAD * count)).max(1);
    let mut keys = Vec::with_capacity(len / run + 1);
    for start in (0..len).step_by(run) {
        let (mut most, mut position) = (0.0, start);
        for at in start..len.min(start + run) {
            let value = violation(at);
            if value > most {
                (most, position) = (value, at);
            }
        }
        if most > 0.0 {
            let scrambled = (position as u32).wrapping_mul(SCRAMBLE);
            keys.push(u64::from((most as f32).to_bits()) << 32 | u64::from(scrambled));
        }
    }
    if keys.len() > count {
        keys.select_nth_unstable_by(count, |a, b| b.cmp(a));
        keys.truncate(count);
    }
    keys.into_iter().map(|key| (key as u32).wrapping_mul(UNSCRAMBLE) as usize).collect()
}
