//! What a grid search gives back.

use super::grid::Grid;
use super::{Estimator, Folds, Scores};

/// One combination of values, and how it did.
#[derive(Clone, Debug, PartialEq)]
pub struct Candidate {
    pub(super) parameters: Vec<(String, f64)>,
    pub(super) scores: Scores,
}

impl Candidate {
    /// Each parameter's name and value, in the order of the grid.
    pub fn parameters(&self) -> &[(String, f64)] {
        &self.parameters
    }

    /// The outcome of each fold, with their mean and spread.
    pub fn scores(&self) -> &Scores {
        &self.scores
    }

    /// Whether it beats every candidate that has another value on this axis of the grid.
    #[doc(hidden)]
    pub fn stands_out(&self, axis: usize, all: &[Self]) -> bool {
        let mut others = all.iter().filter(|other| other.parameters[axis] != self.parameters[axis]);
        others.all(|other| self.scores.beats(&other.scores))
    }
}

/// What a [`GridSearch`](super::GridSearch) found. `M` is the refitted model, or `()` if there is none.
pub struct Tuned<E: Estimator, M = <E as Estimator>::Model> {
    pub(super) grid: Grid,
    pub(super) folds: Folds,
    pub(super) candidates: Vec<Candidate>,
    pub(super) best: usize,
    pub(super) estimator: E,
    pub(super) model: M,
}

impl<E: Estimator, M> Tuned<E, M> {
    /// The parameters that were searched, each with its values.
    pub fn grid(&self) -> &[(String, Vec<f64>)] {
        &self.grid.axes
    }

    /// The folds that were used.
    pub fn folds(&self) -> &Folds {
        &self.folds
    }

    /// Every combination, with the last parameter of the grid changing fastest.
    pub fn candidates(&self) -> &[Candidate] {
        &self.candidates
    }

    /// The position of the candidate with the best mean score. A tie goes to the first.
    pub fn best_index(&self) -> usize {
        self.best
    }

    /// The candidate with the best mean score.
    pub fn best(&self) -> &Candidate {
        &self.candidates[self.best]
    }

    /// The estimator with the best parameters.
    pub fn estimator(&self) -> &E {
        &self.estimator
    }

    /// The best candidate fitted on all rows.
    pub fn model(&self) -> &M {
        &self.model
    }

    /// Like [`model`](Self::model), by value.
    pub fn into_model(self) -> M {
        self.model
    }
}
