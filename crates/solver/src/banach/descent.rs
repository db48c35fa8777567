//! The Banach SVM's dual, by damped Newton steps on blocks of rows.
//!
//! The dual depends on its coefficients only through their embedding v, so one pass over the rows
//! gives the whole gradient. Each round models N²/2 by a quadratic, lets the SMO solver minimise that
//! on the free rows and the worst violators, and searches along the step.

use rkbs_kernel::simd::dot;
use rkbs_kernel::{Result, ensure};

use super::block::Block;
use super::curvature::{Curvature, Norm, function_norm};
use super::gap::{Candidate, Term, best_offset};
use super::sums::Embedder;
use super::{knob, select};
use crate::smo::{Limits, Problem, Solver, Variable};
use crate::svm::formulation::Task;
use crate::{Solve, Status};

/// Rounds without progress after which the descent has stalled.
const PATIENCE: u32 = 40;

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
    /// The SMO steps that one round may take for each row of its block.
    allowance: u64,
}

/// What one look at some rows found.
struct Survey {
    terms: Vec<Term>,
    /// The gradient's function, and its errors y − f(x) − offset.
    values: Vec<f64>,
    errors: Vec<f64>,
    dual: f64,
    /// The better of the two functions, its offset, and its objective if all rows were seen.
    u: Vec<f64>,
    offset: f64,
    primal: f64,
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
    loop {
        let is_spent = descent.steps >= limits.steps || rounds >= 2000 + all.len() / 8;
        let (norm, curvature) = descent.model();
        let mut survey = None;
        if in_play.len() < all.len()
            && since_all < knob("SINCE", 5.0) as usize
            && !is_spent
            && idle < PATIENCE
        {
            let partial = descent.survey(&curvature, &in_play)?;
            survey = (partial.gap(partial.primal) > limits.tolerance).then_some(partial);
        }
        let is_whole = survey.is_none();
        let mut survey = survey.map_or_else(|| descent.survey(&curvature, &all), Ok)?;
        if is_whole && survey.primal < primal {
            (primal, best.u, best.offset) =
                (survey.primal, std::mem::take(&mut survey.u), survey.offset);
        }
        let gap = survey.gap(primal);
        ensure!(gap.is_finite(), Data, "the objective is not finite; scale the data or lower C");
        (embedder.watch)(Some(gap))?;
        if knob("TRACE", 0.0) > 0.0 {
            eprintln!(
                "{rounds} {:?} whole {is_whole} play {} free {} D {:.6} gap {gap:.2e} now {:.2e} q {} damp {:.1e} sm {:.1e} steps {}",
                std::time::SystemTime::now()
                    .duration_since(std::time::UNIX_EPOCH)
                    .unwrap()
                    .as_millis()
                    % 100000,
                survey.terms.len(),
                survey.terms.iter().filter(|t| t.is_free()).count(),
                survey.dual,
                survey.gap(survey.primal),
                descent.exponent,
                descent.damping,
                descent.smoothing,
                descent.steps
            );
        }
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
        descent.smoothing = descent.smoothing.min(
            knob("SMOOTH", 0.2)
                * survey.gap(survey.primal.min(primal)).max(limits.tolerance).max(1e-12),
        );
        if is_whole {
            let kept = select::in_play(&survey.terms, &survey.errors);
            (in_play, since_all) = (if 2 * kept.len() < all.len() { kept } else { all.clone() }, 0);
        }
        (since_all, idle, rounds) = (since_all + 1, idle + 1, rounds + 1);
    }
}

impl Survey {
    /// The relative gap to a function of this objective.
    fn gap(&self, primal: f64) -> f64 {
        let gap = (primal + self.dual) / primal;
        if gap < 0.0 { 0.0 } else { gap }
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
            smoothing: if start.is_some() { 1e-2 } else { 0.2 },
            damping: 0.0,
            steps: start.map_or(0, |start| start.solve.iterations),
            allowance: knob("ALLOW", 20.0) as u64,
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

    /// Evaluates the gradient and the predicted one at some rows, and finds their gaps.
    fn survey(&self, curvature: &Curvature, positions: &[usize]) -> Result<Survey> {
        let nodes = self.embedder.nodes;
        let terms: Vec<Term> = positions.iter().map(|&position| self.terms[position]).collect();
        let rows: Vec<usize> = terms.iter().map(|term| term.row).collect();
        let (functions, dual_norm) = ([&curvature.gradient, &self.predicted], nodes.norm(&self.v));
        let both = match dual_norm == 0.0 && self.predicted.iter().all(|&u| u == 0.0) {
            true => vec![0.0; 2 * rows.len()],
            false => self.embedder.evaluate(&rows, &functions.map(Vec::as_slice).concat())?,
        };
        let [first, second] = [0, 1].map(|index| {
            let values = Vec::from_iter(both[index..].iter().step_by(2).copied());
            let (u, offset) = (functions[index], best_offset(&terms, &values));
            let norm = function_norm(u, nodes.nodes().weights(), nodes.exponent().p());
            let candidate = Candidate { values: &values, offset, norm, pairing: dot(u, &self.v) };
            let (factor, gap) = candidate.best_multiple(&terms, dual_norm);
            (gap, factor, u, offset, values)
        });
        let &(gap, factor, u, offset, _) = if second.0 < first.0 { &second } else { &first };
        let (_, _, _, own_offset, values) = first;
        let error = |(term, value): (&Term, &f64)| term.target() - value - own_offset;
        let errors = terms.iter().zip(&values).map(error).collect();
        let total: f64 = self.terms.iter().map(|term| term.value.abs()).sum();
        let dual = dual_norm * dual_norm / 2.0 - total;
        let (u, offset) = (u.iter().map(|u| factor * u).collect(), factor * offset);
        Ok(Survey { terms, values, errors, dual, u, offset, primal: gap - dual })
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
            fall >= knob("ARMIJO", 0.1) * length * promised - 1e-14 * old * old
        });
        let length = length.unwrap_or(0.0);
        if knob("TRACE", 0.0) > 0.0 {
            eprintln!("   block {} length {length}", chosen.len());
        }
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
            self.damping = (self.damping.max(knob("DAMP0", 1e-3)) * knob("UP", 2.0)
                / length.max(0.1))
            .min(1e3);
        } else {
            self.damping *= knob("DOWN", 0.25);
            let q = self.embedder.nodes.exponent().q();
            self.exponent = q.min(1.0 + knob("GROW", 2.0) * (self.exponent - 1.0));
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
        let limits = Limits {
            tolerance: (knob("INNER", 0.03) * (violation[0] + violation[1]).min(knob("VMAX", 2.0)))
                .max(1e-15),
            steps: (self.allowance * rows.len().max(100) as u64)
                .min(self.limits.steps - self.steps),
        };
        let mut solver = Solver::new(&block, &Vec::from_iter(0..rows.len() as u32), 0)?;
        let (problem, watch) = (Problem::new(variables), self.embedder.watch);
        let solution = solver.solve(&problem, vec![0.0; rows.len()], limits, &|_| watch(None))?;
        self.steps += solution.steps;
        if solution.status == Status::IterationLimit {
            self.allowance = (2 * self.allowance).min(1 << 32);
        }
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
