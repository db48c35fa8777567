//! A fitted detector of outliers.

use rkbs_kernel::{Input, Point, Result, Samples};

use super::Core;
use super::core::model_methods;
use crate::probability::Marks;

/// A fitted region that tells ordinary inputs from outliers.
#[derive(Clone, Debug)]
pub struct Detector<T: Input = Point> {
    pub(crate) core: Core<T>,
    pub(crate) marks: Option<Marks>,
}

impl<T: Input> Detector<T> {
    model_methods!(core in Self { core, .. });

    /// Whether each input lies inside the region, which is where its score is positive.
    pub fn predict(&self, x: &(impl Samples<T> + ?Sized)) -> Result<Vec<bool>> {
        Ok(self.scores(x)?.into_iter().map(|score| score > 0.0).collect())
    }

    /// One value per input: the lower, the more of an outlier.
    pub fn scores(&self, x: &(impl Samples<T> + ?Sized)) -> Result<Vec<f64>> {
        self.core.values(x.batch())
    }

    /// Whether the model has [`probabilities`](Self::probabilities).
    pub fn has_probabilities(&self) -> bool {
        self.marks.is_some()
    }

    /// For each input, the probability that it is ordinary: 0.001, 0.1, 0.2, …, 0.9 or 0.999, by
    /// where its score falls among those of the training rows. The boundary is at 0.5.
    pub fn probabilities(&self, x: &(impl Samples<T> + ?Sized)) -> Result<Vec<f64>> {
        let marks = self.marks.ok_or_else(super::no_probabilities)?;
        Ok(self.scores(x)?.into_iter().map(|score| marks.probability(score)).collect())
    }
}
