//! A fitted regression.

use rkbs_kernel::{Input, Point, Result, Samples};

use super::Core;
use super::core::model_methods;

/// A fitted function from inputs `T` to numbers.
#[derive(Clone, Debug)]
pub struct Regressor<T: Input = Point> {
    pub(crate) core: Core<T>,
    pub(crate) noise_scale: Option<f64>,
}

impl<T: Input> Regressor<T> {
    model_methods!(core in Self { core, .. });

    /// The value at each input.
    pub fn predict(&self, x: &(impl Samples<T> + ?Sized)) -> Result<Vec<f64>> {
        self.core.values(x.batch())
    }

    /// The scale s of the errors to expect, whose density is exp(−|error| / s) / 2s, if the fit
    /// had `probability(true)`.
    pub fn noise_scale(&self) -> Option<f64> {
        self.noise_scale
    }
}
