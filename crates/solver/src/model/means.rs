//! The nearest class mean in a kernel's feature space.

use rkbs_kernel::{Batch, Input, Result, ensure};
use serde::{Deserialize, Serialize};

use super::{Expansion, Reduce, best};
use crate::class::differences;

/// Each class has the function ⟨mean, x⟩ − ‖mean‖²/2, which is highest for the nearest mean.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Means<T: Input> {
    pub expansion: Expansion<T>,
    /// Between the means of each pair of classes.
    pub distances: Vec<f64>,
}

impl<T: Input> Means<T> {
    pub fn map_rows(&self, x: &Batch<T>, width: usize, reduce: Reduce<'_>) -> Result<Vec<f64>> {
        self.expansion.map_rows(x, width, &|nearness, out| {
            let scores = differences(nearness).zip(&self.distances).map(|(gap, unit)| gap / unit);
            reduce(&Vec::from_iter(scores), out);
        })
    }

    /// The nearest mean wins all its pairs, so they need not vote.
    pub fn screen(&self, x: &Batch<T>) -> Vec<Option<usize>> {
        let mut winners = self.expansion.screen(x, &|values, errors| {
            let leader = best(values);
            let least = values[leader] - errors[leader];
            let is_behind = |class: usize| class == leader || values[class] + errors[class] < least;
            (0..values.len()).all(is_behind).then_some(leader)
        });
        if winners.iter().all(Option::is_none)
            && let Ok(exact) = self.expansion.map_rows(x, 1, &|row, out| out[0] = best(row) as f64)
        {
            winners = exact.into_iter().map(|class| Some(class as usize)).collect();
        }
        winners
    }

    pub fn validate(&self, features: usize) -> Result<()> {
        let (classes, count) = (self.expansion.functions().len(), self.distances.len());
        ensure!(
            classes * classes.saturating_sub(1) == 2 * count,
            Model,
            "there are {count} distances for {classes} class means"
        );
        let is_sound = self.distances.iter().all(|&distance| distance > 0.0);
        ensure!(is_sound, Model, "a distance between class means is not positive");
        self.expansion.validate(features)
    }
}
