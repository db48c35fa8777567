//! The Parzen rules for a kernel.

use rkbs_kernel::{Batch, Input, Result};

use super::{Estimator, common_items, kernel_with};
use crate::selection::defaults::{PARZEN_LENGTHS, with_kernel_scale};
use crate::selection::grid::{Grid, key};
use crate::selection::trials::Rows;
use crate::{Class, Classifier, Parzen, ParzenDensity};

macro_rules! parzen_rule {
    ($estimator:ident) => {
        impl<L: Class, T: Input> Estimator for $estimator<L, T> {
            type Input = T;
            type Target = L;
            type Model = Classifier<L, T>;

            common_items!();

            fn with_parameter(mut self, name: &str, value: f64) -> Result<Self> {
                self.kernel = kernel_with(&self.kernel, &key(name), value)?;
                Ok(self)
            }

            fn validate(&self) -> Result<()> {
                self.kernel.validate()
            }

            fn default_grid(&self, scaled: &Batch<T>, _rows: &Rows<T, L>) -> Result<Grid> {
                with_kernel_scale(Grid::default(), &self.kernel, scaled, &PARZEN_LENGTHS)
            }
        }
    };
}

parzen_rule!(Parzen);
parzen_rule!(ParzenDensity);
