//! The dual of a space on nodes, by damped Newton steps on blocks of rows.
//!
//! The dual depends on its coefficients only through their embedding v, so one pass over the rows
//! gives the whole gradient. Each round models N²/2 by a quadratic, lets the SMO solver minimise that
//! on the free rows and the worst violators, and searches along the step.

use rkbs_kernel::Result;
use rkbs_kernel::simd::dot;

use super::block::Block;
use super::curvature::{Curvature, Norm};
use super::embedder::Embedder;
use super::select;
use super::stopping::{Stopping, check_objective};
use super::survey::Survey;
use crate::loss::{DualRow, Penalty, changes, largest_violation};
use crate::smo::{Limits, Solver};
use crate::svm::tasks::Task;
use crate::{Solve, Status};

/// Rounds between looks at all rows. Those in between look at the active set.
const ROUNDS_PER_FULL_LOOK: u32 = 5;

/// The SMO steps that a round may take for each row of its block, and at least. More would perfect
/// a model that is about to change.
const STEPS_PER_ROW: u64 = 40;
const LEAST_STEPS: u64 = 20_000;

/// A round's SMO leaves this share of the block's largest violation.
const VIOLATION_LEFT: f64 = 0.05;
/// The range of its tolerance, in units of a typical error.
const ROUND_TOLERANCES: [f64; 2] = [1e-15, 0.2];

/// The smoothing of |v| at first, from zero and from a solution on coarser nodes.
const COLD_SMOOTHING: f64 = 0.3;
const WARM_SMOOTHING: f64 = 0.02;
const LEAST_SMOOTHING: f64 = 1e-12;
/// The share of the gap that may be owed to smoothing.
const SMOOTHING_SHARE: f64 = 0.25;
/// The range of the factor by which one round lowers it.
const SMOOTHING_CUTS: [f64; 2] = [0.25, 0.8];

/// Armijo's rule: a step must bring this share of what the gradient promises, within rounding.
const SUFFICIENT_DECREASE: f64 = 0.1;
const OBJECTIVE_ROUNDING: f64 = 1e-14;
const MOST_HALVINGS: i32 = 40;

/// The range of the damping once a step was cut short. Each such step at least doubles it.
const DAMPINGS: [f64; 2] = [1e-3, 1e3];
/// A step shorter than this raises the damping no further.
const SHORT_STEP: f64 = 0.1;
/// What a whole step divides it by.
const DAMPING_RELIEF: f64 = 4.0;

/// One pair of classes, or a regression, solved.
#[derive(Default)]
pub(super) struct Fitted {
    /// The certified function.
    pub u: Vec<f64>,
    pub offset: f64,
    /// The support vectors, in the order of the task.
    pub support: Vec<DualRow>,
    pub solve: Solve,
    /// N² of the coefficients, and the size that the gap is measured against.
    pub squared_norm: f64,
    pub size: f64,
}

struct Descent<'a> {
    embedder: Embedder<'a>,
    limits: Limits,
    error_unit: f64,
    terms: Vec<DualRow>,
    v: Vec<f64>,
    /// The gradient that the last quadratic model expected. Its margins are those that the solver
    /// set, so it closes the gap well before the true gradient does.
    predicted: Vec<f64>,
    /// Moves from 2 to the space's q in stages, since Newton's reach shrinks as q grows.
    exponent: f64,
    /// Relative to a typical |v|.
    smoothing: f64,
    damping: f64,
    steps: u64,
}

/// Solves one task, from zero or from its solution on other nodes.
pub(super) fn solve(
    embedder: Embedder<'_>,
    task: &Task,
    penalty: Penalty,
    start: Option<&Fitted>,
    limits: Limits,
) -> Result<Fitted> {
    let mut descent = Descent::new(embedder, task, penalty, start, limits)?;
    let all = Vec::from_iter(0..task.rows.len());
    let mut stopping = Stopping::new(limits, all.len());
    let mut active = all.clone();
    let mut partial_looks = 0;
    // The function of the lowest primal objective so far.
    let mut best = Fitted::default();
    let mut primal = f64::INFINITY;
    loop {
        let (norm, curvature) = descent.model();
        let look = |positions: &[usize]| {
            let functions = [curvature.gradient.as_slice(), &descent.predicted];
            Survey::new(embedder, &descent.terms, positions, &descent.v, functions)
        };
        // Only a look at all rows can end the descent.
        let mut survey = None;
        let is_due = partial_looks >= ROUNDS_PER_FULL_LOOK || stopping.must_end(descent.steps);
        if active.len() < all.len() && !is_due {
            let partial = look(&active)?;
            survey = (partial.gap(partial.primal) > limits.tolerance).then_some(partial);
        }
        let is_whole = survey.is_none();
        let mut survey = survey.map_or_else(|| look(&all), Ok)?;
        if is_whole && survey.primal < primal {
            primal = survey.primal;
            best = Fitted { u: std::mem::take(&mut survey.u), offset: survey.offset, ..best };
        }
        let gap = survey.gap(primal);
        check_objective(gap.is_finite())?;
        (embedder.watch)(Some(gap))?;
        if let Some(status) = stopping.verdict(gap, survey.dual, descent.steps) {
            let best =
                Fitted { squared_norm: survey.squared_norm, size: survey.size(primal), ..best };
            return Ok(descent.finish(best, status, survey.dual, gap));
        }

        descent.advance(norm, &curvature, &survey, if is_whole { &all } else { &active })?;
        descent.sharpen(&survey, primal.min(survey.primal));
        if is_whole {
            let kept = select::active_set(&survey.terms, &survey.errors);
            active = if 2 * kept.len() < all.len() { kept } else { all.clone() };
            partial_looks = 0;
        }
        partial_looks += 1;
    }
}

impl<'a> Descent<'a> {
    fn new(
        embedder: Embedder<'a>,
        task: &Task,
        penalty: Penalty,
        start: Option<&Fitted>,
        limits: Limits,
    ) -> Result<Self> {
        let terms = penalty.fenced_rows(task, start.map_or(&[], |start| &start.support));
        let v = embedder.embed(terms.iter().map(|term| (term.input as usize, term.coefficient)))?;
        Ok(Self {
            embedder,
            limits,
            error_unit: penalty.loss.error_unit(std::slice::from_ref(task)),
            terms,
            predicted: embedder.nodes.dual_map(&v).1,
            v,
            exponent: if start.is_some() { embedder.nodes.exponent().q() } else { 2.0 },
            smoothing: if start.is_some() { WARM_SMOOTHING } else { COLD_SMOOTHING },
            damping: 0.0,
            steps: start.map_or(0, |start| start.solve.iterations),
        })
    }

    fn model(&self) -> (Norm<'a>, Curvature) {
        let weights = self.embedder.nodes.nodes().weights();
        let mut norm = Norm { weights, exponent: self.exponent, smoothing: 0.0 };
        if self.exponent < 2.0 {
            let mass: f64 = weights.iter().sum();
            norm.smoothing = self.smoothing * norm.of(&self.v) / mass.powf(1.0 / self.exponent);
        }
        (norm, Curvature::new(norm, &self.v, &self.predicted, self.damping))
    }

    /// Smooths less once that accounts for a good part of the gap. Until then, smoothing keeps the
    /// quadratic models well conditioned.
    fn sharpen(&mut self, survey: &Survey, primal: f64) {
        let allowed =
            SMOOTHING_SHARE * survey.size(primal) * survey.gap(primal).max(self.limits.tolerance);
        if survey.mismatch > allowed {
            let factor =
                (allowed / survey.mismatch).sqrt().clamp(SMOOTHING_CUTS[0], SMOOTHING_CUTS[1]);
            self.smoothing = (self.smoothing * factor).max(LEAST_SMOOTHING);
        }
    }

    /// One Newton step on a block of the surveyed rows, which lie at `positions`.
    fn advance(
        &mut self,
        norm: Norm<'_>,
        curvature: &Curvature,
        survey: &Survey,
        positions: &[usize],
    ) -> Result<()> {
        let chosen = select::block(&survey.terms, &survey.errors);
        let terms = || chosen.iter().map(|&index| survey.terms[index]);
        let changes = self.minimise_model(curvature, survey, &chosen)?;
        let step = self
            .embedder
            .embed(terms().map(|term| term.input as usize).zip(changes.iter().copied()))?;
        self.predicted = curvature.predict(&step);

        // The gain is concave, so a part of the step brings at least its share of this.
        let gain: f64 = terms().zip(&changes).map(|(term, &change)| term.gain_from(change)).sum();
        let promised = gain - dot(&curvature.gradient, &step);
        let moved = |length: f64| -> Vec<f64> {
            self.v.iter().zip(&step).map(|(v, step)| v + length * step).collect()
        };
        let descends = |&length: &f64| {
            let (old, new) = (curvature.norm, norm.of(&moved(length)));
            let fall = length * gain - (new - old) * (new + old) / 2.0;
            fall >= SUFFICIENT_DECREASE * length * promised - OBJECTIVE_ROUNDING * old * old
        };
        // A whole step is preferred, since it leaves coefficients exactly on their bounds.
        let mut lengths = (0..MOST_HALVINGS).map(|halvings| 0.5_f64.powi(halvings));
        let length = lengths.find(descends).unwrap_or(0.0);
        self.v = moved(length);
        for (&index, change) in chosen.iter().zip(changes) {
            self.terms[positions[index]].shift(length * change);
        }
        if length < 1.0 {
            let raised = 2.0 * self.damping.max(DAMPINGS[0]) / length.max(SHORT_STEP);
            self.damping = raised.min(DAMPINGS[1]);
        } else {
            self.damping /= DAMPING_RELIEF;
            let q = self.embedder.nodes.exponent().q();
            self.exponent = q.min(1.0 + 2.0 * (self.exponent - 1.0));
        }
        Ok(())
    }

    /// The changes of the chosen coefficients that minimise the quadratic model.
    fn minimise_model(
        &mut self,
        curvature: &Curvature,
        survey: &Survey,
        chosen: &[usize],
    ) -> Result<Vec<f64>> {
        let terms = chosen.iter().map(|&index| (survey.terms[index], survey.errors[index]));
        let slopes: Vec<f64> = chosen.iter().map(|&index| survey.values[index]).collect();
        let rows: Vec<usize> = terms.clone().map(|(term, _)| term.input as usize).collect();
        let widest = terms.clone().map(|(term, _)| term.upper - term.lower).fold(0.0, f64::max);
        let block = Block::new(self.embedder, curvature, &rows, &slopes, widest / self.error_unit)?;

        let [least, most] = ROUND_TOLERANCES.map(|tolerance| tolerance * self.error_unit);
        let allowance = (STEPS_PER_ROW * rows.len() as u64).max(LEAST_STEPS);
        let limits = Limits {
            tolerance: (VIOLATION_LEFT * largest_violation(terms.clone())).clamp(least, most),
            steps: allowance.min(self.limits.steps - self.steps),
        };
        let mut solver = Solver::new(&block, &Vec::from_iter(0..rows.len() as u32), 0)?;
        let problem = changes(terms);
        let start = vec![0.0; problem.variables.len()];
        let watch = self.embedder.watch;
        let solution = solver.solve(&problem, start, limits, &|_| watch(None))?;
        self.steps += solution.steps;
        Ok(solution.weights)
    }

    fn finish(mut self, best: Fitted, status: Status, dual: f64, gap: f64) -> Fitted {
        let objective = dual - self.terms.iter().map(DualRow::excess).sum::<f64>();
        self.terms.retain(|term| term.coefficient != 0.0);
        let bounded = self.terms.iter().filter(|term| term.is_bounded()).count();
        let solve =
            Solve { status, objective, gap, iterations: self.steps, bounded, implied: None };
        Fitted { support: self.terms, solve, ..best }
    }
}
