//! The active set: the points whose gradients each step updates. Shrinking takes idle points out,
//! and they are brought up to date later from the weights that changed since.
//!
//! A large problem starts on a sample of its points, which grows in steps. The solution on one
//! sample tells which points of the next are idle, so that they never enter the active set.

use std::ops::Range;

use rkbs_kernel::Result;
use rkbs_kernel::gram::{Precision, Sums};

use super::engine::Engine;
use super::problem::{Problem, Watch};
use super::product::add_product;
use super::select::SCRAMBLE;
use super::state::{Extremes, LinearTerms, State};

/// Shrinking waits until no more than this share of the active set would stay.
const MOST_STAYING: f64 = 0.8;

/// The first sample has at least this many points.
const LEAST_SAMPLE: usize = 1500;

/// Each sample is this many times the one before.
const SAMPLE_GROWTH: usize = 4;

pub(super) struct ActiveSet<'s, 'g, F> {
    pub state: &'s mut State<'g>,
    pub engine: &'s mut Engine<'g, F>,
    problem: &'s Problem,
    shrunk: Vec<Shrunk>,
    watch: Watch<'s>,
}

/// Points that left the active set together.
struct Shrunk {
    positions: Range<usize>,
    /// The points that stayed, with their weights at that time.
    weights: Vec<(u32, f64)>,
}

impl<'s, 'g, F: Precision> ActiveSet<'s, 'g, F> {
    pub fn new(
        problem: &'s Problem,
        state: &'s mut State<'g>,
        engine: &'s mut Engine<'g, F>,
        watch: Watch<'s>,
    ) -> Self {
        Self { state, engine, problem, shrunk: Vec::new(), watch }
    }

    /// Moves to the start of a problem, from zero or from the last solution.
    pub fn begin(&mut self, start: Vec<f64>) -> Result<()> {
        let len = self.state.len();
        let is_from_zero = self.state.beta.is_empty() && start.iter().all(|&value| value == 0.0);
        self.state.beta = start;
        let blank = || LinearTerms { up: vec![0.0; len], down: vec![0.0; len] };
        self.state.linear.resize_with(self.problem.groups, blank);
        self.state.active = len;
        let kept = Vec::from_iter(0..self.engine.len() as u32);
        self.engine.activate(self.state.sources_at(0..len), &kept, self.watch)?;
        self.update(0..len)?;
        // With every row cached no value is computed twice anyway, and samples would only add work.
        if !is_from_zero || len < SAMPLE_GROWTH * LEAST_SAMPLE || self.engine.caches_all() {
            return Ok(());
        }
        while self.state.sampled >= SAMPLE_GROWTH * LEAST_SAMPLE {
            self.state.sampled = self.state.sampled.div_ceil(SAMPLE_GROWTH);
        }
        let mut shuffled = Vec::from_iter(0..len as u32);
        shuffled.sort_unstable_by_key(|&position| position.wrapping_mul(SCRAMBLE));
        self.state.reorder(&shuffled);
        self.state.active = self.state.sampled;
        self.engine.activate(self.state.sources_at(0..self.state.active), &[], self.watch)
    }

    /// Whether there are points beyond the sample.
    pub fn is_sample(&self) -> bool {
        self.state.sampled < self.state.len()
    }

    /// Moves to the next sample. Its active points are those that violate optimality, or come
    /// within `reach` of doing so.
    pub fn enlarge_sample(&mut self, reach: f64) -> Result<()> {
        self.update_shrunk()?;
        let new = self.state.sampled..self.state.len().min(SAMPLE_GROWTH * self.state.sampled);
        self.state.sampled = new.end;
        let weights = (0..new.start).map(|position| (self.state.order[position], 0.0)).collect();
        self.shrunk.push(Shrunk { positions: new, weights });
        self.update_shrunk()?;
        let centres = self.state.centres(self.problem, 0..self.state.beta.len());
        let near = self.state.extremes_of_all().within(reach, centres);
        self.keep(&violators(self.state, &near, self.state.sampled))
    }

    /// Gives active variables new values, and returns how many changed.
    pub fn assign(&mut self, values: impl Iterator<Item = (usize, f64)>) -> Result<usize> {
        let mut touched = Vec::new();
        for (variable, value) in values {
            if std::mem::replace(&mut self.state.beta[variable], value) != value {
                touched.push(self.state.point_of(variable));
            }
        }
        self.update(touched.iter().copied())?;
        Ok(touched.len())
    }

    /// Brings the active gradients in line with the variables of the given points.
    fn update(&mut self, points: impl Iterator<Item = usize>) -> Result<()> {
        let state = &mut *self.state;
        let renewed = points.map(|at| (state.positions[at], state.renew(self.problem, at)));
        let (moved, changes): (Vec<u32>, Vec<f64>) = renewed.filter(|pair| pair.1 != 0.0).unzip();
        let is_single = self.engine.rounds_to_single();
        let total = if is_single { &mut state.single_change } else { &mut state.double_change };
        *total += changes.iter().map(|change| change.abs()).sum::<f64>();
        let absolute = is_single.then(|| &mut state.absolute_sums[..state.active]);
        let mut sums = Sums { values: &mut state.sums[..state.active], absolute };
        self.engine.update(&moved, &changes, &mut sums, self.watch)
    }

    /// Takes idle points out, once they have cost more than repacking will.
    pub fn shrink_if_it_pays(&mut self, extremes: &Extremes) -> Result<()> {
        let stays = violators(self.state, extremes, self.state.active);
        let staying = stays.iter().filter(|&&stays| stays).count();
        if staying as f64 <= MOST_STAYING * stays.len() as f64
            && self.engine.shrinking_pays(staying)
        {
            self.keep(&stays)?;
        }
        Ok(())
    }

    /// Fills the cache at once, if most of its rows will be needed.
    pub fn complete_if_it_pays(&mut self, extremes: &Extremes) -> Result<()> {
        let (state, problem) = (&*self.state, self.problem);
        let wanted = || {
            let centres = extremes.within(0.0, state.centres(problem, 0..state.beta.len()));
            let violators = violators(state, &centres, state.active).into_iter().zip(&state.order);
            violators
                .filter(|&(violates, &at)| violates || state.weights[at as usize] != 0.0)
                .count()
        };
        self.engine.complete_if_it_pays(wanted, self.watch)
    }

    /// Chooses the active set among all points, whose gradients must be up to date.
    pub fn choose_afresh(&mut self) -> Result<()> {
        self.keep(&violators(self.state, &self.state.extremes_of_all(), self.state.sampled))
    }

    /// Of the positions that `stays` covers, makes the marked ones the active set.
    fn keep(&mut self, stays: &[bool]) -> Result<()> {
        let state = &mut *self.state;
        let (mut from, leaving): (Vec<u32>, Vec<u32>) =
            (0..stays.len() as u32).partition(|&position| stays[position as usize]);
        state.active = from.len();
        let kept = from.partition_point(|&position| (position as usize) < self.engine.len());
        from.extend(leaving);
        state.reorder(&from);
        if state.active < stays.len() {
            let weigh = |&point: &u32| (point, state.weights[point as usize]);
            let weights = state.order[..state.active].iter().map(weigh).collect();
            self.shrunk.push(Shrunk { positions: state.active..stays.len(), weights });
        }
        self.engine.activate(state.sources_at(0..state.active), &from[..kept], self.watch)
    }

    /// Brings the gradients outside the active set up to date, and says whether there are any.
    pub fn update_shrunk(&mut self) -> Result<bool> {
        let state = &mut *self.state;
        for Shrunk { positions, weights } in self.shrunk.drain(..) {
            let changes = weights.into_iter().map(|(point, old)| {
                (state.sources[point as usize], state.weights[point as usize] - old)
            });
            let (sources, changes): (Vec<u32>, Vec<f64>) =
                changes.filter(|change| change.1 != 0.0).unzip();
            let targets = state.sources_at(positions.clone());
            let is_single = self.engine.rounds_to_single();
            let absolute = is_single.then(|| &mut state.absolute_sums[positions.clone()]);
            let mut sums = Sums { values: &mut state.sums[positions], absolute };
            add_product::<F>(state.gram, &sources, &changes, &targets, &mut sums, self.watch)?;
        }
        Ok(state.active < state.sampled)
    }
}

/// For the first `len` positions, whether the point is part of a violating pair.
fn violators(state: &State<'_>, extremes: &Extremes, len: usize) -> Vec<bool> {
    let mut violates = vec![false; len];
    for (LinearTerms { up, down }, worst) in state.linear.iter().zip(&extremes.0) {
        let points = violates.iter_mut().zip(&state.sums).zip(up).zip(down);
        for (((violates, sum), up), down) in points {
            *violates |= (up + sum <= worst.down) | (down + sum >= worst.up);
        }
    }
    violates
}
