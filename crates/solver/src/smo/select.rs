//! Choosing the working set.

use super::problem::Problem;
use super::state::{Extremes, LinearTerms, Pair, State};

/// The fewest and the most violators that a set takes in.
const INTAKE: [usize; 2] = [64, 1024];

/// The most points in a set. Past this its tile leaves the processor's cache.
const MOST_POINTS: usize = 1536;

/// A violator that is taken by chance must be this share of the gap away from the free points.
const LEAST_VIOLATION: f64 = 0.05;

/// How many points are looked at, at most, for each that is taken by chance.
const TRIES: usize = 16;

/// A prime near 2³² over the golden ratio. Its multiples spread evenly, so that it does not matter
/// how the data was sorted.
pub(super) const SCRAMBLE: u32 = 0x9e37_79b1;

/// Its inverse, modulo 2³².
const UNSCRAMBLE: u32 = 0x0e8b_2f51;

/// The points that the inner solver last had, and what it achieved on them.
#[derive(Default)]
pub(super) struct WorkingSet {
    /// The most recently violating first.
    points: Vec<u32>,
    /// How many violators it took in.
    intake: usize,
    moved: usize,
    steps: u64,
    /// The position that was last looked at by chance.
    cursor: usize,
    /// Whether it could move nothing.
    pub is_stuck: bool,
}

impl WorkingSet {
    pub fn record(&mut self, moved: usize, steps: u64) {
        self.moved = moved;
        self.steps = steps;
        self.is_stuck = moved == 0;
    }

    /// The sorted positions of some violators, and of free points of the last set. Half the violators
    /// are the worst from both ends. Those tend to lie in one place, where one step mends them all,
    /// so the other half are taken by chance.
    pub fn choose(
        &mut self,
        problem: &Problem,
        state: &State<'_>,
        extremes: &Extremes,
    ) -> Vec<u32> {
        // The set starts small, and grows while its points move or its tile is cheap beside an update.
        let wanted = (2 * self.moved).max((self.moved * state.active / 20).isqrt());
        let most = (state.active / 8).max(2 * INTAKE[0]).min(4 * self.intake);
        self.intake = wanted.min(most).clamp(INTAKE[0], INTAKE[1]);
        let mut taken = vec![false; state.active];
        let mut is_new = |position: usize| {
            position < state.active && !std::mem::replace(&mut taken[position], true)
        };
        let mut chosen = Vec::new();
        let groups = state.linear.iter().zip(&extremes.0).filter(|(_, pair)| pair.down > pair.up);
        for (group, pair) in groups {
            for (linear, sign, partner) in
                [(&group.up, -1.0, pair.down), (&group.down, 1.0, pair.up)]
            {
                let factor = sign / (pair.down - pair.up);
                let violation = |at: usize| factor * (linear[at] + state.sums[at] - partner);
                let worst = worst(state.active, self.intake / (4 * problem.groups), violation);
                chosen.extend(worst.into_iter().filter(|&position| is_new(position)));
            }
        }
        let variables = self.points.iter().flat_map(|&point| state.variables_of(point as usize));
        let bars =
            extremes.within(LEAST_VIOLATION * extremes.gap(), state.centres(problem, variables));
        for _ in 0..state.active.min(TRIES * self.intake) {
            self.cursor =
                ((self.cursor as u64 + u64::from(SCRAMBLE)) % state.active as u64) as usize;
            let at = self.cursor;
            let violates = |(group, bar): (&LinearTerms, &Pair)| {
                group.up[at] + state.sums[at] < bar.up || group.down[at] + state.sums[at] > bar.down
            };
            if chosen.len() >= self.intake {
                break;
            } else if state.linear.iter().zip(&bars.0).any(violates) && is_new(at) {
                chosen.push(at);
            }
        }
        // Free points earn their room as far as steps came back to points that had moved already.
        let room =
            (2 * self.steps as usize).saturating_sub(self.moved).min(MOST_POINTS - chosen.len());
        let is_free = |index: usize| problem.variables[index].is_free_at(state.beta[index]);
        let points = self.points.iter().map(|&point| point as usize);
        let free = points.filter(|&point| state.variables_of(point).any(is_free));
        let free = free.map(|point| state.positions[point] as usize);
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
    let run = (len / (SPREAD * count)).max(1);
    let mut keys = Vec::with_capacity(len / run + 1);
    for start in (0..len).step_by(run) {
        let mut most = 0.0;
        let mut position = start;
        for at in start..len.min(start + run) {
            let value = violation(at);
            if value > most {
                (most, position) = (value, at);
            }
        }
        if most > 0.0 {
            // Ties are broken by a scramble of the position.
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
