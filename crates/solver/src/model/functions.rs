//! The real-valued functions that a model's answers come from.

use rkbs_kernel::{Batch, Input, Result, SharedKernel};
use serde::{Deserialize, Serialize};

use super::Expansion;

/// Turns the values of all functions at one input into that input's outputs.
pub(crate) type Reduce<'a> = &'a (dyn Fn(&[f64], &mut [f64]) + Sync);

/// Gives a class from values known to within the errors, if those leave no doubt.
pub(crate) type Decide<'a> = &'a (dyn Fn(&[f64], &[f64]) -> Option<usize> + Sync);

/// The forms that the functions can take. All work on scaled inputs.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Functions<T: Input> {
    Expansion(Expansion<T>),
}

impl<T: Input> Functions<T> {
    pub fn len(&self) -> usize {
        match self {
            Self::Expansion(expansion) => expansion.functions().len(),
        }
    }

    pub fn expansion(&self) -> Option<&Expansion<T>> {
        match self {
            Self::Expansion(expansion) => Some(expansion),
        }
    }

    /// `width` outputs per input, without holding all values of all inputs at once.
    pub fn map_rows(&self, x: &Batch<T>, width: usize, reduce: Reduce<'_>) -> Result<Vec<f64>> {
        match self {
            Self::Expansion(expansion) => expansion.map_rows(x, width, reduce),
        }
    }

    /// The classes that a fast, rough evaluation settles.
    pub fn screen(&self, x: &Batch<T>, decide: Decide<'_>) -> Vec<Option<usize>> {
        match self {
            Self::Expansion(expansion) => expansion.screen(x, decide),
        }
    }

    /// Refuses stored functions that are inconsistent.
    pub fn validate(&self, features: usize) -> Result<()> {
        match self {
            Self::Expansion(expansion) => expansion.validate(features),
        }
    }

    /// Completes stored functions, with the kernel that the caller handed back, if any.
    pub fn attach(&mut self, kernel: Option<SharedKernel<T>>) -> Result<()> {
        match self {
            Self::Expansion(expansion) => expansion.attach(kernel),
        }
    }
}
