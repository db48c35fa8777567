//! Any kernel on chosen columns, after a linear map, or on features that the user computes.

use std::sync::Arc;

use super::built_in::built_in;
use super::dot::Linear;
use crate::{Input, InputMap, Kernel, LinearMap, Point, Points, SharedKernel};

/// kernel(Ma, Mb) for a matrix M, which may just choose some features.
///
/// Its SPEC is `columns(KERNEL; 1, 3-5)`, or `mapped(KERNEL; 1:0.5 2:-1, 3:2)` with a comma between
/// the rows of M. A SPEC counts from 1. An open scale is taken from the mapped training rows.
/// In a table, a column stands for all the features that it is encoded as.
#[derive(Clone)]
pub struct Mapped(SharedKernel);

impl Mapped {
    /// The kernel on these features alone, counted from zero.
    pub fn columns(kernel: impl Kernel, columns: impl IntoIterator<Item = usize>) -> Self {
        Self(SharedKernel::new(kernel).after(Arc::new(LinearMap::choosing(columns))))
    }

    /// The kernel on the dot products of a point with each row of the matrix.
    pub fn linear(kernel: impl Kernel, matrix: &Points) -> Self {
        let map = LinearMap::new(matrix.rows().map(|row| row.entries()));
        Self(SharedKernel::new(kernel).after(Arc::new(map)))
    }
}

/// kernel(map(a), map(b)), for a map from any input to a vector of finite values.
///
/// An estimator maps each training input once, and evaluates blocks as fast as for plain points.
#[derive(Clone)]
pub struct FeatureMap<T: Input = Point> {
    map: InputMap<T>,
    kernel: Arc<SharedKernel>,
}

impl<T: Input> FeatureMap<T> {
    /// The dot product of the mapped inputs.
    pub fn new(map: impl Fn(&T) -> Vec<f64> + Send + Sync + 'static) -> Self {
        Self { map: InputMap::Own(Arc::new(map)), kernel: Arc::new(SharedKernel::new(Linear)) }
    }

    /// Applies another kernel than the dot product to the mapped inputs.
    pub fn kernel(self, kernel: impl Kernel) -> Self {
        Self { kernel: Arc::new(SharedKernel::new(kernel)), ..self }
    }
}

built_in!(Mapped, |Self(tree)| tree);
built_in!(FeatureMap<T>: T, |Self { map, kernel }| {
    SharedKernel::Mapped { map: map.clone(), kernel: kernel.clone() }
});
