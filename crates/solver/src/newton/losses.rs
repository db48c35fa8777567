//! The smooth losses of all rows of a task, as the Newton solver sees them.
//!
//! Every slice has one number for each output of each row in turn. A row's *cost* is C times its
//! weight, and its *pull* is minus the slope of its cost times its loss. At the optimum each
//! coefficient equals its pull.

use crate::loss::{DualRow, Loss, Penalty, ROUNDING};
use crate::spread::Fences;
use crate::svm::tasks::Task;

/// The log of the share that a class without weight starts from.
const ABSENT: f64 = -50.0;

pub(crate) trait Losses {
    fn costs(&self) -> &[f64];

    /// Whether one Newton step reaches the optimum.
    fn is_quadratic(&self) -> bool {
        false
    }

    /// The constant of each output that fits well alone.
    fn constants(&self) -> Vec<f64>;

    /// Σ cost × loss.
    fn total(&self, values: &[f64]) -> f64;

    /// The same without what wild targets add, beside which any gap would look small.
    fn tame_total(&self, values: &[f64]) -> f64 {
        self.total(values)
    }

    fn pulls(&self, values: &[f64]) -> Vec<f64>;

    /// With one output, the second derivatives h. With more, a row's are diag(h) − h hᵀ / Σ h.
    fn curvatures(&self, values: &[f64], coefficients: &[f64]) -> Vec<f64>;

    /// Whether a model could hold these coefficients, since it tells a row's class by their signs.
    fn suit_a_model(&self, _coefficients: &[f64]) -> bool {
        true
    }

    /// A point of the dual problem near the coefficients: within its bounds, and with sums of zero.
    fn feasible(&self, coefficients: &[f64]) -> Vec<f64>;

    /// The rows' part in the duality gap between the values and a feasible point.
    fn gap(&self, values: &[f64], feasible: &[f64]) -> f64;
}

/// A loss of one output. All but the logistic are a square whose slope is cut off at the row's bounds.
pub(crate) struct Scalar {
    loss: Loss,
    rows: Vec<DualRow>,
    costs: Vec<f64>,
    fences: Option<Fences>,
}

impl Scalar {
    pub fn new(task: &Task, penalty: Penalty) -> Self {
        let Penalty { loss, c } = penalty;
        Self {
            loss,
            rows: penalty.rows(task).collect(),
            costs: task.weights.iter().map(|weight| c * weight).collect(),
            fences: loss.is_regression().then(|| Fences::of(&task.targets, &task.weights)),
        }
    }

    /// The offset that minimises the loss of a function with these values, by bisection.
    pub fn best_offset(&self, values: &[f64]) -> f64 {
        let pull = |offset: f64| -> f64 {
            self.each(values).map(|(row, cost, value)| self.pull(row, cost, value + offset)).sum()
        };
        let centre = self.constants()[0];
        let sign = pull(centre).signum();
        let is_short = |distance: f64| sign * pull(centre + sign * distance) > 0.0;
        // Positive numbers are ordered as their bits are, so this needs no scale.
        let (mut near, mut far) = (0_u64, f64::MAX.sqrt().to_bits());
        while far - near > 1 {
            let middle = near.midpoint(far);
            *(if is_short(f64::from_bits(middle)) { &mut near } else { &mut far }) = middle;
        }
        centre + sign * f64::from_bits(near)
    }

    fn each<'a>(&'a self, values: &'a [f64]) -> impl Iterator<Item = (&'a DualRow, f64, f64)> {
        self.rows
            .iter()
            .zip(&self.costs)
            .zip(values)
            .map(|((row, &cost), &value)| (row, cost, value))
    }

    fn pull(&self, row: &DualRow, cost: f64, value: f64) -> f64 {
        match self.loss {
            Loss::Logistic => cost * row.target / (1.0 + (row.target * value).exp()),
            _ => (2.0 * cost * (row.target - value)).clamp(row.lower, row.upper),
        }
    }

    fn total_with(&self, values: &[f64], target: impl Fn(f64) -> f64) -> f64 {
        let loss = |(row, cost, value): (&DualRow, f64, f64)| match self.loss {
            Loss::Logistic => cost * soft_plus(-row.target * value),
            _ => {
                let error = target(row.target) - value;
                let pull = (2.0 * cost * error).clamp(row.lower, row.upper);
                pull * (error - pull / (4.0 * cost))
            }
        };
        self.each(values).filter(|row| row.1 > 0.0).map(loss).sum()
    }
}

impl Losses for Scalar {
    fn costs(&self) -> &[f64] {
        &self.costs
    }

    fn is_quadratic(&self) -> bool {
        self.loss == Loss::Squared
    }

    fn constants(&self) -> Vec<f64> {
        let mass = |sign: f64| -> f64 {
            self.rows
                .iter()
                .zip(&self.costs)
                .filter(|row| row.0.target == sign)
                .map(|row| row.1)
                .sum()
        };
        vec![match self.fences {
            Some(fences) => fences.median,
            None if self.loss == Loss::Logistic => {
                (mass(1.0) / mass(-1.0)).ln().clamp(ABSENT, -ABSENT)
            }
            None => 0.0,
        }]
    }

    fn total(&self, values: &[f64]) -> f64 {
        self.total_with(values, |target| target)
    }

    fn tame_total(&self, values: &[f64]) -> f64 {
        match (self.loss, self.fences) {
            (Loss::Huber(_), Some(fences)) => self.total_with(values, |target| fences.clip(target)),
            _ => self.total(values),
        }
    }

    fn pulls(&self, values: &[f64]) -> Vec<f64> {
        self.each(values).map(|(row, cost, value)| self.pull(row, cost, value)).collect()
    }

    fn curvatures(&self, values: &[f64], coefficients: &[f64]) -> Vec<f64> {
        let curvature = |((row, cost, value), coefficient): ((&DualRow, f64, f64), &f64)| {
            let (error, pull) = (row.target - value, self.pull(row, cost, value));
            match self.loss {
                Loss::Logistic => cost / (2.0 + 2.0 * value.cosh()),
                _ if row.lower < pull && pull < row.upper => 2.0 * cost,
                // The true curvature of zero would send the coefficient to its bound at once. This one
                // fades as it gets there, which takes far fewer steps.
                _ => {
                    let most = if pull == 0.0 { 2.0 * cost } else { pull / error };
                    ((pull - coefficient) / error).max(0.0).min(most)
                }
            }
        };
        self.each(values).zip(coefficients).map(curvature).collect()
    }

    fn suit_a_model(&self, coefficients: &[f64]) -> bool {
        self.loss.is_regression()
            || self.each(coefficients).all(|(row, _, c)| c * row.target >= 0.0)
    }

    fn feasible(&self, coefficients: &[f64]) -> Vec<f64> {
        let clipped = |(row, _, value): (&DualRow, f64, f64)| value.clamp(row.lower, row.upper);
        let point = Vec::from_iter(self.each(coefficients).map(clipped));
        let surplus: f64 = point.iter().sum();
        if surplus.abs() <= ROUNDING * point.iter().map(|value| value.abs()).sum::<f64>() {
            return point;
        }
        let room = |(row, _, value): (&DualRow, f64, f64)| {
            value.abs().min(row.upper - value).min(value - row.lower)
        };
        let share = surplus / self.each(&point).map(room).sum::<f64>();
        match share.abs() <= 1.0 {
            true => self.each(&point).map(|row| row.2 - share * room(row)).collect(),
            false => vec![0.0; point.len()],
        }
    }

    fn gap(&self, values: &[f64], feasible: &[f64]) -> f64 {
        let gap = |((row, cost, value), dual): ((&DualRow, f64, f64), &f64)| match self.loss {
            Loss::Logistic => {
                let (wrong, margin) = (dual.abs() / cost, row.target * value);
                cost * (surprise(wrong, -soft_plus(margin))
                    + surprise(1.0 - wrong, -soft_plus(-margin)))
            }
            _ => {
                let pull = self.pull(row, cost, value);
                (pull - dual) * (row.target - value - (pull + dual) / (4.0 * cost))
            }
        };
        self.each(values).zip(feasible).filter(|row| row.0.1 > 0.0).map(gap).sum()
    }
}

/// The multinomial logistic loss, with an output for each class.
pub(super) struct Softmax<'a> {
    pub class_of_row: &'a [u32],
    pub classes: usize,
    pub costs: Vec<f64>,
}

impl Softmax<'_> {
    /// Each row's class, cost and numbers.
    fn each<'a>(&'a self, values: &'a [f64]) -> impl Iterator<Item = (usize, f64, &'a [f64])> {
        let rows = self.class_of_row.iter().zip(&self.costs).zip(values.chunks_exact(self.classes));
        rows.map(|((&class, &cost), values)| (class as usize, cost, values))
    }

    fn masses(&self) -> Vec<f64> {
        let mut masses = vec![0.0; self.classes];
        self.class_of_row
            .iter()
            .zip(&self.costs)
            .for_each(|(&at, cost)| masses[at as usize] += cost);
        masses
    }

    /// Turns each row's cost times its chances into cost × (truth − chances).
    fn subtract_from_truth(&self, mut chances: Vec<f64>) -> Vec<f64> {
        for (row, &class) in chances.chunks_exact_mut(self.classes).zip(self.class_of_row) {
            row[class as usize] = 0.0;
            row[class as usize] = -row.iter().sum::<f64>();
            row.iter_mut().for_each(|value| *value = -*value);
        }
        chances
    }
}

impl Losses for Softmax<'_> {
    fn costs(&self) -> &[f64] {
        &self.costs
    }

    fn constants(&self) -> Vec<f64> {
        let total: f64 = self.costs.iter().sum();
        self.masses().iter().map(|mass| (mass / total).ln().max(ABSENT)).collect()
    }

    fn total(&self, values: &[f64]) -> f64 {
        self.each(values).map(|(class, cost, row)| cost * (log_sum_exp(row) - row[class])).sum()
    }

    fn pulls(&self, values: &[f64]) -> Vec<f64> {
        self.subtract_from_truth(self.curvatures(values, &[]))
    }

    fn curvatures(&self, values: &[f64], _: &[f64]) -> Vec<f64> {
        let mut chances = Vec::with_capacity(values.len());
        for (_, cost, row) in self.each(values) {
            let whole = log_sum_exp(row);
            chances.extend(row.iter().map(|value| cost * (value - whole).exp()));
        }
        chances
    }

    fn feasible(&self, coefficients: &[f64]) -> Vec<f64> {
        let (masses, mut chances) = (self.masses(), vec![0.0; coefficients.len()]);
        let mut claimed = vec![0.0; self.classes];
        for ((class, cost, row), out) in
            self.each(coefficients).zip(chances.chunks_mut(self.classes))
        {
            for other in (0..self.classes).filter(|&other| other != class && masses[other] > 0.0) {
                out[other] = (-row[other]).max(0.0);
            }
            let wrong: f64 = out.iter().sum();
            if wrong > cost {
                out.iter_mut().for_each(|chance| *chance *= cost / wrong);
            }
            out[class] = (cost - wrong).max(0.0);
            claimed.iter_mut().zip(out).for_each(|(sum, chance)| *sum += *chance);
        }
        // Each class must claim its own mass. Shrink the chances until none claims more, and then
        // give each what it lacks, spread over all rows.
        let kept =
            masses.iter().zip(&claimed).fold(1.0, |kept, (mass, sum)| (mass / sum).min(kept));
        let total: f64 = masses.iter().sum();
        for (row, cost) in chances.chunks_exact_mut(self.classes).zip(&self.costs) {
            for ((chance, mass), sum) in row.iter_mut().zip(&masses).zip(&claimed) {
                *chance = kept * *chance + cost / total * (mass - kept * sum).max(0.0);
            }
        }
        self.subtract_from_truth(chances)
    }

    fn gap(&self, values: &[f64], feasible: &[f64]) -> f64 {
        let gap = |((class, cost, row), dual): ((usize, f64, &[f64]), &[f64])| {
            let whole = log_sum_exp(row);
            let term =
                |at: usize| surprise(f64::from(at == class) - dual[at] / cost, row[at] - whole);
            cost * (0..self.classes).map(term).sum::<f64>()
        };
        let rows = self.each(values).zip(feasible.chunks_exact(self.classes));
        rows.filter(|row| row.0.1 > 0.0).map(gap).sum()
    }
}

/// ln(1 + eˣ).
fn soft_plus(x: f64) -> f64 {
    x.max(0.0) + (-x.abs()).exp().ln_1p()
}

fn log_sum_exp(values: &[f64]) -> f64 {
    let largest = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    largest + values.iter().map(|value| (value - largest).exp()).sum::<f64>().ln()
}

/// One term of the relative entropy of a chance to another, which is given by its log.
fn surprise(chance: f64, other_log: f64) -> f64 {
    if chance > 0.0 { chance * (chance.ln() - other_log) } else { 0.0 }
}
