//! A fitted regression.

use rkbs_kernel::{Input, Point, Result, Samples, check};
use serde::{Deserialize, Serialize};

use super::core::model_methods;
use super::{Core, TargetKind};

/// A fitted function from inputs `T` to numbers.
#[derive(Clone, Debug)]
pub struct Regressor<T: Input = Point> {
    pub(crate) core: Core<T>,
    pub(crate) head: Head,
}

/// What a regressor has beyond its core.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Head {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub noise_scale: Option<f64>,
}

impl<T: Input> Regressor<T> {
    pub(crate) fn new(core: Core<T>, noise_scale: Option<f64>) -> Self {
        Self { core, head: Head { noise_scale } }
    }

    model_methods!();

    /// The value at each input.
    pub fn predict(&self, x: &(impl Samples<T> + ?Sized)) -> Result<Vec<f64>> {
        self.core.values(x.batch())
    }

    /// The scale s of the errors to expect, whose density is exp(−|error| / s) / 2s, if the fit
    /// had `probability(true)`.
    pub fn noise_scale(&self) -> Option<f64> {
        self.head.noise_scale
    }

    pub(crate) fn validate(&mut self) -> Result<()> {
        check::non_negative("the noise scale", self.noise_scale().unwrap_or(0.0))?;
        self.core.validate(TargetKind::Values, 1)
    }
}
