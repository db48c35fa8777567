//! Turning the values of a classifier's functions into logarithms of probabilities.

use crate::model::TableFunctions;
use crate::probability::softmax;

/// Rounds of correcting the slope and the shifts.
const ROUNDS: usize = 40;
/// The most that a round changes the logarithm of the slope, or a shift.
const LONGEST_MOVE: f64 = 0.5;

/// slope × value + shift, for each function.
#[derive(Clone)]
pub(crate) struct Link {
    slope: f64,
    shifts: Vec<f64>,
}

impl Link {
    pub fn identity(functions: usize) -> Self {
        Self { slope: 1.0, shifts: vec![0.0; functions] }
    }

    /// The likeliest link for rows that the functions did not learn from, which have these `values` in
    /// turn. The slope's logarithm is expected within `doubt` of 0. The weights have a mean of 1.
    pub fn fit(values: &[f64], class_of_row: &[u32], weights: &[f64], doubt: f64) -> Self {
        let functions = values.len() / weights.len();
        let skipped = usize::from(functions == 1);
        let (mut link, mut chances) = (Self::identity(functions), vec![0.0; functions + skipped]);
        for _ in 0..ROUNDS {
            // For each shift its pull, its curvature, and how that is shared with the slope.
            let mut sums = Vec::from_iter(
                link.shifts.iter().map(|it| [-it, 1.0, 0.0].map(|it| it / doubt.powi(2))),
            );
            let (mut pull, mut curvature) = (-link.slope.ln() / doubt.powi(2), doubt.powi(-2));
            for ((values, &class), weight) in
                values.chunks(functions).zip(class_of_row).zip(weights)
            {
                softmax(&link.logs(values), &mut chances);
                let terms =
                    || values.iter().map(|value| link.slope * value).zip(&chances[skipped..]);
                let mean: f64 = terms().map(|(value, chance)| value * chance).sum();
                curvature += weight
                    * (terms().map(|(value, chance)| value * value * chance).sum::<f64>()
                        - mean * mean);
                for (at, ((value, chance), sums)) in terms().zip(&mut sums).enumerate() {
                    let miss = weight * (f64::from(at + skipped == class as usize) - chance);
                    pull += miss * value;
                    sums[0] += miss;
                    sums[1] += weight * chance * (1.0 - chance);
                    sums[2] += weight * chance * (value - mean);
                }
            }
            // Each pulls against the others, so past two classes the steps are halved.
            let share = if functions == 1 { 1.0 } else { 0.5 };
            let coupled =
                |of: usize| share * sums.iter().map(|it| it[2] * it[of] / it[1]).sum::<f64>();
            let curvature = (curvature - coupled(2)).max(doubt.powi(-2));
            let change = ((pull - coupled(0)) / curvature).clamp(-LONGEST_MOVE, LONGEST_MOVE);
            link.slope *= change.exp();
            for (shift, [pull, curvature, shared]) in link.shifts.iter_mut().zip(sums) {
                *shift += (share * (pull - shared * change) / curvature)
                    .clamp(-LONGEST_MOVE, LONGEST_MOVE);
            }
        }
        link
    }

    fn logs(&self, values: &[f64]) -> Vec<f64> {
        values.iter().zip(&self.shifts).map(|(value, shift)| self.slope * value + shift).collect()
    }

    /// The values of row after row, after the link.
    pub fn linked(&self, mut values: Vec<f64>) -> Vec<f64> {
        let each = values.iter_mut().zip(self.shifts.iter().cycle());
        each.for_each(|(value, shift)| *value = self.slope * *value + shift);
        values
    }

    /// The logistic loss of a row with these values.
    pub fn loss(&self, values: &[f64], class: u32) -> f64 {
        let mut chances = vec![0.0; values.len().max(2)];
        softmax(&self.logs(values), &mut chances);
        -chances[class as usize].max(f64::MIN_POSITIVE).ln()
    }

    /// Links the functions, and favours them by what an error on each class costs.
    pub fn apply(&self, functions: &mut TableFunctions, class_factors: &[f64]) {
        functions.link(self.slope, &self.shifts, class_factors);
    }
}
