//! What cross-validation found for one estimator.

use rkbs_kernel::{Error, Result, Setting, error};

use super::Metric;
use super::metrics::mean;
use crate::{Status, Warning};

/// The outcome of one fold.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FoldScore {
    /// The metric on the held-out rows.
    pub score: f64,
    /// How the fit ended.
    pub status: Status,
    /// The minimised dual objective, summed over pairs of classes.
    pub objective: f64,
    /// The solver's steps.
    pub iterations: u64,
    /// The number of support vectors, if the method has them.
    pub support_vectors: Option<usize>,
    /// The time to fit. Fits that share their work, such as those along C, share it equally.
    pub fit_seconds: f64,
    /// The time to predict the held-out rows, shared in the same way.
    pub predict_seconds: f64,
}

/// The outcomes of all folds for one estimator.
#[derive(Clone, Debug, PartialEq)]
pub struct Scores {
    metric: Metric,
    folds: Vec<Result<FoldScore>>,
    warnings: Vec<Warning>,
}

impl Scores {
    pub(super) fn new(metric: Metric, warnings: Vec<Warning>) -> Self {
        Self { metric, folds: Vec::new(), warnings }
    }

    pub(super) fn push(&mut self, fold: Result<FoldScore>, warnings: Vec<Warning>) {
        let place = format!("fold {}", self.folds.len() + 1);
        self.folds.push(fold.map_err(|error| error.context(place)));
        // Folds word the same doubt with different figures.
        for warning in warnings {
            if self.warnings.iter().all(|known| known.kind() != warning.kind()) {
                self.warnings.push(warning);
            }
        }
    }

    /// Counts a ν-SVC that found no margin as failed. Its labels are rounding noise, which a refit
    /// would not repeat.
    pub(super) fn requiring_margins(mut self) -> Self {
        for fold in &mut self.folds {
            if fold.as_ref().is_ok_and(|fold| fold.status == Status::Stalled) {
                *fold = Err(error!(Parameter, (Setting::Nu, " is too small to leave a margin")));
            }
        }
        self
    }

    /// What was measured.
    pub fn metric(&self) -> Metric {
        self.metric
    }

    /// Each fold's outcome, or why its fit failed.
    pub fn folds(&self) -> &[Result<FoldScore>] {
        &self.folds
    }

    /// Why the first fold to fail did so.
    pub fn error(&self) -> Option<&Error> {
        self.folds.iter().find_map(|fold| fold.as_ref().err())
    }

    /// The mean score of the folds, or NaN if one failed.
    pub fn mean(&self) -> f64 {
        self.mean_of(|fold| fold.score)
    }

    /// The standard deviation of the folds' scores (dividing by their number), or NaN if one failed.
    pub fn spread(&self) -> f64 {
        let mean = self.mean();
        self.mean_of(|fold| (fold.score - mean).powi(2)).sqrt()
    }

    /// The mean of any figure over the folds, or NaN if one failed.
    pub fn mean_of(&self, figure: impl Fn(&FoldScore) -> f64) -> f64 {
        mean(self.folds.iter().map(|fold| fold.as_ref().map_or(f64::NAN, &figure)))
    }

    /// Whether no fit failed, and the mean is better than the other's or one of its fits did.
    pub(super) fn beats(&self, other: &Self) -> bool {
        self.error().is_none()
            && (other.error().is_some() || self.metric.prefers(self.mean(), other.mean()))
    }

    /// Converged only if every fit that gave a score did.
    pub fn status(&self) -> Status {
        let mut statuses = self.folds.iter().flatten().map(|fold| fold.status);
        statuses.find(|&status| status != Status::Converged).unwrap_or_default()
    }

    /// The first doubt of each kind about the folds or their fits.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}
