//! Conformal intervals: a regression's held-out errors, in units of the size expected of each.

mod scale;

use rkbs_kernel::conformance::evenly_spaced;
use rkbs_kernel::{Points, Result, Row, ensure};
use serde::{Deserialize, Serialize};

use self::scale::ErrorScale;

/// More errors would cost time, and hardly move a quantile.
const MOST_ERRORS: usize = 10_000;
const MOST_QUANTILES: usize = 501;
/// Lets a level such as 0.9, which no `f64` is, count as what it says.
const SLACK: f64 = 1e-9;

/// What a regression said of a training input that it had not learned from.
#[derive(Clone, Copy)]
pub(crate) struct Miss {
    pub row: usize,
    pub prediction: f64,
    /// The target less the prediction.
    pub error: f64,
    pub weight: f64,
}

/// How far a regression's targets lie from its predictions.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Intervals {
    scale: ErrorScale,
    /// How many rows of equal weight the held-out ones are worth.
    rows: usize,
    /// Of the signed errors over their scales, at evenly spaced ranks from the first to the last.
    quantiles: Vec<f64>,
}

impl Intervals {
    /// Takes the features of the training inputs, if they have any. Gives `None` if the errors are
    /// too few to tell anything, or overflow.
    pub(crate) fn fit(misses: &[Miss], features: Option<&Points>) -> Option<Self> {
        let some = evenly_spaced(misses.len(), MOST_ERRORS);
        let mut misses = Vec::from_iter(some.into_iter().map(|at| misses[at]));
        let heaviest = misses.iter().map(|miss| miss.weight).reduce(f64::max)?;
        misses.iter_mut().for_each(|miss| miss.weight /= heaviest);
        let total: f64 = misses.iter().map(|miss| miss.weight).sum();
        let worth = total * total / misses.iter().map(|miss| miss.weight.powi(2)).sum::<f64>();
        misses.iter_mut().for_each(|miss| miss.weight *= worth / total);
        let rows = worth.round() as usize;
        if rows < 2 || misses.iter().any(|miss| !miss.error.is_finite()) {
            return None;
        }

        let (scale, sizes) = ErrorScale::fit(&misses, features);
        let ratio = |(miss, size): (&Miss, f64)| (miss.error / size, miss.weight);
        let mut ratios = Vec::from_iter(misses.iter().zip(sizes).map(ratio));
        ratios.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut mass = 0.0;
        for (_, weight) in &mut ratios {
            mass += *weight;
            *weight = mass;
        }
        let count = rows.min(MOST_QUANTILES);
        let quantile = |at: usize| {
            let rank = (at * (rows - 1)) as f64 / (count - 1) as f64;
            let below = (rank + 0.5) / rows as f64 * mass;
            ratios[ratios.partition_point(|ratio| ratio.1 < below)].0
        };
        Some(Self { scale, rows, quantiles: (0..count).map(quantile).collect() })
            .filter(Self::is_sound)
    }

    /// The bounds at a level, as a function of a prediction and the features that it was made from.
    ///
    /// A new error is as likely to take any rank among the known ones, so it falls below the one of
    /// rank r, from 1, with the chance r / (rows + 1).
    pub(crate) fn bounds(&self, level: f64) -> Result<impl Fn(f64, Row<'_>) -> [f64; 2]> {
        ensure!(
            0.0 < level && level < 1.0,
            Parameter,
            "the level of an interval must lie between 0 and 1, such as 0.9, but is {level}"
        );
        let (rows, tail) = (self.rows as f64, (1.0 - level) / 2.0);
        let needed = ((1.0 - SLACK) / tail).ceil() - 1.0;
        ensure!(
            needed <= rows,
            Parameter,
            "an interval at level {level} needs the errors of {needed} held-out rows, but the \
             model has {rows}",
            hint = "ask for a lower level"
        );
        let last = self.quantiles.len() - 1;
        let lower = (tail * (rows + 1.0) - 1.0).max(0.0) / (rows - 1.0) * last as f64;
        let ratios = [lower, last as f64 - lower].map(|place| {
            let before = (place as usize).min(last - 1);
            let [low, high] = [self.quantiles[before], self.quantiles[before + 1]];
            low + (place - before as f64) * (high - low)
        });
        Ok(move |prediction: f64, features: Row<'_>| {
            let size = self.scale.at(prediction, features);
            ratios.map(|ratio| prediction + ratio * size)
        })
    }

    pub(crate) fn is_sound(&self) -> bool {
        (2..=self.rows).contains(&self.quantiles.len())
            && self.quantiles.is_sorted()
            && self.quantiles.iter().all(|quantile| quantile.is_finite())
            && self.scale.is_sound()
    }
}
