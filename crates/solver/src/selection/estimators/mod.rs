//! What cross-validation needs of an estimator, and how each provides it.

// The hidden items name private types, which is what keeps other crates from implementing the trait.
#![allow(private_bounds, private_interfaces)]

mod banach;
mod parzen;
mod path;
mod svm;

use std::any::Any;
use std::sync::Arc;

use rkbs_kernel::kernels::AnyKernel;
use rkbs_kernel::{Batch, Input, Result, SharedKernel, error};

use super::grid::Grid;
use super::judge::Judged;
use super::trials::{Fold, Rows, Trial};
use crate::training::Options;

/// Anything that learns to predict labels or numbers, and so can be cross-validated and tuned.
/// Only this library implements it.
pub trait Estimator: Clone + Send + Sync {
    /// The type of an input.
    type Input: Input;
    /// The type of a label, or `f64` for a regression.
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

/// A built-in kernel with one parameter replaced.
fn kernel_with<T: Input>(
    kernel: &SharedKernel<T>,
    key: &str,
    value: f64,
) -> Result<SharedKernel<T>> {
    let custom = || {
        error!(
            Parameter,
            "{key:?} is no parameter of the method, and a custom kernel has no named ones"
        )
    };
    let known: AnyKernel = kernel.spec().ok_or_else(custom)?.parse()?;
    let changed: SharedKernel =
        Arc::new(known.with_parameter(key.trim_start_matches("kernel."), value)?);
    (&changed as &dyn Any).downcast_ref().cloned().ok_or_else(custom)
}
