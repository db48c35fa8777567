//! The one warm start: from the coefficients of an earlier solve to a feasible start.
//!
//! The rows, weights and parameters may all have changed since. Any feasible start leads to the
//! optimum, so the choices here only decide how soon.

use super::problem::Variable;

/// Coefficients this close to a bound, as a share of it, lie on it but for rounding.
const ON_BOUND: f64 = 1e-9;

/// Bounds that grew by less than this factor keep the coefficients that lay on them.
const SLIGHT_GROWTH: f64 = 1.25;

/// A sum this close to its aim, as a share of it, is off by rounding alone.
const SUM_ROUNDING: f64 = 1e-13;

const SIGNS: [f64; 2] = [1.0, -1.0];

/// A start near `earlier`, which has a value for each point or each variable, or none at all. Its
/// positive values add up to `total` and its negative ones to −`total`, or without a total to the
/// same size.
///
/// It comes with the factor on `earlier`. If only C has changed, the start is just that multiple, so
/// a solver can rescale the gradients that it holds.
pub(crate) fn resume(
    variables: &[Variable],
    earlier: &[f64],
    total: Option<f64>,
) -> (Vec<f64>, f64) {
    let mut start = Start { variables, values: vec![0.0; variables.len()] };
    for ((value, variable), &old) in
        start.values.iter_mut().zip(variables).zip(earlier.iter().cycle())
    {
        *value = if variable.bound_towards(old) == 0.0 { 0.0 } else { old };
    }
    let Room { least, tight, used } = start.room(&SIGNS);
    // Free coefficients hardly grow with C, and bounded ones grow in proportion.
    let follows = total.is_some() || least < SLIGHT_GROWTH || 2 * tight > used;
    let factor = match total {
        _ if tight > 0 && follows => least,
        Some(total) if used > 0 => least.min(total / start.sum(1.0).max(start.sum(-1.0))),
        _ => least.min(1.0),
    };
    start.scale(&SIGNS, factor);
    // Class weights may have moved the bounds of one sign further.
    for sign in SIGNS {
        let Room { least, tight, .. } = start.room(&[sign]);
        if tight > 0 && least < SLIGHT_GROWTH {
            start.scale(&[sign], least);
        }
    }
    let total = total.unwrap_or_else(|| start.sum(1.0).min(start.sum(-1.0)));
    SIGNS.into_iter().for_each(|sign| start.reach(sign, total));
    (start.values, factor)
}

struct Start<'a> {
    variables: &'a [Variable],
    values: Vec<f64>,
}

/// How far some values can be scaled within their bounds.
struct Room {
    least: f64,
    /// Those that lay on their old bounds, and those that are not zero.
    tight: usize,
    used: usize,
}

impl Start<'_> {
    /// The values of these signs, with the bound that each faces.
    fn signed(&mut self, signs: &[f64]) -> impl Iterator<Item = (&mut f64, f64)> {
        let bounded = self.values.iter_mut().zip(self.variables).map(|(value, variable)| {
            let bound = variable.bound_towards(*value);
            (value, bound)
        });
        bounded.filter(move |(value, _)| signs.iter().any(|sign| sign * **value > 0.0))
    }

    fn room(&mut self, signs: &[f64]) -> Room {
        let rooms = Vec::from_iter(self.signed(signs).map(|(value, bound)| bound / *value));
        let least = rooms.iter().copied().fold(f64::INFINITY, f64::min);
        // Values that fill the same share of their bounds lay on the old ones. Two may just balance.
        let same = rooms.iter().filter(|&&room| room < least * (1.0 + ON_BOUND)).count();
        Room { least, tight: if same > 2 { same } else { 0 }, used: rooms.len() }
    }

    fn scale(&mut self, signs: &[f64], factor: f64) {
        for (value, bound) in self.signed(signs) {
            *value =
                if factor * *value / bound >= 1.0 - ON_BOUND { bound } else { factor * *value };
        }
    }

    fn sum(&self, sign: f64) -> f64 {
        self.values.iter().map(|value| (sign * value).max(0.0)).sum()
    }

    /// Makes the values of one sign add up to `total` in size, by moving few of them.
    fn reach(&mut self, sign: f64, total: f64) {
        let mut lacking = total - self.sum(sign);
        for (value, variable) in self.values.iter_mut().zip(self.variables) {
            let old = sign * *value;
            if old >= 0.0 && lacking.abs() > SUM_ROUNDING * total {
                let size = (old + lacking).clamp(0.0, variable.bound_towards(sign).abs());
                lacking -= size - old;
                *value = sign * size + 0.0;
            }
        }
    }
}
