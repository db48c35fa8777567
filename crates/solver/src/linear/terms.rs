//! The loss of each row, in the one smooth form that Newton steps need.
//!
//! A row's *pull* is minus the slope of its loss. For all losses but the logistic, that is the
//! [yielding](DualRow::yielding) coefficient. A smooth loss yields from zero, by twice its cost. A
//! piecewise linear one yields from its last coefficient, by its cost over a *width*: a proximal step on
//! the dual, which leaves no row further from optimal than that width.

use rayon::prelude::*;

use super::Objective;
use crate::loss::{DualRow, Loss};
use crate::spread::Fences;
use crate::svm::tasks::Task;

/// The rows that one thread adds up at a time.
const BLOCK: usize = 1 << 13;

pub(super) struct Terms<'a> {
    pub rows: Vec<DualRow>,
    weights: &'a [f64],
    /// Times a row's weight, that is its give, or for the logistic loss its cost.
    pub give: f64,
    pub loss: Loss,
    /// Beside the loss of a wild target any gap would look small, so the size leaves that out.
    fences: Option<Fences>,
}

impl<'a> Terms<'a> {
    pub fn new(task: &'a Task, objective: Objective) -> Self {
        let (loss, c) = (objective.penalty.loss, objective.penalty.c);
        let row = |at: usize| {
            let row = objective.penalty.row(task.rows[at], task.targets[at], task.weights[at]);
            objective.epsilon.map_or(row, |it| row.ignoring(it))
        };
        let rows = (0..task.rows.len()).into_par_iter().with_min_len(BLOCK).map(row).collect();
        let fences =
            matches!(loss, Loss::Huber(_)).then(|| Fences::of(&task.targets, &task.weights));
        let give = if loss == Loss::Logistic { c } else { 2.0 * c };
        Self { rows, weights: &task.weights, give, loss, fences }
    }

    pub fn give_of(&self, at: usize) -> f64 {
        self.give * self.weights[at]
    }

    /// A row's pull and curvature at a value.
    #[inline(always)]
    pub fn at(&self, at: usize, value: f64) -> [f64; 2] {
        let (row, give) = (&self.rows[at], self.give_of(at));
        if matches!(self.loss, Loss::Logistic) {
            let wrong = 1.0 / (1.0 + (row.target * value).exp());
            return [give * row.target * wrong, give * wrong * (1.0 - wrong)];
        }
        row.yielding(row.target - value, give)
    }

    /// The sum of the losses at these values.
    pub fn total(&self, values: &[f64]) -> f64 {
        self.total_with(values, |target| target)
    }

    pub fn tame_total(&self, values: &[f64]) -> f64 {
        self.total_with(values, |target| self.fences.map_or(target, |it| it.clip(target)))
    }

    fn total_with(&self, values: &[f64], tamed: impl Fn(f64) -> f64 + Sync) -> f64 {
        self.sum(|at| {
            let (row, give) = (&self.rows[at], self.give_of(at));
            if matches!(self.loss, Loss::Logistic) {
                let shortfall = -row.target * values[at];
                return [give * (shortfall.max(0.0) + (-shortfall.abs()).exp().ln_1p())];
            }
            let error = tamed(row.target) - values[at];
            [self.gain(at, row.yielding(error, give)[0], error)]
        })[0]
    }

    /// What a coefficient gains from an error, less what it costs to yield that far. Its most is the
    /// loss.
    pub fn gain(&self, at: usize, coefficient: f64, error: f64) -> f64 {
        let row = &self.rows[at];
        let moved = coefficient - row.coefficient;
        row.gain_of(coefficient, error) - moved * (moved / (2.0 * self.give_of(at)))
    }

    /// Adds up some numbers of each row, in an order that does not depend on the threads.
    pub fn sum<const N: usize>(&self, of_row: impl Fn(usize) -> [f64; N] + Sync) -> [f64; N] {
        let add = |a: [f64; N], b: [f64; N]| std::array::from_fn(|at| a[at] + b[at]);
        let count = self.rows.len();
        let of_block = |block: usize| {
            (block * BLOCK..count.min((block + 1) * BLOCK)).map(&of_row).fold([0.0; N], add)
        };
        let blocks: Vec<_> = (0..count.div_ceil(BLOCK)).into_par_iter().map(of_block).collect();
        blocks.into_iter().fold([0.0; N], add)
    }
}
