//! What a grid search gives back.

use rkbs_kernel::{Input, Point};

use super::scores::Scores;
use crate::folds::Folds;
use crate::{Model, Plan};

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
    pub(super) fn stands_out(&self, axis: usize, all: &[Self]) -> bool {
        let mut others = all.iter().filter(|other| other.parameters[axis] != self.parameters[axis]);
        others.all(|other| self.scores.beats(&other.scores))
    }
}

/// What a search found.
pub struct Searched<L, T: Input = Point> {
    /// The parameters that were searched, each with its values.
    pub grid: Vec<(String, Vec<f64>)>,
    /// The folds that were used.
    pub folds: Folds,
    /// Every combination, with the last parameter of the grid changing fastest.
    pub candidates: Vec<Candidate>,
    /// The position of the candidate with the best mean score. A tie goes to the first.
    pub best: usize,
    /// That candidate's plan, resolved.
    pub plan: Plan<L, T>,
    /// Whether the folds scored better without the usual scaling.
    pub prefers_no_scaling: bool,
    /// The best candidate fitted on all rows, if that was asked for.
    pub model: Option<Model<L, T>>,
}

impl<L, T: Input> Searched<L, T> {
    /// The candidate with the best mean score.
    pub fn best(&self) -> &Candidate {
        &self.candidates[self.best]
    }

    /// Each parameter whose score still improves at an end of its range, and whether that is the top.
    pub(crate) fn open_ends(&self) -> Vec<(&str, bool)> {
        /// With fewer values, an end wins too often to mean anything.
        const LEAST_VALUES: usize = 4;
        let best = self.best();
        let axes = self.grid.iter().zip(best.parameters()).enumerate();
        let ends = axes.filter_map(|(axis, ((name, values), (_, value)))| {
            let is_top = values.iter().all(|other| other <= value);
            let is_bottom = values.iter().all(|other| other >= value);
            let is_open = is_top != is_bottom && values.len() >= LEAST_VALUES;
            (is_open && best.stands_out(axis, &self.candidates)).then_some((name.as_str(), is_top))
        });
        ends.collect()
    }
}
