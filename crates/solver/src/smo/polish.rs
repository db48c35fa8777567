//! Newton steps on the free variables, for where SMO crawls among them, as it does at a large C.

use rkbs_kernel::algebra::{DMatrix, inverse_root};
use rkbs_kernel::gram::{Packed, Targets};
use rkbs_kernel::simd::dot;

use super::problem::Problem;
use super::state::State;

/// A polish of n variables holds about four matrices of n × n.
const MATRICES: usize = 4;
const MOST_FREE: usize = 2048;
/// It takes about as long as n × (this + n / the next) steps of SMO, and waits for as many.
const STEPS_EACH: usize = 10;
const PAIRS_PER_STEP: usize = 20;
/// The diagonal grows by this share, which shortens the step where the kernel is nearly singular.
const DAMPING: f64 = 1e-9;
/// SMO crawls if it takes more than this many steps for each variable that it moves.
const CRAWLING: u64 = 3;

/// When to polish next.
#[derive(Default)]
pub(super) struct Polisher {
    /// The steps that SMO has crawled since the last polish.
    crawled: u64,
    /// Each failure doubles the wait.
    failures: u32,
}

impl Polisher {
    /// Better values for the free variables, if after this round it is time to look for them.
    pub fn polish(
        &mut self,
        problem: &Problem,
        state: &State<'_>,
        (steps, moved): (u64, usize),
        bytes: usize,
    ) -> Option<Vec<(usize, f64)>> {
        if steps <= CRAWLING * moved as u64 {
            return None;
        }
        self.crawled += steps;
        let points = state.order[..state.active].iter();
        let variables = points.flat_map(|&point| state.variables_of(point as usize));
        let free = Vec::from_iter(
            variables.filter(|&at| problem.variables[at].is_free_at(state.beta[at])),
        );
        let count = free.len();
        let wait = ((count * (STEPS_EACH + count / PAIRS_PER_STEP)) as u64) << self.failures;
        let fits = (2..=MOST_FREE).contains(&count) && MATRICES * 8 * count * count <= bytes;
        if !fits || self.crawled < wait {
            return None;
        }
        self.crawled = 0;
        let values = descend(problem, state, &free);
        self.failures = if values.is_some() { 0 } else { (self.failures + 1).min(32) };
        Some(free.into_iter().zip(values?).collect())
    }
}

/// Follows Newton's step, and each time that a variable meets its bound, the step of the others.
fn descend(problem: &Problem, state: &State<'_>, free: &[usize]) -> Option<Vec<f64>> {
    let (count, variable) = (free.len(), |at: usize| &problem.variables[free[at]]);
    let sources = Vec::from_iter(free.iter().map(|&at| state.sources[state.point_of(at)]));
    let values = Packed::<f64>::new(state.gram, Targets::sources(&sources)).block(&sources);
    let mut kernel = DMatrix::from_vec(count, count, values);
    (0..count).for_each(|at| kernel[(at, at)] += DAMPING * state.kernel_scale);
    let root = inverse_root(kernel.as_view())?;
    let column = |at: usize| &root.as_slice()[at * count..][..count];
    let group = |at: usize| usize::from(variable(at).group);
    let centres = state.centres(problem, free.iter().copied());
    let slope = |at: usize| {
        centres[group(at)].unwrap_or(0.0) - state.sum_of(free[at]) - variable(at).linear
    };
    let slopes = Vec::from_iter((0..count).map(slope));
    let image = |of: &[f64]| (&root * DMatrix::from_column_slice(count, 1, of)).as_slice().to_vec();

    // The step is rootᵀ × `aim`. A constraint takes its own direction out of the aim.
    let (mut aim, mut held) = (image(&slopes), Vec::<Vec<f64>>::new());
    let mut hold = |aim: &mut [f64], mut normal: Vec<f64>| {
        held.iter().for_each(|other| remove(&mut normal, other));
        let length = dot(&normal, &normal).sqrt();
        if length > 0.0 {
            normal.iter_mut().for_each(|value| *value /= length);
            remove(aim, &normal);
            held.push(normal);
        }
    };
    for own in 0..problem.groups {
        hold(&mut aim, image(&Vec::from_iter((0..count).map(|at| f64::from(group(at) == own)))));
    }
    let mut values = Vec::from_iter(free.iter().map(|&at| state.beta[at]));
    let mut moving = Vec::from_iter(0..count);
    while moving.len() > problem.groups {
        let step = Vec::from_iter(moving.iter().map(|&at| dot(&column(at)[at..], &aim[at..])));
        let room = |place: usize| {
            let at = moving[place];
            ((variable(at).bound_towards(step[place]) - values[at]) / step[place]).abs()
        };
        let (length, blocked) = (0..moving.len()).fold((1.0, None), |least, it| {
            if room(it) < least.0 { (room(it), Some(it)) } else { least }
        });
        moving.iter().zip(&step).for_each(|(&at, step)| values[at] += length * step);
        let Some(place) = blocked else { break };
        let at = moving.remove(place);
        values[at] = variable(at).bound_towards(step[place]);
        aim.iter_mut().for_each(|value| *value *= 1.0 - length);
        hold(&mut aim, column(at).to_vec());
    }

    // Rounding must change no group's sum, and the objective must fall.
    for own in 0..problem.groups {
        let members = || (0..count).filter(|&at| group(at) == own);
        let drift: f64 = members().map(|at| values[at] - state.beta[free[at]]).sum();
        let room =
            |at: usize| (values[at] - variable(at).lower).min(variable(at).upper - values[at]);
        if let Some(roomiest) = members().max_by(|&a, &b| room(a).total_cmp(&room(b))) {
            values[roomiest] -= drift;
        }
    }
    let changes = Vec::from_iter((0..count).map(|at| values[at] - state.beta[free[at]]));
    let bent = kernel * DMatrix::from_column_slice(count, 1, &changes);
    let is_feasible =
        (0..count).all(|at| (variable(at).lower..=variable(at).upper).contains(&values[at]));
    (is_feasible && dot(&changes, &slopes) > dot(&changes, bent.as_slice()) / 2.0).then_some(values)
}

/// Takes the part along a unit vector out of another.
fn remove(vector: &mut [f64], unit: &[f64]) {
    let part = dot(vector, unit);
    vector.iter_mut().zip(unit).for_each(|(value, unit)| *value -= part * unit);
}
