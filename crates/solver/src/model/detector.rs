//! A fitted detector of outliers.

use rkbs_kernel::{Input, Point, Result, Samples};
use serde::{Deserialize, Serialize};

use super::core::model_methods;
use super::{Core, Method};

/// A fitted region that tells ordinary inputs from outliers.
#[derive(Clone, Debug)]
pub struct Detector<T: Input = Point> {
    pub(crate) core: Core<T>,
    pub(crate) head: Head,
}

/// What a detector has beyond its core.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Head {}

impl<T: Input> Detector<T> {
    pub(crate) fn new(core: Core<T>) -> Self {
        Self { core, head: Head::default() }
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

    pub(super) fn validate(&mut self) -> Result<()> {
        self.core.validate(&[Method::OneClass], 1)
    }
}
