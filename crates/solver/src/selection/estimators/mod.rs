//! What cross-validation needs of an estimator, and how each provides it.

// The hidden items name private types, which is what keeps other crates from implementing the trait.
#![allow(private_bounds, private_interfaces)]

mod banach;
mod one_class;
mod parzen;
mod path;
mod svm;

use rkbs_kernel::{Batch, Input, Result};

use super::grid::Grid;
use super::judge::Judged;
use super::trials::{Fold, Rows, Trial};
use crate::training::{Options, kernel_with};

/// Anything that learns to predict labels, numbers or outliers, and so can be cross-validated and tuned.
/// Only this library implements it.
pub trait Estimator: Clone + Send + Sync {
    /// The type of an input.
    type Input: Input;
    /// The type of a label, `f64` for a regression, or for a one-class SVM `true` for an ordinary row.
    type Target: Clone + Send + Sync;
    /// What a fit gives.
    type Model: Judged<Self::Input, Self::Target> + Send;

    /// The same estimator with one parameter replaced: `C`, `nu`, `epsilon`, or any key of its
    /// kernel's or space's SPEC, in either case. Write `kernel.nu` for the Matérn kernel of a ν-SVM.
    fn with_parameter(self, name: &str, value: f64) -> Result<Self>;

    /// The parameter along which [`Self::try_path`] shares work.
    #[doc(hidden)]
    const PATH: &'static str = "";

    #[doc(hidden)]
    fn options(&self) -> &Options;

    #[doc(hidden)]
    fn options_mut(&mut self) -> &mut Options;

    /// Refuses parameters that no data could suit.
    #[doc(hidden)]
    fn validate(&self) -> Result<()>;

    #[doc(hidden)]
    fn fit_rows(&self, rows: &Rows<Self::Input, Self::Target>) -> Result<Self::Model>;

    /// The grid for these rows, whose inputs are also given `scaled`.
    #[doc(hidden)]
    fn default_grid(
        &self,
        scaled: &Batch<Self::Input>,
        rows: &Rows<Self::Input, Self::Target>,
    ) -> Result<Grid>;

    /// The bytes of cache that a fit on these inputs could use.
    #[doc(hidden)]
    fn cache_need(&self, _x: &Batch<Self::Input>) -> usize {
        0
    }

    /// Tries estimators that differ only in [`Self::PATH`], which rises.
    #[doc(hidden)]
    fn try_path(
        path: &[Self],
        fold: &Fold<Self::Input, Self::Target>,
    ) -> Result<Vec<Result<Trial<Self::Target>>>> {
        Ok(path.iter().map(|estimator| Trial::of(estimator, fold)).collect())
    }
}

/// The items that every estimator with an `options` field and `fit_weighted` has alike.
macro_rules! common_items {
    () => {
        fn options(&self) -> &$crate::training::Options {
            &self.options
        }

        fn options_mut(&mut self) -> &mut $crate::training::Options {
            &mut self.options
        }

        fn fit_rows(&self, rows: &Rows<Self::Input, Self::Target>) -> Result<Self::Model> {
            self.fit_weighted(&rows.x, &rows.y, &rows.weights)
        }
    };
}

use common_items;
