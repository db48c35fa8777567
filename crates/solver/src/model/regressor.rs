//! A fitted regression.

use rkbs_kernel::{Input, Point, Result, Samples};
use serde::{Deserialize, Serialize};

use super::core::model_methods;
use super::{Core, Method};

/// A fitted function from inputs `T` to numbers.
#[derive(Clone, Debug)]
pub struct Regressor<T: Input = Point> {
    pub(crate) core: Core<T>,
    pub(crate) head: Head,
}

/// What a regressor has beyond its core.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Head {}

impl<T: Input> Regressor<T> {
    pub(crate) fn new(core: Core<T>) -> Self {
        Self { core, head: Head::default() }
    }

    model_methods!();

    /// The value at each input.
    pub fn predict(&self, x: &(impl Samples<T> + ?Sized)) -> Result<Vec<f64>> {
        self.core.values(x.batch())
    }

    pub(super) fn validate(&mut self) -> Result<()> {
        self.core.validate(&[Method::Svr, Method::NuSvr], 1)
    }
}
