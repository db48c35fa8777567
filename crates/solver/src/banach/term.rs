//! One row of a dual problem, for classification and regression alike.
//!
//! The dual minimises N²/2 − Σ (y c − ε |c|), with each coefficient c within its bounds and Σ c = 0.
//! A row's *error* is y − f(x) − offset.

use crate::smo::{Problem, Variable};
use crate::spread::Fences;
use crate::svm::formulation::Task;

/// A coefficient this near to a bound or to zero, relative to its range, is off it by rounding alone.
const ROUNDING: f64 = 1e-14;

/// What a row's error costs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Loss {
    pub c: f64,
    /// The error that costs a regression nothing. `None` is the hinge of a classifier.
    pub epsilon: Option<f64>,
}

#[derive(Clone, Copy)]
pub(super) struct Term {
    pub row: usize,
    pub target: f64,
    /// The target, within the fences of all targets.
    pub tame: f64,
    pub epsilon: f64,
    pub lower: f64,
    pub upper: f64,
    /// The coefficient c.
    pub value: f64,
}

impl Loss {
    /// The rows of a task, with coefficients of zero.
    pub(super) fn terms(self, task: &Task) -> Vec<Term> {
        let fences = self.epsilon.map(|_| Fences::of(&task.targets, &task.weights));
        let term = |((&row, &target), weight): ((&u32, &f64), &f64)| {
            let bound = self.c * weight;
            let (lower, upper) = match self.epsilon {
                Some(_) => (-bound, bound),
                None if target > 0.0 => (0.0, bound),
                None => (-bound, 0.0),
            };
            let epsilon = self.epsilon.unwrap_or(0.0);
            let tame = fences.map_or(target, |fences| fences.clip(target));
            Term { row: row as usize, target, tame, epsilon, lower, upper, value: 0.0 }
        };
        task.rows.iter().zip(&task.targets).zip(&task.weights).map(term).collect()
    }
}

impl Term {
    pub fn is_free(&self) -> bool {
        ![self.lower, 0.0, self.upper].contains(&self.value)
    }

    /// y c − ε |c|, less the [excess](Self::excess).
    pub fn gain(&self) -> f64 {
        let shortfall = (self.target - self.tame) * (self.value - self.far_bound());
        self.tame * self.value - self.epsilon * self.value.abs() + shortfall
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
        self.target * change - self.epsilon * ((self.value + change).abs() - self.value.abs())
    }

    /// How fast the dual falls as the coefficient rises, and as it falls. At a bound it is −∞.
    pub fn violations(&self, error: f64) -> [f64; 2] {
        let rising = error - if self.value >= 0.0 { self.epsilon } else { -self.epsilon };
        let falling = -error - if self.value <= 0.0 { self.epsilon } else { -self.epsilon };
        [
            if self.value < self.upper { rising } else { f64::NEG_INFINITY },
            if self.value > self.lower { falling } else { f64::NEG_INFINITY },
        ]
    }

    /// The change that would make the coefficient optimal if the error stayed as it is.
    pub fn best_change(&self, error: f64) -> f64 {
        let best = match error.abs() > self.epsilon {
            true if error > 0.0 => self.upper,
            true => self.lower,
            false => 0.0,
        };
        best - self.value
    }

    /// The row's part in the duality gap. It is never negative, and zero at the optimum.
    pub fn gap(&self, error: f64) -> f64 {
        Self { target: error, ..*self }.gain_from(self.best_change(error))
    }

    /// Changes the coefficient, and lands it exactly on a bound or zero that it reaches.
    pub fn shift(&mut self, change: f64) {
        let moved = (self.value + change).clamp(self.lower, self.upper);
        let reach = ROUNDING * self.value.abs().max(change.abs());
        let is_reached = |end: &f64| (moved - end).abs() <= reach;
        self.value = [0.0, self.lower, self.upper].into_iter().find(is_reached).unwrap_or(moved);
    }
}

/// The problem whose variables are changes of the coefficients. A regression has two for each row,
/// one on either side of zero.
pub(super) fn changes_problem(terms: &[Term], errors: &[f64]) -> Problem {
    let side = |sign: f64| {
        terms.iter().zip(errors).map(move |(term, error)| {
            let (lower, upper) = if sign > 0.0 { (0.0, term.upper) } else { (term.lower, 0.0) };
            let value = term.value.clamp(lower, upper);
            let linear = sign * term.epsilon - error;
            Variable { linear, lower: lower - value, upper: upper - value, group: 0 }
        })
    };
    let whole = |(term, error): (&Term, &f64)| Variable {
        linear: -error,
        lower: term.lower - term.value,
        upper: term.upper - term.value,
        group: 0,
    };
    Problem::new(match terms.iter().any(|term| term.epsilon > 0.0) {
        true => side(1.0).chain(side(-1.0)).collect(),
        false => terms.iter().zip(errors).map(whole).collect(),
    })
}

/// The worst violation upward plus the worst downward, which is LIBSVM's measure of the gap.
pub(super) fn largest_violation(terms: &[Term], errors: &[f64]) -> f64 {
    let worst = |side: usize| {
        let violations =
            terms.iter().zip(errors).map(|(term, &error)| term.violations(error)[side]);
        violations.fold(f64::NEG_INFINITY, f64::max)
    };
    worst(0) + worst(1)
}

/// The offset that minimises the loss of a function with these values.
pub(super) fn best_offset(terms: &[Term], values: &[f64]) -> f64 {
    // At each kink the loss turns upward by the row's bound on that side.
    let mut kinks = Vec::with_capacity(terms.len());
    for (term, value) in terms.iter().zip(values) {
        let error = term.target - value;
        let both = [(error - term.epsilon, term.upper), (error + term.epsilon, -term.lower)];
        kinks.extend(both.into_iter().filter(|kink| kink.1 > 0.0));
    }
    kinks.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut descent: f64 = terms.iter().map(|term| term.upper - term.value).sum();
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

/// The size of a typical error before any fit: 1 for classes, and for a regression the mean distance
/// of the targets from their mean, within the fences.
pub(super) fn error_unit(loss: Loss, tasks: &[Task]) -> f64 {
    let (Some(_), [Task { targets, weights, .. }]) = (loss.epsilon, tasks) else { return 1.0 };
    let fences = Fences::of(targets, weights);
    let targets = Vec::from_iter(targets.iter().map(|&target| fences.clip(target)));
    let count = targets.len() as f64;
    let mean = targets.iter().sum::<f64>() / count;
    let spread = targets.iter().map(|target| (target - mean).abs()).sum::<f64>() / count;
    if spread.is_normal() { spread } else { 1.0 }
}

/// What a gap is measured against: the primal objective without any excess. A function that does
/// reach a wild target has a large norm instead.
pub(super) fn objective_size(primal: f64, squared_norm: f64) -> f64 {
    primal.max(squared_norm / 2.0)
}

/// The gap over the objective's size. Where no function is needed, both are zero.
pub(super) fn relative_gap(gap: f64, size: f64) -> f64 {
    // Unlike `max`, this lets an overflow show.
    if gap <= 0.0 { 0.0 } else { gap / size.max(gap) }
}
