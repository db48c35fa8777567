//! The Banach SVM's dual, by damped Newton steps on blocks of rows.
//!
//! The dual depends on its coefficients only through their embedding v, so one pass over the rows
//! gives the whole gradient. Each round models N²/2 by a quadratic, lets the SMO solver minimise that
//! on the free rows and the worst violators, and searches along the step.

use rkbs_kernel::simd::dot;
use rkbs_kernel::{Result, ensure};

use super::block::Block;
use super::curvature::{Curvature, Norm};
use super::gap::Term;
use super::select;
use super::sums::Embedder;
use super::survey::Survey;
use crate::smo::{Limits, Problem, Solver, Variable};
use crate::svm::formulation::Task;
use crate::{Solve, Status};

/// Rounds without progress after which the descent has stalled.
const PATIENCE: u32 = 40;

/// Rounds between looks at all rows.
const REVIEW: u32 = 5;

/// The SMO steps that a round may take for each row of its block, and at least. More would perfect
/// a model that is about to change.
const STEPS_PER_ROW: u64 = 40;
const LEAST_STEPS: u64 = 20_000;

/// One pair of classes, solved.
#[derive(Default)]
pub(super) struct Fitted {
    /// The certified function.
    pub u: Vec<f64>,
    pub offset: f64,
    /// The support vectors' rows and coefficients, in the order of the task.
    pub terms: Vec<(usize, f64)>,
    pub solve: Solve,
}

struct Descent<'a> {
    embedder: Embedder<'a>,
    limits: Limits,
    terms: Vec<Term>,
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

/// Solves one pair of classes, from zero or from its solution on other nodes.
pub(super) fn solve(
    embedder: Embedder<'_>,
    task: &Task,
    c: f64,
    start: Option<&Fitted>,
    limits: Limits,
) -> Result<Fitted> {
    let mut descent = Descent::new(embedder, task, c, start, limits)?;
    let all = Vec::from_iter(0..task.rows.len());
    let (mut in_play, mut since_all) = (all.clone(), 0);
    let (mut best, mut primal) = (Fitted::default(), f64::INFINITY);
    let (mut record, mut idle, mut rounds) = ([f64::INFINITY; 2], 0, 0);
    let most_rounds = (limits.steps / LEAST_STEPS).max(2000) + all.len() as u64 / 8;
    loop {
        let is_spent = descent.steps >= limits.steps || rounds >= most_rounds;
        let (norm, curvature) = descent.model();
        let look = |positions: &[usize]| {
            let functions = [curvature.gradient.as_slice(), &descent.predicted];
            Survey::new(embedder, &descent.terms, positions, &descent.v, functions)
        };
        let mut survey = None;
        if in_play.len() < all.len() && since_all < REVIEW && !is_spent && idle < PATIENCE {
            let partial = look(&in_play)?;
            survey = (partial.gap(partial.primal) > limits.tolerance).then_some(partial);
        }
        let is_whole = survey.is_none();
        let mut survey = survey.map_or_else(|| look(&all), Ok)?;
        if is_whole && survey.primal < primal {
            (primal, best.u, best.offset) =
                (survey.primal, std::mem::take(&mut survey.u), survey.offset);
        }
        let gap = survey.gap(primal);
        ensure!(
            gap.is_finite(),
            Data,
            "the objective is not finite; use `scaling=standard`, lower `c`, or use a larger width"
        );
        (embedder.watch)(Some(gap))?;
        let status = match () {
            () if gap <= limits.tolerance => Some(Status::Converged),
            () if is_spent => Some(Status::IterationLimit),
            () => (idle >= PATIENCE).then_some(Status::Stalled),
        };
        if let Some(status) = status {
            return Ok(descent.finish(best, status, survey.dual, gap));
        }
        let descended = record[1] - survey.dual > 1e-3 * gap.max(1e-11) * survey.dual.abs();
        if gap < 0.99 * record[0] || descended {
            (record, idle) = ([gap.min(record[0]), survey.dual.min(record[1])], 0);
        }
        let seen = if is_whole { &all } else { &in_play };
        descent.advance(norm, &curvature, &survey, seen)?;
        descent.sharpen(&survey, primal.min(survey.primal));
        if is_whole {
            let kept = select::in_play(&survey.terms, &survey.errors);
            (in_play, since_all) = (if 2 * kept.len() < all.len() { kept } else { all.clone() }, 0);
        }
        (since_all, idle, rounds) = (since_all + 1, idle + 1, rounds + 1);
    }
}

impl<'a> Descent<'a> {
    fn new(
        embedder: Embedder<'a>,
        task: &Task,
        c: f64,
        start: Option<&Fitted>,
        limits: Limits,
    ) -> Result<Self> {
        let mut earlier = start.iter().flat_map(|start| &start.terms).peekable();
        let term = |((&row, target), weight): ((&u32, &f64), &f64)| {
            let value = earlier.next_if(|term| term.0 == row as usize).map_or(0.0, |term| term.1);
            Term { row: row as usize, bound: c * weight * target, value }
        };
        let terms: Vec<Term> =
            task.rows.iter().zip(&task.targets).zip(&task.weights).map(term).collect();
        let v = embedder.embed(terms.iter().map(|term| (term.row, term.value)))?;
        Ok(Self {
            embedder,
            limits,
            terms,
            predicted: embedder.nodes.dual_map(&v).1,
            v,
            exponent: if start.is_some() { embedder.nodes.exponent().q() } else { 2.0 },
            smoothing: if start.is_some() { 0.02 } else { 0.3 },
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
        let allowed = 0.25 * primal * survey.gap(primal).max(self.limits.tolerance);
        if survey.mismatch > allowed {
            let factor = (allowed / survey.mismatch).sqrt().clamp(0.25, 0.8);
            self.smoothing = (self.smoothing * factor).max(1e-12);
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
        let step =
            self.embedder.embed(terms().map(|term| term.row).zip(changes.iter().copied()))?;
        self.predicted = curvature.predict(&step);

        let gain: f64 = terms().zip(&changes).map(|(term, change)| term.target() * change).sum();
        let promised = gain - dot(&curvature.gradient, &step);
        let moved = |length: f64| -> Vec<f64> {
            self.v.iter().zip(&step).map(|(v, step)| v + length * step).collect()
        };
        // A whole step is preferred, since it leaves coefficients exactly on their bounds.
        let length = (0..40).map(|halvings| 0.5_f64.powi(halvings)).find(|&length| {
            let (old, new) = (curvature.norm, norm.of(&moved(length)));
            let fall = length * gain - (new - old) * (new + old) / 2.0;
            fall >= 0.1 * length * promised - 1e-14 * old * old
        });
        let length = length.unwrap_or(0.0);
        self.v = moved(length);
        for (&index, change) in chosen.iter().zip(changes) {
            let term = &mut self.terms[positions[index]];
            let ([fall, rise], change) = (term.room(), length * change);
            term.value = match () {
                () if change >= rise => term.bound.max(0.0),
                () if change <= fall => term.bound.min(0.0),
                () => (term.value + change).clamp(term.bound.min(0.0), term.bound.max(0.0)),
            };
        }
        if length < 1.0 {
            self.damping = (2.0 * self.damping.max(1e-3) / length.max(0.1)).min(1e3);
        } else {
            self.damping /= 4.0;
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
        let (mut rows, mut slopes, mut variables) = (Vec::new(), Vec::new(), Vec::new());
        let (mut bound, mut violation) = (0.0_f64, [f64::MIN; 2]);
        for &index in chosen {
            let (term, error) = (survey.terms[index], survey.errors[index]);
            let [lower, upper] = term.room();
            rows.push(term.row);
            slopes.push(survey.values[index]);
            variables.push(Variable { linear: -error, lower, upper, group: 0 });
            bound = bound.max(term.bound.abs());
            violation[0] = violation[0].max(if upper > 0.0 { error } else { f64::MIN });
            violation[1] = violation[1].max(if lower < 0.0 { -error } else { f64::MIN });
        }
        let block = Block::new(self.embedder, curvature, &rows, &slopes, bound)?;
        let allowance = (STEPS_PER_ROW * rows.len() as u64).max(LEAST_STEPS);
        let limits = Limits {
            tolerance: (0.05 * (violation[0] + violation[1])).clamp(1e-15, 0.2),
            steps: allowance.min(self.limits.steps - self.steps),
        };
        let mut solver = Solver::new(&block, &Vec::from_iter(0..rows.len() as u32), 0)?;
        let (problem, watch) = (Problem::new(variables), self.embedder.watch);
        let solution = solver.solve(&problem, vec![0.0; rows.len()], limits, &|_| watch(None))?;
        self.steps += solution.steps;
        Ok(solution.weights)
    }

    fn finish(self, best: Fitted, status: Status, objective: f64, gap: f64) -> Fitted {
        let support = || self.terms.iter().filter(|term| term.value != 0.0);
        let bounded = support().filter(|term| !term.is_free()).count();
        let solve =
            Solve { status, objective, gap, iterations: self.steps, bounded, implied: None };
        Fitted { terms: support().map(|term| (term.row, term.value)).collect(), solve, ..best }
    }
}
