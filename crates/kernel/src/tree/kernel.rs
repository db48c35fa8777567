//! The open trait that every kernel implements, and the tree that estimators hold.

use std::any::Any;
use std::sync::Arc;

use super::named::Named;
use crate::gram::Gram;
use crate::{Batch, Definiteness, Input, InputMap, LinearMap, Point, Result};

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
        rows.iter().flat_map(|a| columns.iter().map(|b| self.eval(a, b))).collect()
    }

    /// For each column, the sum over rows of coefficient × K(row, column), without holding the
    /// block. Rows past the last coefficient count for nothing.
    fn block_times(&self, rows: &[T], coefficients: &[f64], columns: &[T]) -> Vec<f64> {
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

    /// A block evaluation of its own.
    #[doc(hidden)]
    fn gram(&self, _sources: &Batch<T>) -> Option<Box<dyn Gram>> {
        None
    }

    /// Whether [`block`](Self::block) may do more than call [`eval`](Self::eval).
    #[doc(hidden)]
    fn has_blocks(&self) -> bool {
        true
    }

    /// The tree of a kernel that this library defines.
    #[doc(hidden)]
    fn tree(&self) -> Option<SharedKernel<T>> {
        None
    }
}

impl<T: Input, F: Fn(&T, &T) -> f64 + Send + Sync + 'static> Kernel<T> for F {
    fn eval(&self, a: &T, b: &T) -> f64 {
        self(a, b)
    }

    fn has_blocks(&self) -> bool {
        false
    }
}

/// Any kernel, as a tree whose clones share their nodes.
#[derive(Clone)]
#[expect(missing_docs, reason = "the variants explain their fields")]
pub enum SharedKernel<T: Input = Point> {
    /// A built-in kernel on points.
    Named(Named),
    /// The user's own.
    Own(Arc<dyn Kernel<T>>),
    /// The sum of the parts.
    Sum(Arc<[Self]>),
    /// factor × the product of the parts, of which there may be just one.
    Product { factor: f64, parts: Arc<[Self]> },
    /// The mean of a kernel and its transpose.
    Symmetrised(Arc<Self>),
    /// The kernel on the images of the inputs.
    Mapped { map: InputMap<T>, kernel: Arc<SharedKernel> },
}

impl<T: Input> SharedKernel<T> {
    /// The tree of any kernel.
    pub fn new(kernel: impl Kernel<T>) -> Self {
        kernel.tree().unwrap_or_else(|| Self::Own(Arc::new(kernel)))
    }

    /// A lone part stands for itself, here and in a product, so that one SPEC means one tree.
    pub(crate) fn sum(mut parts: Vec<Self>) -> Self {
        if parts.len() == 1 { parts.remove(0) } else { Self::Sum(parts.into()) }
    }

    pub(crate) fn product(factor: f64, mut parts: Vec<Self>) -> Self {
        match parts.len() == 1 && factor == 1.0 {
            true => parts.remove(0),
            false => Self::Product { factor, parts: parts.into() },
        }
    }

    /// factor × the kernel.
    pub fn times(self, factor: f64) -> Self {
        Self::product(factor, vec![self])
    }

    /// The mean of the kernel and its transpose.
    pub fn symmetrised(self) -> Self {
        Self::Symmetrised(Arc::new(self))
    }

    /// The same kernel as one on inputs of type `U`, if that is its type.
    pub fn for_inputs<U: Input>(&self) -> Option<SharedKernel<U>> {
        (self as &dyn Any).downcast_ref().cloned()
    }

    /// The built-in kernel, if this is one and no more.
    pub fn named(&self) -> Option<Named> {
        if let Self::Named(named) = self { Some(*named) } else { None }
    }

    /// The same sum, product or mean of changed parts. Any other node stays as it is.
    pub(super) fn with_parts(&self, change: impl Fn(&Self) -> Result<Self>) -> Result<Self> {
        let changed = |parts: &[Self]| parts.iter().map(&change).collect::<Result<_>>();
        Ok(match self {
            Self::Sum(parts) => Self::Sum(changed(parts)?),
            Self::Product { factor, parts } => {
                Self::Product { factor: *factor, parts: changed(parts)? }
            }
            Self::Symmetrised(kernel) => change(kernel)?.symmetrised(),
            Self::Named(_) | Self::Own(_) | Self::Mapped { .. } => self.clone(),
        })
    }
}

impl SharedKernel {
    /// The kernel on the images of points under a map.
    pub fn after(self, map: Arc<LinearMap>) -> Self {
        Self::Mapped { map: InputMap::Linear(map), kernel: Arc::new(self) }
    }
}
