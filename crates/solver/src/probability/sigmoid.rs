//! Platt's sigmoid: a logistic regression of the class on the score.

use serde::{Deserialize, Serialize};

use crate::class::pairs;

/// No pair of classes is ever surer than this, which keeps their coupling well posed.
const LEAST: f64 = 1e-7;

const MOST_STEPS: usize = 100;

/// Turns the value f of a pair of classes into the probability of the later class:
/// 1 / (1 + exp(a × f + b)), kept 1e-7 away from 0 and 1.
///
/// LIBSVM's functions favour the earlier class, so its probA is `a` and its probB is `-b`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Calibration {
    /// The factor on the value. A fit never makes it positive, which would reverse the ranking.
    pub a: f64,
    /// The constant term.
    pub b: f64,
}

/// A row with the score of a model that did not learn from it.
#[derive(Clone, Copy)]
pub(crate) struct Scored {
    pub score: f64,
    pub is_later: bool,
    pub weight: f64,
}

/// A standardised score, the probability to aim at, and the row's share of the weight.
struct Aim {
    x: f64,
    target: f64,
    share: f64,
}

impl Calibration {
    /// The sigmoid with these parameters.
    pub fn new(a: f64, b: f64) -> Self {
        Self { a, b }
    }

    /// For each pair of classes whose value is their log odds, when rows are weighted by these factors
    /// of the classes. The factors are costs and say nothing of how common a class is, so they are undone.
    pub(crate) fn of_odds(factors: &[f64]) -> Vec<Self> {
        let of_pair = |(first, second): (usize, usize)| {
            Self::new(-1.0, factors[second].ln() - factors[first].ln())
        };
        pairs(factors.len()).map(of_pair).collect()
    }

    pub(crate) fn probability(self, value: f64) -> f64 {
        falling(self.a * value + self.b).clamp(LEAST, 1.0 - LEAST)
    }

    /// The likeliest sigmoid that does not fall with the score. It is flat if the scores tell nothing.
    pub(crate) fn fit(rows: &[Scored]) -> Self {
        let total: f64 = rows.iter().map(|row| row.weight).sum();
        let mean = |of: &dyn Fn(&Scored) -> f64| -> f64 {
            rows.iter().map(|row| row.weight / total * of(row)).sum()
        };
        // Laplace's rule of succession keeps the slope finite where the classes separate.
        let [earlier, later] = [false, true].map(|is_later| effective_rows(rows, is_later));
        let target = |row: &Scored| match row.is_later {
            true => (later + 1.0) / (later + 2.0),
            false => 1.0 / (earlier + 2.0),
        };
        let (centre, prior) = (mean(&|row| row.score), mean(&target).clamp(LEAST, 1.0 - LEAST));
        let spread = mean(&|row| (row.score - centre).powi(2)).sqrt();
        let flat = Self { a: 0.0, b: ((1.0 - prior) / prior).ln() };
        let trend = mean(&|row| (row.score - centre) * (target(row) - prior));
        if !(trend > 0.0 && spread > 1e-12 * centre.abs() && spread.is_finite()) {
            return flat;
        }
        let term = |row: &Scored| Aim {
            x: (row.score - centre) / spread,
            target: target(row),
            share: row.weight / total,
        };
        let [slope, b] = minimise(&rows.iter().map(term).collect::<Vec<_>>(), [0.0, flat.b]);
        Self { a: slope / spread, b: b - slope * centre / spread }
    }
}

/// Kish's effective sample size of a class: its number of rows if their weights are equal, in
/// whatever unit. The sum of the weights would make a class of total weight one look like one row.
fn effective_rows(rows: &[Scored], is_later: bool) -> f64 {
    let weights = || rows.iter().filter(|row| row.is_later == is_later).map(|row| row.weight);
    let largest = weights().fold(f64::MIN_POSITIVE, f64::max);
    let sum_of = |power| weights().map(|weight| (weight / largest).powi(power)).sum::<f64>();
    sum_of(1).powi(2) / sum_of(2).max(1.0)
}

fn falling(z: f64) -> f64 {
    1.0 / (1.0 + z.exp())
}

/// The cross-entropy, in a form that cannot overflow.
fn loss(terms: &[Aim], [a, b]: [f64; 2]) -> f64 {
    let of = |term: &Aim| {
        let z = a * term.x + b;
        term.share * (z.max(0.0) + (-z.abs()).exp().ln_1p() - (1.0 - term.target) * z)
    };
    terms.iter().map(of).sum()
}

/// Newton's method, halving each step until it descends.
fn minimise(terms: &[Aim], mut at: [f64; 2]) -> [f64; 2] {
    let mut lowest = loss(terms, at);
    for _ in 0..MOST_STEPS {
        let ([mut da, mut db], [mut daa, mut dab, mut dbb]) = ([0.0; 2], [1e-14, 0.0, 1e-14]);
        for &Aim { x, target, share } in terms {
            let p = falling(at[0] * x + at[1]);
            let (slope, bend) = (share * (target - p), share * p * (1.0 - p));
            (da, db) = (da + slope * x, db + slope);
            (daa, dab, dbb) = (daa + bend * x * x, dab + bend * x, dbb + bend);
        }
        let determinant = daa * dbb - dab * dab;
        let step = [(dab * db - dbb * da) / determinant, (dab * da - daa * db) / determinant];
        let promised = -(da * step[0] + db * step[1]);
        let descent = (0..40).take_while(|_| promised > 1e-15).find_map(|halvings| {
            let length = 0.5_f64.powi(halvings);
            let next = [at[0] + length * step[0], at[1] + length * step[1]];
            let value = loss(terms, next);
            (value < lowest - 1e-4 * length * promised).then_some((next, value))
        });
        let Some(better) = descent else { break };
        (at, lowest) = better;
    }
    at
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each group is a score, a class and a number of rows.
    fn rows(groups: &[(f64, bool, usize)], weight: f64) -> Vec<Scored> {
        let repeat = |&(score, is_later, count)| vec![Scored { score, is_later, weight }; count];
        groups.iter().flat_map(repeat).collect()
    }

    #[test]
    fn two_distinct_scores_get_their_mean_targets_in_any_units() {
        for (low, high, weight) in
            [(-1.0, 1.0, 1.0), (-1.0, -1.0 + 1e-6, 1e-200), (-3e8, 1e9, 1e200), (0.0, 1.0, 0.09)]
        {
            let groups = [(low, false, 6), (low, true, 1), (high, false, 2), (high, true, 2)];
            let fitted = Calibration::fit(&rows(&groups, weight));
            // The targets are 1/10 and 4/5.
            assert!((fitted.probability(low) - 1.4 / 7.0).abs() < 1e-7, "{fitted:?}");
            assert!((fitted.probability(high) - 1.8 / 4.0).abs() < 1e-7, "{fitted:?}");
        }
    }

    #[test]
    fn misleading_or_equal_scores_give_a_flat_sigmoid() {
        for high in [1.0, -1.0] {
            let fitted = Calibration::fit(&rows(&[(high, false, 3), (-1.0, true, 3)], 1.0));
            assert!(fitted.a == 0.0 && fitted.b.abs() < 1e-12, "{fitted:?}");
        }
    }
}
