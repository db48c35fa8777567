//! Kernels and spaces of the user's own.

use std::sync::Arc;

use pyo3::prelude::*;
use rkbs_kernel::space::{CustomSpace, Exponent, Feature, Nodes, SumSpace};
use rkbs_kernel::{Point, Points, Result, SharedKernel};
use rkbs_solver::Basis;

use crate::function::Function;
use crate::job::raise;
use crate::points::{Owned, PyPoints};

#[pyclass(frozen, from_py_object, name = "Space", module = "rkbs._core")]
#[derive(Clone)]
pub struct PySpace {
    pub basis: Basis,
    /// Whether its points are the serial numbers of rows, counted from 1.
    pub takes_serials: bool,
}

#[pymethods]
impl PySpace {
    /// Its points hold the feature's value at each node, and then any imaginary parts.
    #[staticmethod]
    fn on_nodes(weights: Owned<f64>, is_complex: bool, p: f64) -> PyResult<Self> {
        let space = on_nodes(weights.0, is_complex, p).map_err(raise)?;
        Ok(Self { basis: Basis::Space(space.into()), takes_serials: false })
    }

    #[staticmethod]
    fn kernel(part: Bound<'_, PyAny>) -> Self {
        Self { basis: Basis::Kernel(kernel(part)), takes_serials: true }
    }

    #[staticmethod]
    fn sum(factors: Owned<f64>, parts: Vec<Bound<'_, PyAny>>, p: f64) -> PyResult<Self> {
        let empty = SumSpace::new(Exponent::from_p(p).map_err(raise)?);
        let parts = factors.0.into_iter().zip(parts);
        let sum = parts.fold(empty, |sum, (factor, part)| sum.part(factor, kernel(part)));
        Ok(Self { basis: Basis::Space(sum.into()), takes_serials: true })
    }
}

/// From a square matrix, or a function that gives its blocks.
fn kernel(part: Bound<'_, PyAny>) -> SharedKernel {
    let Ok(matrix) = part.cast::<PyPoints>().map(|matrix| matrix.get().0.clone()) else {
        return SharedKernel::new(Function(Arc::new(part.unbind())));
    };
    let place = |point: &Point| point.get(0) as usize - 1;
    SharedKernel::new(move |a: &Point, b: &Point| matrix.row(place(a)).get(place(b)))
}

fn on_nodes(weights: Vec<f64>, is_complex: bool, p: f64) -> Result<CustomSpace> {
    let count = weights.len();
    let places = Points::from_vec((0..count).map(|place| place as f64).collect(), 1)?;
    let feature = match is_complex {
        true => Feature::complex(move |x, node| (x[node[0] as usize], x[count + node[0] as usize])),
        false => Feature::COORDINATE,
    };
    Ok(CustomSpace::new(feature, Nodes::new(places, weights)?, Exponent::from_p(p)?))
}
