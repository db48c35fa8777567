//! The one-class SVM, which labels judge but do not teach.

use rkbs_kernel::{Batch, Input, Result};

use super::{Estimator, kernel_with};
use crate::selection::defaults::{LENGTHS, with_kernel_scale};
use crate::selection::grid::{Grid, key};
use crate::selection::trials::Rows;
use crate::training::Options;
use crate::{Detector, OneClassSvm};

const SHARES_OF_OUTLIERS: [f64; 6] = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5];

/// A target is `true` for an ordinary row. Every fit learns from all its rows, and sees no target.
impl<T: Input> Estimator for OneClassSvm<T> {
    type Input = T;
    type Target = bool;
    type Model = Detector<T>;

    fn with_parameter(mut self, name: &str, value: f64) -> Result<Self> {
        match key(name).as_str() {
            "nu" => self = self.nu(value),
            key => self.kernel = kernel_with(&self.kernel, key, value)?,
        }
        Ok(self)
    }

    fn options(&self) -> &Options {
        &self.options
    }

    fn options_mut(&mut self) -> &mut Options {
        &mut self.options
    }

    fn validate(&self) -> Result<()> {
        OneClassSvm::validate(self)
    }

    fn fit_rows(&self, rows: &Rows<T, bool>) -> Result<Detector<T>> {
        self.fit_weighted(&rows.x, &rows.weights)
    }

    fn default_grid(&self, scaled: &Batch<T>, _rows: &Rows<T, bool>) -> Result<Grid> {
        let grid = Grid::default().with("nu", SHARES_OF_OUTLIERS);
        with_kernel_scale(grid, &self.kernel, scaled, &LENGTHS)
    }

    fn cache_need(&self, x: &Batch<T>) -> usize {
        super::svm::cache_need(&self.kernel, x)
    }
}
