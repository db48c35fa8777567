//! Moving the weights of a sum's parts towards those that its coefficients call for.
//!
//! The optimum is a fixed point: weights give coefficients, whose energies give the same weights. In
//! logarithms, moving the share p − 1 of the way never raises the objective, but is slow. Anderson's
//! acceleration extrapolates from the last few rounds, and falls back on that step when it misleads.

use rkbs_kernel::simd::dot;
use rkbs_kernel::space::SumSpace;

/// The rounds that an extrapolation draws on.
const MEMORY: usize = 5;
/// How far a part's norm is first assumed to give way when its weight grows: from 0, not at all, to
/// 1, enough to keep its function as it is.
const RESPONSE: f64 = 0.4;
/// The most that a round may lower and raise the logarithm of a weight.
const LONGEST_MOVES: [f64; 2] = [-4.0, 2.0];
/// No weight falls below this share of its factor, so that its products stay normal numbers.
const LEAST_WEIGHT: f64 = 1e-10;
/// Keeps rounds that say the same from cancelling each other.
const RIDGE: f64 = 1e-4;

/// A round's weights over their factors, and how far each is from its aim, in logarithms.
struct Iterate {
    logs: Vec<f64>,
    residuals: Vec<f64>,
}

#[derive(Default)]
pub(super) struct WeightSearch {
    rounds: Vec<Iterate>,
    last_mismatch: Option<f64>,
}

impl WeightSearch {
    /// The next weights. `mismatch` is the part of the gap that is owed to the present ones.
    pub fn next(
        &mut self,
        space: &SumSpace,
        weights: &[f64],
        energies: &[f64],
        mismatch: f64,
    ) -> Vec<f64> {
        let (p, q) = (space.exponent().p(), space.exponent().q());
        let log = |(weight, factor): (&f64, &f64)| (weight / factor).max(LEAST_WEIGHT).ln();
        let logs: Vec<f64> = weights.iter().zip(space.factors()).map(log).collect();
        let aimed = space.dual_weights(energies);
        let aims = aimed.iter().zip(space.factors()).map(log);
        let residuals: Vec<f64> = aims.zip(&logs).map(|(aim, log)| aim - log).collect();

        let has_misled = self.last_mismatch.replace(mismatch).is_some_and(|last| mismatch > last);
        if has_misled {
            self.rounds.clear();
        }
        let share = if has_misled { p - 1.0 } else { 1.0 / (1.0 + RESPONSE * (q - 2.0)) };
        // A part matters as far as it has, or should have, a share of the norm.
        let shares = [weights, &aimed].map(|weights| space.shares(weights, energies));
        let importance: Vec<f64> =
            shares[0].iter().zip(&shares[1]).map(|(a, b)| (a + b).sqrt()).collect();
        let now = Iterate { logs, residuals };
        let mut moves: Vec<f64> = now.residuals.iter().map(|residual| share * residual).collect();
        for (earlier, factor) in self.rounds.iter().zip(self.blend(&now, &importance)) {
            for (part, moved) in moves.iter_mut().enumerate() {
                let residual = earlier.residuals[part] - now.residuals[part];
                *moved += factor * (earlier.logs[part] - now.logs[part] + share * residual);
            }
        }
        let step =
            |(log, moved): (&f64, f64)| log + moved.clamp(LONGEST_MOVES[0], LONGEST_MOVES[1]);
        let next: Vec<f64> = now.logs.iter().zip(moves).map(step).collect();
        self.rounds.insert(0, now);
        self.rounds.truncate(MEMORY);
        normalised(space, &next)
    }

    /// How far to go towards each earlier round, so that the residuals mixed alike are least.
    fn blend(&self, now: &Iterate, importance: &[f64]) -> Vec<f64> {
        let weighed = |of: &dyn Fn(usize) -> f64| -> Vec<f64> {
            importance.iter().enumerate().map(|(part, weight)| weight * of(part)).collect()
        };
        let target = weighed(&|part| -now.residuals[part]);
        let changes: Vec<Vec<f64>> = (self.rounds.iter())
            .map(|earlier| weighed(&|part| earlier.residuals[part] - now.residuals[part]))
            .collect();
        least_squares(&changes, &target)
    }
}

/// The factors on `columns` whose sum lies nearest to `target`, by the normal equations.
fn least_squares(columns: &[Vec<f64>], target: &[f64]) -> Vec<f64> {
    let count = columns.len();
    let equation = |(at, column): (usize, &Vec<f64>)| {
        let mut row: Vec<f64> = columns.iter().map(|other| dot(column, other)).collect();
        row[at] = row[at] * (1.0 + RIDGE) + f64::MIN_POSITIVE;
        row.push(dot(column, target));
        row
    };
    let mut rows: Vec<Vec<f64>> = columns.iter().enumerate().map(equation).collect();
    for pivot in 0..count {
        let leading = rows[pivot].clone();
        for (_, row) in rows.iter_mut().enumerate().filter(|row| row.0 != pivot) {
            let factor = row[pivot] / leading[pivot];
            row.iter_mut().zip(&leading).for_each(|(value, leading)| *value -= factor * leading);
        }
    }
    (0..count).map(|at| rows[at][count] / rows[at][at]).collect()
}

/// The weights μθ for θ in proportion to exp(logs), with Σ μ θ^r = 1 for r = p / (2 − p).
fn normalised(space: &SumSpace, logs: &[f64]) -> Vec<f64> {
    let p = space.exponent().p();
    let power = p / (2.0 - p);
    let top = logs.iter().copied().fold(f64::MIN, f64::max);
    let parts = || space.factors().iter().zip(logs);
    let total: f64 = parts().map(|(factor, log)| factor * (power * (log - top)).exp()).sum();
    let shift = top + total.ln() / power;
    parts().map(|(factor, log)| factor * (log - shift).exp().max(LEAST_WEIGHT)).collect()
}
