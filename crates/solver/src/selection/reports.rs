//! What a search found, as `rkbs tune` prints it.

use std::collections::BTreeMap;

use rkbs_kernel::diagnostic::Spelling;
use rkbs_kernel::{Error, Input};
use serde::Serialize;

use super::metrics::Metric;
use super::scores::{FoldScore, Scores};
use super::tuned::{Candidate, Searched};

/// The means over one candidate's folds. They are NaN if a fit failed, or if the method has none.
#[derive(Clone, Debug, Serialize)]
pub struct CandidateReport {
    parameters: BTreeMap<String, f64>,
    score: f64,
    spread: f64,
    fold_scores: Vec<Option<f64>>,
    support_vectors: f64,
    fit_seconds: f64,
    predict_seconds: f64,
    status: String,
    error: Option<String>,
}

impl CandidateReport {
    pub(super) fn new(outcome: Result<&Candidate, &Error>, spelling: Spelling) -> Self {
        let scores = outcome.ok().map(Candidate::scores);
        let error = scores.map_or(outcome.err(), Scores::error);
        let mean = |of: fn(&FoldScore) -> f64| scores.map_or(f64::NAN, |all| all.mean_of(of));
        let folds = scores.into_iter().flat_map(Scores::folds);
        let status = scores.filter(|_| error.is_none()).map(Scores::status);
        Self {
            parameters: outcome.into_iter().flat_map(Candidate::parameters).cloned().collect(),
            score: mean(|fold| fold.score),
            spread: scores.map_or(f64::NAN, Scores::spread),
            fold_scores: folds.map(|fold| fold.as_ref().ok().map(|fold| fold.score)).collect(),
            support_vectors: mean(|fold| fold.support_vectors.map_or(f64::NAN, |it| it as f64)),
            fit_seconds: mean(|fold| fold.fit_seconds),
            predict_seconds: mean(|fold| fold.predict_seconds),
            status: status.map_or("failed".into(), |status| status.to_string()),
            error: error.map(|error| error.spelled(spelling)),
        }
    }
}

/// The best parameters with their score, and every candidate.
#[derive(Clone, Debug, Serialize)]
pub struct SearchReport {
    best: BTreeMap<String, f64>,
    metric: Metric,
    score: f64,
    spread: f64,
    folds: usize,
    rows: usize,
    grid: BTreeMap<String, Vec<f64>>,
    candidates: Vec<CandidateReport>,
}

impl SearchReport {
    /// The errors of failed candidates name their settings as `spelling` does.
    pub fn new<L, T: Input>(searched: &Searched<L, T>, spelling: Spelling) -> Self {
        let (best, all) = (searched.best(), searched.candidates.iter());
        Self {
            best: best.parameters().iter().cloned().collect(),
            metric: best.scores().metric(),
            score: best.scores().mean(),
            spread: best.scores().spread(),
            folds: searched.folds.count(),
            rows: searched.folds.rows(),
            grid: searched.grid.iter().cloned().collect(),
            candidates: all.map(|it| CandidateReport::new(Ok(it), spelling)).collect(),
        }
    }

    /// The candidates that did not fail, the best first.
    pub fn ranking(&self) -> Vec<&CandidateReport> {
        let mut sound = Vec::from_iter(self.candidates.iter().filter(|it| it.error.is_none()));
        // Scores that differ by rounding alone are tied, and keep the order of the grid.
        let loss = |score: f64| (if self.metric.is_loss() { score } else { -score }) as f32;
        sound.sort_by(|a, b| loss(a.score).total_cmp(&loss(b.score)));
        sound
    }
}
