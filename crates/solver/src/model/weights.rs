//! Linear functions that are kept as their weights.

use rkbs_kernel::{Batch, Input, Result};
use serde::{Deserialize, Serialize};

use super::{Expansion, Reduce, best};
use crate::class::differences;

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Weights<T: Input> {
    /// Each function has one term, whose vector is its weights.
    pub expansion: Expansion<T>,
    /// Whether there is a function for each class against the rest, and not for each pair.
    pub by_class: bool,
}

impl<T: Input> Weights<T> {
    pub fn pairs(&self) -> usize {
        let functions = self.expansion.functions().len();
        if self.by_class { functions * functions.saturating_sub(1) / 2 } else { functions }
    }

    pub fn map_rows(&self, x: &Batch<T>, width: usize, reduce: Reduce<'_>) -> Result<Vec<f64>> {
        self.expansion.map_rows(x, width, &|values, out| match self.by_class {
            true => reduce(&Vec::from_iter(differences(values)), out),
            false => reduce(values, out),
        })
    }

    pub fn screen(&self, x: &Batch<T>, classes: usize) -> Vec<Option<usize>> {
        if !self.by_class {
            return self.expansion.screen_votes(x, classes);
        }
        match self.expansion.map_rows(x, 1, &|values, out| out[0] = best(values) as f64) {
            Ok(winners) => winners.into_iter().map(|class| Some(class as usize)).collect(),
            Err(_) => vec![None; x.len()],
        }
    }
}
