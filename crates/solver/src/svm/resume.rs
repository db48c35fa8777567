//! Turning the coefficients of an earlier fit into a feasible start.
//!
//! The rows, weights and parameters may all have changed since. Any feasible start leads to the
//! optimum, so the choices here only decide how soon.

use crate::smo::Problem;

/// Coefficients this close to a bound, as a share of it, lie on it but for rounding.
const ON_BOUND: f64 = 1e-9;

/// Bounds that grew by less than this factor keep the coefficients that lay on them.
const SLIGHT_GROWTH: f64 = 1.25;

/// A start near `earlier`, which has a coefficient for each point. Its positive values add up to
/// `total` and its negative ones to −`total`, or without a total to the same size.
pub(super) fn start(problem: &Problem, earlier: &[f64], total: Option<f64>) -> Vec<f64> {
    let mut sides = [1.0, -1.0].map(|sign| Side::new(problem, earlier, sign));
    sides.iter_mut().for_each(|side| side.fit_bounds(total));
    let total = total.unwrap_or_else(|| sides[0].sum().min(sides[1].sum()));
    let mut start = vec![0.0; problem.variables.len()];
    for mut side in sides {
        side.reach(total);
        side.terms.iter().for_each(|term| start[term.variable] = side.sign * term.size + 0.0);
    }
    start
}

/// The variables of one sign.
struct Side {
    sign: f64,
    terms: Vec<Term>,
}

struct Term {
    variable: usize,
    size: f64,
    bound: f64,
}

impl Side {
    fn new(problem: &Problem, earlier: &[f64], sign: f64) -> Self {
        let variables = problem.variables.iter().zip(earlier.iter().cycle()).enumerate();
        let terms = variables.map(|(number, (variable, value))| Term {
            variable: number,
            size: (sign * value).max(0.0),
            bound: variable.bound_towards(sign).abs(),
        });
        Self { sign, terms: terms.filter(|term| term.bound > 0.0).collect() }
    }

    fn sum(&self) -> f64 {
        self.terms.iter().map(|term| term.size).sum()
    }

    /// Scales the terms into their bounds. Free ones hardly grow with C, and bounded ones grow in
    /// proportion. Where the sum is given, only their ratios count.
    fn fit_bounds(&mut self, total: Option<f64>) {
        let used = self.terms.iter().filter(|term| term.size > 0.0);
        let rooms = Vec::from_iter(used.map(|term| term.bound / term.size));
        let least = rooms.iter().copied().fold(f64::INFINITY, f64::min);
        // Terms that fill the same share of their bounds are those that lay on the old ones.
        let tight = rooms.iter().filter(|&&room| room < least * (1.0 + ON_BOUND)).count();
        let follows = total.is_some() || least < SLIGHT_GROWTH || 2 * tight > rooms.len();
        let factor = match total {
            _ if tight > 1 && follows => least,
            Some(total) => least.min(total / self.sum()),
            None => least.min(1.0),
        };
        for term in self.terms.iter_mut().filter(|term| term.size > 0.0) {
            term.size *= factor;
            if term.size >= (1.0 - ON_BOUND) * term.bound {
                term.size = term.bound;
            }
        }
    }

    /// Makes the sum `total` by moving few terms, from the end, where new rows usually are.
    fn reach(&mut self, total: f64) {
        let mut lacking = total - self.sum();
        for term in self.terms.iter_mut().rev() {
            if lacking.abs() <= 4.0 * f64::EPSILON * total {
                break;
            }
            let size = (term.size + lacking).clamp(0.0, term.bound);
            lacking -= size - term.size;
            term.size = size;
        }
    }
}
