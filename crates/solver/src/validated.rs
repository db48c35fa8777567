//! How a model should do on new rows.

use std::fmt;

use rkbs_kernel::{Warning, WarningKind};
use serde::{Deserialize, Serialize};

use crate::selection::Metric;

/// A gain below this share of what the baseline leaves to gain is no use to anyone.
const LEAST_GAIN: f64 = 0.03;

/// The score of the table model on rows that shaped nothing in it: not its encoding, kernel or C.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Validated {
    /// The AUC, the R², or for a quantile its loss.
    pub metric: Metric,
    /// The model's.
    pub score: f64,
    /// That of a guess which looks at no column: the usual value, or with times the latest.
    pub baseline: f64,
    /// Two standard errors of the score.
    pub spread: f64,
    /// The rows that were held out.
    pub rows: usize,
}

impl Validated {
    /// A note, if the model is not clearly better than the baseline.
    pub(crate) fn weakness(&self) -> Option<Warning> {
        let (gain, room) = match self.metric.is_loss() {
            true => (self.baseline - self.score, self.baseline),
            false => (self.score - self.baseline, 1.0 - self.baseline),
        };
        let verdict = if gain > 0.0 { "barely beats" } else { "does not beat" };
        let message = format!("the model {verdict} a trivial guess: {self}");
        let note =
            Warning::new(WarningKind::Weak, message).hint("add rows, or columns that tell more");
        (gain <= self.spread.max(LEAST_GAIN * room)).then_some(note)
    }
}

impl fmt::Display for Validated {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { metric, score, baseline, spread, rows } = self;
        // A loss is in the targets' unit.
        let size = if metric.is_loss() { baseline.max(1e-9).log10().floor() } else { -1.0 };
        let digits = (2.0 - size).max(0.0) as usize;
        // Without its sign, if that is all that shows.
        let baseline =
            if baseline.abs() < 0.5 * 0.1_f64.powi(digits as i32) { 0.0 } else { *baseline };
        write!(f, "{metric} {score:.digits$} ± {spread:.digits$} on {rows} held-out rows; ")?;
        write!(f, "a trivial guess has {baseline:.digits$}")
    }
}
