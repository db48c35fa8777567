//! The row of the dual problem that follows from a loss.
//!
//! The dual minimises N²/2 − Σ gain, where N is the dual norm of the coefficients c. Each c has bounds,
//! and Σ c = 0. A row's *error* is y − f(x) − offset. Kernels, nodes, sums and the cluster know a
//! piecewise linear loss only through this file.

use serde::{Deserialize, Serialize};

use super::Loss;
use crate::smo::{Problem, Variable};
use crate::spread::Fences;
use crate::svm::tasks::Task;

/// A coefficient this near to a value, relative to its size, is off it by rounding alone.
pub(crate) const ROUNDING: f64 = 1e-14;

/// A loss with its factor C.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Penalty {
    pub loss: Loss,
    pub c: f64,
}

/// One row of a dual problem. For a piecewise linear loss, its gain is y c − ε |c|.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct DualRow {
    /// Its number among the inputs.
    pub input: u32,
    pub target: f64,
    /// The target, or the fence that it lies beyond.
    pub tame: f64,
    pub epsilon: f64,
    pub lower: f64,
    pub upper: f64,
    pub coefficient: f64,
}

impl Loss {
    /// The unit of a task's gap. That of a piecewise linear loss is the targets'.
    pub(crate) fn gap_unit(self, task: &Task) -> f64 {
        if self.is_smooth() { 1.0 } else { self.error_unit(std::slice::from_ref(task)) }
    }

    /// The size of a typical error before any fit: 1 for classes, and for a regression the mean
    /// distance of the targets from their mean, within the fences.
    pub(crate) fn error_unit(self, tasks: &[Task]) -> f64 {
        let (true, [Task { targets, weights, .. }]) = (self.is_regression(), tasks) else {
            return 1.0;
        };
        let fences = Fences::of(targets, weights);
        let targets = Vec::from_iter(targets.iter().map(|&target| fences.clip(target)));
        let count = targets.len() as f64;
        let mean = targets.iter().sum::<f64>() / count;
        let spread = targets.iter().map(|target| (target - mean).abs()).sum::<f64>() / count;
        if spread.is_normal() { spread } else { 1.0 }
    }
}

impl Penalty {
    /// A row with a coefficient of zero. Its bounds are the steepest slopes of its loss.
    pub fn row(self, input: u32, target: f64, weight: f64) -> DualRow {
        let cost = self.c * weight;
        let (lower, upper, epsilon) = match self.loss {
            _ if cost == 0.0 => (0.0, 0.0, 0.0),
            Loss::Hinge | Loss::Logistic if target > 0.0 => (0.0, cost, 0.0),
            Loss::Hinge | Loss::Logistic => (-cost, 0.0, 0.0),
            Loss::SquaredHinge if target > 0.0 => (0.0, f64::INFINITY, 0.0),
            Loss::SquaredHinge => (f64::NEG_INFINITY, 0.0, 0.0),
            Loss::Squared => (f64::NEG_INFINITY, f64::INFINITY, 0.0),
            Loss::Huber(delta) => (-2.0 * delta * cost, 2.0 * delta * cost, 0.0),
            Loss::AutoEpsilon | Loss::AutoHuber => unreachable!("a plan settles the width"),
            Loss::Quantile(q) => ((q - 1.0) * cost, q * cost, 0.0),
            Loss::Epsilon(epsilon) => (-cost, cost, epsilon),
        };
        DualRow { input, target, tame: target, epsilon, lower, upper, coefficient: 0.0 }
    }

    pub fn rows(self, task: &Task) -> impl Iterator<Item = DualRow> + Clone {
        let rows = task.rows.iter().zip(&task.targets).zip(&task.weights);
        rows.map(move |((&input, &target), &weight)| self.row(input, target, weight))
    }

    /// The rows for a solver whose gap is relative, so that wild targets have an
    /// [excess](DualRow::excess). They keep the coefficients of the `earlier` rows, which must be
    /// some or all of the task's, in its order.
    pub fn fenced_rows(self, task: &Task, earlier: &[DualRow]) -> Vec<DualRow> {
        let fences = self.loss.is_regression().then(|| Fences::of(&task.targets, &task.weights));
        let mut earlier = earlier.iter().peekable();
        let fenced = |row: DualRow| {
            let old = earlier.next_if(|old| old.input == row.input);
            let tame = fences.map_or(row.target, |fences| fences.clip(row.target));
            DualRow { tame, coefficient: old.map_or(0.0, |old| old.coefficient), ..row }
        };
        self.rows(task).map(fenced).collect()
    }
}

impl DualRow {
    pub fn is_free(&self) -> bool {
        ![self.lower, 0.0, self.upper].contains(&self.coefficient)
    }

    pub fn is_bounded(&self) -> bool {
        self.coefficient != 0.0 && !self.is_free()
    }

    /// Whether a coefficient other than zero lies on a bound.
    pub fn is_bound(&self, coefficient: f64) -> bool {
        coefficient != 0.0 && (coefficient <= self.lower || coefficient >= self.upper)
    }

    /// Its gain, less the [excess](Self::excess).
    pub fn gain(&self) -> f64 {
        let shortfall = (self.target - self.tame) * (self.coefficient - self.far_bound());
        self.tame * self.coefficient - self.epsilon * self.coefficient.abs() + shortfall
    }

    /// The loss of a wild target beyond the fences. It is the same for every sound function, so the
    /// objectives go without it: any gap would look small beside it.
    pub fn excess(&self) -> f64 {
        (self.target - self.tame) * self.far_bound()
    }

    fn far_bound(&self) -> f64 {
        if self.target > self.tame { self.upper } else { self.lower }
    }

    /// How much the gain grows with a change of the coefficient.
    pub fn gain_from(&self, change: f64) -> f64 {
        let growth = (self.coefficient + change).abs() - self.coefficient.abs();
        self.target * change - self.epsilon * growth
    }

    /// How fast the dual falls as the coefficient rises, and as it falls. At a bound it is −∞.
    pub fn violations(&self, error: f64) -> [f64; 2] {
        let Self { coefficient, epsilon, .. } = *self;
        let rising = error - if coefficient >= 0.0 { epsilon } else { -epsilon };
        let falling = -error - if coefficient <= 0.0 { epsilon } else { -epsilon };
        [
            if coefficient < self.upper { rising } else { f64::NEG_INFINITY },
            if coefficient > self.lower { falling } else { f64::NEG_INFINITY },
        ]
    }

    /// The change that would make the coefficient optimal if the error stayed as it is.
    pub fn best_change(&self, error: f64) -> f64 {
        let best = match error.abs() > self.epsilon {
            true if error > 0.0 => self.upper,
            true => self.lower,
            false => 0.0,
        };
        best - self.coefficient
    }

    /// The row's part in the duality gap: its loss, less what its coefficient gains from the error.
    /// It is never negative, and zero at the optimum.
    pub fn gap(&self, error: f64) -> f64 {
        Self { target: error, ..*self }.gain_from(self.best_change(error))
    }

    /// The coefficient that gains most from an error, if its squared distance from the present one
    /// costs 1 / (2 × `give`). It comes with its slope in the error.
    #[inline(always)]
    pub fn yielding(&self, error: f64, give: f64) -> [f64; 2] {
        let free = self.coefficient + give * error;
        let shrunk = (free.abs() - give * self.epsilon).max(0.0).copysign(free);
        let is_inside =
            self.lower < shrunk && shrunk < self.upper && (shrunk != 0.0 || self.epsilon == 0.0);
        [shrunk.max(self.lower).min(self.upper) + 0.0, if is_inside { give } else { 0.0 }]
    }

    /// What a coefficient gains from an error.
    pub fn gain_of(&self, coefficient: f64, error: f64) -> f64 {
        coefficient * error - self.epsilon * coefficient.abs()
    }

    /// The same row, for a loss that ignores errors up to this size.
    pub fn ignoring(self, epsilon: f64) -> Self {
        Self { epsilon, ..self }
    }

    /// Changes the coefficient, and lands it exactly on a bound or zero that it reaches.
    pub fn shift(&mut self, change: f64) {
        let moved = (self.coefficient + change).clamp(self.lower, self.upper);
        let reach = ROUNDING * self.coefficient.abs().max(change.abs());
        let is_reached = |end: &f64| (moved - end).abs() <= reach;
        self.coefficient =
            [0.0, self.lower, self.upper].into_iter().find(is_reached).unwrap_or(moved);
    }

    /// The change of the part of the coefficient that lies in a range, at this cost for each unit.
    fn change_within(&self, [lower, upper]: [f64; 2], linear: f64) -> Variable {
        let now = self.coefficient.clamp(lower, upper);
        Variable { linear, lower: lower - now, upper: upper - now, group: 0 }
    }
}

/// The problem whose variables are the changes of the coefficients, for rows with their errors.
pub(crate) fn changes(rows: impl Iterator<Item = (DualRow, f64)> + Clone) -> Problem {
    if rows.clone().any(|(row, _)| row.epsilon > 0.0) {
        return split_changes(rows);
    }
    let whole = |(row, error): (DualRow, f64)| row.change_within([row.lower, row.upper], -error);
    Problem::new(rows.map(whole).collect())
}

/// Like [`changes`], with a variable on either side of zero for each row, where its gain has a kink.
pub(crate) fn split_changes(rows: impl Iterator<Item = (DualRow, f64)> + Clone) -> Problem {
    let above =
        rows.clone().map(|(row, error)| row.change_within([0.0, row.upper], row.epsilon - error));
    let below = rows.map(|(row, error)| row.change_within([row.lower, 0.0], -row.epsilon - error));
    Problem::new(above.chain(below).collect())
}

/// The worst violation upward plus the worst downward, which is LIBSVM's measure of the gap.
pub(crate) fn largest_violation(rows: impl Iterator<Item = (DualRow, f64)>) -> f64 {
    let worse = |worst: [f64; 2], own: [f64; 2]| [worst[0].max(own[0]), worst[1].max(own[1])];
    rows.map(|(row, error)| row.violations(error)).fold([f64::NEG_INFINITY; 2], worse).iter().sum()
}

/// The offset that minimises the loss of a function with these values.
pub(crate) fn best_offset(rows: &[DualRow], values: &[f64]) -> f64 {
    // At each kink the loss turns upward by the row's bound on that side.
    let mut kinks = Vec::with_capacity(rows.len());
    for (row, value) in rows.iter().zip(values) {
        let error = row.target - value;
        let both = [(error - row.epsilon, row.upper), (error + row.epsilon, -row.lower)];
        kinks.extend(both.into_iter().filter(|kink| kink.1 > 0.0));
    }
    kinks.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut descent: f64 = rows.iter().map(|row| row.upper - row.coefficient).sum();
    for (index, &(offset, weight)) in kinks.iter().enumerate() {
        descent -= weight;
        // Where the loss is flat, the middle of that stretch is taken.
        match kinks.get(index + 1) {
            Some(next) if descent.abs() <= 1e-9 * weight => return offset.midpoint(next.0),
            Some(_) if descent > 0.0 => {}
            _ => return offset,
        }
    }
    0.0
}
