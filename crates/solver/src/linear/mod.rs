//! The linear kernel, solved in its weights. A pass takes time linear in the data, which all tasks
//! share.
//!
//! The gaps are those of the kernel's solvers, and are checked in `f64`: the relative duality gap of a
//! smooth loss, and otherwise the largest violation. A *step* is a Newton step, or a sweep over the rows.

mod coordinates;
mod descent;
mod design;
mod direction;
mod fit;
mod terms;

use descent::Descent;
pub(crate) use design::Design;
pub(crate) use fit::learn;
use rkbs_kernel::Result;
use terms::Terms;

use crate::loss::{DualRow, Loss, Penalty};
use crate::smo::{Limits, Watch};
use crate::svm::tasks::Task;
use crate::{Solve, Status};

/// Steps aim at this share of the gap that is checked for.
const AIM: f64 = 0.5;
const MOST_CHECKS: usize = 6;
/// Features are wide if there are no more than this many rows for each.
const WIDE: usize = 4;
/// A task starts from the solution on one row in this many, if that leaves so many for each feature.
const THINNING: usize = 16;
const SAMPLE_ROWS_PER_FEATURE: usize = 20;
const LEAST_SAMPLE: usize = 1000;
const SAMPLE_TOLERANCES: [f64; 2] = [0.1, 1e-2];
/// The first width of a piecewise linear loss, in typical errors: from zero, and from a good start.
const FIRST_WIDTHS: [f64; 2] = [2.0, 0.1];
/// Each width is this share of the one before, down to this share of the tolerance.
const NARROWING: f64 = 0.2;
const LAST_WIDTH: f64 = 0.15;
/// A stage ends once a step moves no value by more than this share of the width.
const CALM: f64 = 0.5;
/// What the distance from its pulls may add to a row's violation, as a share of the tolerance.
const DRIFT: f64 = 0.05;

/// What is minimised.
#[derive(Clone, Copy)]
pub(crate) struct Objective {
    pub penalty: Penalty,
    /// Makes the offset the weight of one more feature with this value, as in LIBLINEAR.
    pub offset_feature: Option<f64>,
    /// The error that a squared loss ignores.
    pub epsilon: Option<f64>,
}

impl From<Penalty> for Objective {
    fn from(penalty: Penalty) -> Self {
        Self { penalty, offset_feature: None, epsilon: None }
    }
}

pub(crate) struct Solution {
    /// The weights, and then the offset.
    pub vector: Vec<f64>,
    /// Of a piecewise linear loss, one for each row.
    pub coefficients: Vec<f64>,
    pub solve: Solve,
}

/// Solves a task whose rows all have weight.
pub(crate) fn solve(
    design: &Design,
    task: &Task,
    objective: Objective,
    limits: Limits,
    watch: Watch<'_>,
) -> Result<Solution> {
    let (loss, count) = (objective.penalty.loss, task.rows.len());
    let mut descent = Descent {
        design,
        rows: &task.rows,
        terms: Terms::new(task, objective),
        stiffness: objective.offset_feature.map_or(0.0, |value| value.powi(-2)),
        vector: Vec::new(),
        values: vec![0.0; count],
        gradient: Vec::new(),
        steps: 0,
        most_steps: limits.steps,
        watch,
    };
    let mut start = None;
    if count <= WIDE * design.width() && !direction::is_narrow(design) && loss != Loss::Logistic {
        let (coefficients, vector) = descent.sweep(AIM * limits.tolerance)?;
        if descent.stiffness > 0.0 {
            let solution = descent.judged(coefficients.clone(), vector.clone(), limits.tolerance);
            if solution.solve.status == Status::Converged {
                return Ok(solution);
            }
        }
        if !loss.is_smooth() {
            descent
                .terms
                .rows
                .iter_mut()
                .zip(coefficients)
                .for_each(|(row, it)| row.coefficient = it);
        }
        start = Some(vector);
    } else if let Some(sample) = thinned(task, design, loss) {
        let tolerance = SAMPLE_TOLERANCES[usize::from(loss.is_smooth())] * loss.gap_unit(&sample);
        start =
            Some(solve(design, &sample, objective, Limits { tolerance, ..limits }, watch)?.vector);
    }
    let first_width = FIRST_WIDTHS[usize::from(start.is_some())];
    let start = start.unwrap_or_else(|| vec![0.0; design.width() + 1]);
    match loss.is_smooth() {
        true => descent.smoothly(start, limits.tolerance),
        false => descent.in_stages(
            start,
            objective.penalty.c,
            first_width * loss.gap_unit(task),
            limits.tolerance,
        ),
    }
}

/// Some rows that stand for all, if there are enough.
fn thinned(task: &Task, design: &Design, loss: Loss) -> Option<Task> {
    let kept = || (0..task.rows.len()).step_by(THINNING);
    let sample = Task {
        rows: kept().map(|at| task.rows[at]).collect(),
        targets: kept().map(|at| task.targets[at]).collect(),
        weights: kept().map(|at| THINNING as f64 * task.weights[at]).collect(),
    };
    let is_enough = sample.rows.len() >= LEAST_SAMPLE.max(SAMPLE_ROWS_PER_FEATURE * design.width());
    (is_enough && (loss.is_regression() || sample.has_both_classes())).then_some(sample)
}

impl Descent<'_> {
    fn smoothly(mut self, start: Vec<f64>, tolerance: f64) -> Result<Solution> {
        self.go(start)?;
        let mut gap = f64::INFINITY;
        for _ in 0..MOST_CHECKS {
            let is_reached = self.descend(AIM * tolerance * self.size(), 0.0)?;
            self.settle_offset()?;
            gap = self.distance(&self.gradient) / self.size();
            (self.watch)(Some(gap))?;
            if gap <= tolerance || !is_reached {
                break;
            }
        }
        let objective = self.distance(&self.gradient)
            - self.energy(&self.vector)
            - self.terms.total(&self.values);
        let solve = Solve { objective, ..self.ending(gap, tolerance) };
        Ok(Solution { vector: self.vector, coefficients: Vec::new(), solve })
    }

    /// Solves a piecewise linear loss by proximal steps of ever less width.
    fn in_stages(
        mut self,
        start: Vec<f64>,
        c: f64,
        first_width: f64,
        tolerance: f64,
    ) -> Result<Solution> {
        let squares =
            self.rows.iter().map(|&row| self.design.points.row(row as usize).squared_norm());
        let longest = squares.fold(0.0, f64::max)
            + if self.stiffness > 0.0 { self.stiffness.recip() } else { 1.0 };
        let aim = (DRIFT * tolerance).powi(2) / longest / 2.0;
        let (mut width, mut checks) = (first_width.max(LAST_WIDTH * tolerance), 0);
        self.vector = start;
        loop {
            self.terms.give = c / width;
            self.go(self.vector.clone())?;
            let is_last = checks > 0 || width <= LAST_WIDTH * tolerance;
            self.descend(aim, if is_last { 0.0 } else { CALM * width })?;
            if is_last || self.steps >= self.most_steps {
                self.settle_offset()?;
                let solution = self.judged(self.pulls(), self.vector.clone(), tolerance);
                checks += 1;
                if solution.solve.status != Status::Stalled || checks >= MOST_CHECKS {
                    return Ok(solution);
                }
            }
            (self.watch)(Some(width))?;
            let pulls = self.pulls();
            self.terms.rows.iter_mut().zip(pulls).for_each(|(row, pull)| row.coefficient = pull);
            // Rounding grows as the width shrinks. Where it spoils a check, wider stages must close in.
            width = if checks > 0 {
                width / NARROWING
            } else {
                (NARROWING * width).max(LAST_WIDTH * tolerance)
            };
        }
    }

    fn pulls(&self) -> Vec<f64> {
        self.values.iter().enumerate().map(|(at, &value)| self.terms.at(at, value)[0]).collect()
    }

    /// The function that some coefficients add up to, with its gap. A free offset is that of `near`.
    fn judged(&self, coefficients: Vec<f64>, near: Vec<f64>, tolerance: f64) -> Solution {
        let Self { design, rows, terms, stiffness, .. } = self;
        let (last, mut values) = (design.width(), vec![0.0; rows.len()]);
        let mut vector = design.pass(rows, &near, &mut values, |at, _| coefficients[at]);
        vector[last] = if *stiffness > 0.0 { vector[last] / stiffness } else { near[last] };
        design.pass(rows, &vector, &mut values, |_, _| 0.0);
        let own = |at: usize| DualRow { coefficient: coefficients[at], ..terms.rows[at] };
        let error = |at: usize| terms.rows[at].target - values[at];
        let (gap, objective);
        if terms.loss.is_smooth() {
            let [gain] = terms.sum(|at| [terms.gain(at, coefficients[at], terms.rows[at].target)]);
            objective = self.energy(&vector) - gain;
            let primal = self.energy(&vector) + terms.total(&values);
            gap = (primal + objective)
                / (self.energy(&vector) + terms.tame_total(&values)).max(f64::MIN_POSITIVE);
        } else {
            objective = self.energy(&vector) - terms.sum(|at| [own(at).gain()])[0];
            let worse =
                |worst: [f64; 2], own: [f64; 2]| [worst[0].max(own[0]), worst[1].max(own[1])];
            let [up, down] =
                (0..rows.len()).map(|at| own(at).violations(error(at))).fold([0.0; 2], worse);
            gap = up + down;
        }
        let bounded = (0..rows.len()).filter(|&at| own(at).is_bounded()).count();
        let solve = Solve { objective, bounded, ..self.ending(gap.max(0.0), tolerance) };
        Solution { vector, coefficients, solve }
    }

    fn ending(&self, gap: f64, tolerance: f64) -> Solve {
        let status = match () {
            () if gap <= tolerance => Status::Converged,
            () if self.steps >= self.most_steps => Status::IterationLimit,
            () => Status::Stalled,
        };
        Solve { status, gap: gap.min(f64::MAX), iterations: self.steps, ..Solve::default() }
    }
}
