//! Choosing the working set.

use super::Problem;
use super::state::{Extremes, State};

pub(super) fn knob(name: &str, default: f64) -> f64 {
    use std::sync::LazyLock;
    static K: LazyLock<Vec<(String, f64)>> = LazyLock::new(|| {
        std::env::vars()
            .filter(|v| v.0.starts_with("K_"))
            .map(|v| (v.0[2..].to_string(), v.1.parse().unwrap()))
            .collect()
    });
    K.iter().find(|k| k.0 == name).map_or(default, |k| k.1)
}

/// The variables that the inner solver may move, sorted, and what the last such set achieved.
#[derive(Default)]
pub(super) struct WorkingSet {
    /// Oldest first.
    variables: Vec<u32>,
    /// How many violators the next set takes in.
    intake: usize,
    covers_frame: bool,
    is_stuck: bool,
    taken: Vec<bool>,
}

impl WorkingSet {
    pub fn variables(&self) -> impl ExactSizeIterator<Item = usize> + Clone + '_ {
        self.variables.iter().map(|&variable| variable as usize)
    }

    /// Whether the last set could move nothing.
    pub fn is_stuck(&self) -> bool {
        self.is_stuck
    }

    /// Gives a stuck set another try, once new points have come into play.
    pub fn revive(&mut self) {
        self.is_stuck = false;
    }

    /// The gap within the set at which the inner solver should stop.
    pub fn inner_goal(&self, gap: f64) -> f64 {
        gap * if self.covers_frame { 0.01 } else { knob("GOAL", 0.1) }
    }

    pub fn record(&mut self, moved: usize) {
        self.is_stuck = moved == 0;
    }

    /// Takes the worst violators from both ends, then the free variables of the last set.
    pub fn choose(
        &mut self,
        problem: &Problem,
        state: &State<'_>,
        extremes: &Extremes,
        is_caching: bool,
    ) {
        let _ = is_caching;
        let most = knob("MOST", 1024.0) as usize;
        let cap = (state.frame / knob("DIV", 16.0) as usize)
            .clamp(knob("MIN", 64.0) as usize, knob("CAP", 512.0) as usize);
        self.intake = (self.intake * 2).clamp(32, cap);
        let previous = std::mem::take(&mut self.variables);
        self.taken.resize(problem.variables.len(), false);
        let mut chosen = Vec::new();
        let per_end = self.intake / (2 * problem.groups);
        let mut violators = 0;
        for (group, &[highest, lowest]) in extremes.0.iter().enumerate() {
            let openings = &state.openings[group];
            for (openings, sign, other_end) in
                [(&openings.rise, 1.0, lowest), (&openings.fall, -1.0, highest)]
            {
                let violation = |at: usize| {
                    sign * (openings[at] - state.sums[at] - other_end) / (highest - lowest)
                };
                let worst = if highest > lowest {
                    worst(state.frame, per_end, violation)
                } else {
                    Vec::new()
                };
                violators = violators.max(worst.len());
                for position in worst {
                    let is_opening = |&index: &usize| {
                        let (variable, value) = (&problem.variables[index], state.beta[index]);
                        usize::from(variable.group) == group
                            && -variable.linear == openings[position]
                            && if sign > 0.0 {
                                value < variable.upper
                            } else {
                                value > variable.lower
                            }
                    };
                    let variable =
                        state.variables_of(state.order[position] as usize).find(is_opening);
                    chosen.extend(
                        variable.filter(|&index| self.take(index)).map(|index| index as u32),
                    );
                }
            }
        }
        self.covers_frame = violators < per_end && state.frame <= SPREAD * per_end;
        for index in previous.into_iter().map(|index| index as usize) {
            let is_free = problem.variables[index].is_free_at(state.beta[index]);
            if chosen.len() < most
                && is_free
                && state.position_of(index) < state.frame
                && self.take(index)
            {
                chosen.push(index as u32);
            }
        }
        chosen.iter().for_each(|&index| self.taken[index as usize] = false);
        self.variables = chosen;
    }

    fn take(&mut self, variable: usize) -> bool {
        !std::mem::replace(&mut self.taken[variable], true)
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
