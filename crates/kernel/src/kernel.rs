//! The open trait that every kernel implements.

use std::sync::Arc;

use crate::gram::{self, Gram};
use crate::{Batch, LinearMap, Point, Properties, Result, Samples};

/// Anything that a kernel can take: [`Point`], a string, or a type of your own.
pub trait Input: Clone + Send + Sync + 'static {}

impl<T: Clone + Send + Sync + 'static> Input for T {}

/// What a kernel claims of its matrices. [`check_kernel`](crate::check_kernel) tests the claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Definiteness {
    /// Symmetric, with no negative eigenvalue. An SVM then finds the optimum.
    PositiveDefinite,
    /// No claim. An SVM tests symmetry and definiteness on a sample of its training data.
    Unknown,
    /// Symmetric, with a negative eigenvalue for some inputs. An SVM finds a stationary point.
    Indefinite,
    /// K(a, b) and K(b, a) differ. An SVM refuses it.
    Asymmetric,
}

/// A kernel shared between estimators and models.
pub type SharedKernel<T = Point> = Arc<dyn Kernel<T>>;

/// How a built-in kernel is made of others.
#[expect(missing_docs, reason = "the variants explain their fields")]
pub enum Composition<'a, T: Input = Point> {
    /// It is not.
    Single,
    /// factor × the sum of the parts.
    Sum { factor: f64, parts: &'a [SharedKernel<T>] },
    /// factor × the product of the parts, of which there may be just one.
    Product { factor: f64, parts: &'a [SharedKernel<T>] },
    /// The mean of a kernel and its transpose.
    Symmetrised(&'a SharedKernel<T>),
    /// The kernel on the images of the inputs.
    Mapped { map: &'a Arc<LinearMap>, kernel: &'a SharedKernel },
}

/// A measure of likeness between two inputs of type `T`.
///
/// Only [`eval`](Self::eval) is required, and any `Fn(&T, &T) -> f64` is a kernel already.
/// Estimators spread the calls over threads and cache the values.
pub trait Kernel<T: Input = Point>: Send + Sync + 'static {
    /// K(a, b).
    fn eval(&self, a: &T, b: &T) -> f64;

    /// The natural logarithm of K(a, b). Override it if the kernel can underflow, so that a
    /// density rule can still rank the classes far from the data.
    fn log_eval(&self, a: &T, b: &T) -> f64 {
        self.eval(a, b).ln()
    }

    /// K(row, column) for all pairs, row after row. Estimators reach a kernel through this
    /// method, so override it where pairs can share work.
    fn block(&self, rows: &[T], columns: &[T]) -> Vec<f64> {
        match self.tuned(&rows.batch()) {
            Some(gram) => gram::block(&*gram, rows.len(), &columns.batch()),
            None => rows.iter().flat_map(|a| columns.iter().map(|b| self.eval(a, b))).collect(),
        }
    }

    /// For each column, the sum over rows of coefficient × K(row, column), without holding the
    /// block. Rows past the last coefficient count for nothing.
    fn block_times(&self, rows: &[T], coefficients: &[f64], columns: &[T]) -> Vec<f64> {
        let count = rows.len().min(coefficients.len());
        let (rows, coefficients) = (&rows[..count], &coefficients[..count]);
        if let Some(gram) = self.tuned(&rows.batch()) {
            return gram::block_times(&*gram, coefficients, &columns.batch());
        }
        let terms = || rows.iter().zip(coefficients);
        columns.iter().map(|b| terms().map(|(a, c)| c * self.eval(a, b)).sum()).collect()
    }

    /// The claim for inputs with this many features, which is zero if they are not vectors.
    fn definiteness(&self, features: usize) -> Definiteness {
        let _ = features;
        Definiteness::Unknown
    }

    /// Refuses parameters that are out of range. Estimators call it before any work.
    fn validate(&self) -> Result<()> {
        Ok(())
    }

    /// The SPEC from which a model file rebuilds a built-in kernel.
    #[doc(hidden)]
    fn spec(&self) -> Option<String> {
        None
    }

    /// What is known of a built-in kernel.
    #[doc(hidden)]
    fn known_properties(&self) -> Properties {
        Properties::UNKNOWN
    }

    /// The kernels that a built-in one is made of.
    #[doc(hidden)]
    fn composition(&self) -> Composition<'_, T> {
        Composition::Single
    }

    /// Checks the training data, and gives a new kernel if parameters are to come from it.
    #[doc(hidden)]
    fn adapt(&self, _training: &Batch<T>) -> Result<Option<SharedKernel<T>>> {
        Ok(None)
    }

    /// The part of the support vectors that prediction needs.
    #[doc(hidden)]
    fn trim(&self, support: Batch<T>) -> Batch<T> {
        support
    }

    /// The kernel's own block evaluation, for these first arguments.
    #[doc(hidden)]
    fn tuned(&self, _sources: &Batch<T>) -> Option<Box<dyn Gram>> {
        None
    }
}

impl<T: Input, F: Fn(&T, &T) -> f64 + Send + Sync + 'static> Kernel<T> for F {
    fn eval(&self, a: &T, b: &T) -> f64 {
        self(a, b)
    }
}

/// The kernel, checked, with the parameters that it takes from the training data filled in.
pub fn adapted<T: Input>(kernel: &SharedKernel<T>, training: &Batch<T>) -> Result<SharedKernel<T>> {
    kernel.validate()?;
    let kernel = kernel.adapt(training)?.unwrap_or_else(|| kernel.clone());
    kernel.validate()?;
    Ok(kernel)
}
