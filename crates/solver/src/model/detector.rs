//! A fitted detector of outliers.

use rkbs_kernel::{Input, Point, Result, Samples, ensure};
use serde::{Deserialize, Serialize};

use super::core::model_methods;
use super::{Core, TargetKind};
use crate::probability::Marks;

/// A fitted region that tells ordinary inputs from outliers.
#[derive(Clone, Debug)]
pub struct Detector<T: Input = Point> {
    pub(crate) core: Core<T>,
    pub(crate) head: Head,
}

/// What a detector has beyond its core.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Head {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub marks: Option<Marks>,
}

impl<T: Input> Detector<T> {
    pub(crate) fn new(core: Core<T>, marks: Option<Marks>) -> Self {
        Self { core, head: Head { marks } }
    }

    model_methods!();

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
        self.head.marks.is_some()
    }

    /// For each input, the probability that it is ordinary: 0.001, 0.1, 0.2, …, 0.9 or 0.999, by
    /// where its score falls among those of the training rows. The boundary is at 0.5.
    pub fn probabilities(&self, x: &(impl Samples<T> + ?Sized)) -> Result<Vec<f64>> {
        let marks = self.head.marks.ok_or_else(super::no_probabilities)?;
        Ok(self.scores(x)?.into_iter().map(|score| marks.probability(score)).collect())
    }

    #[doc(hidden)]
    pub fn marks(&self) -> Option<Marks> {
        self.head.marks
    }

    pub(crate) fn validate(&mut self) -> Result<()> {
        let is_sound = self.head.marks.is_none_or(|marks| marks.0.is_sorted());
        ensure!(is_sound, Model, "the marks of its probabilities do not rise");
        self.core.validate(TargetKind::None, 1)
    }
}
