//! Spaces of the user's own. Python has called their functions already, so no thread needs the GIL.

use pyo3::prelude::*;
use rkbs_kernel::space::{CustomSpace, Exponent, Feature, Nodes, SharedSpace, SumSpace};
use rkbs_kernel::{Point, Points, Result};

use crate::job::raise;
use crate::points::{Owned, PyPoints};

#[pyclass(frozen, from_py_object, name = "Space", module = "rkbs._core")]
#[derive(Clone)]
pub struct PySpace {
    pub space: SharedSpace,
    /// For a sum, the number of rows in each of its kernel matrices.
    pub matrix_rows: Option<usize>,
}

#[pymethods]
impl PySpace {
    /// Its points hold the feature's value at each node, and then any imaginary parts.
    #[staticmethod]
    fn on_nodes(weights: Owned<f64>, is_complex: bool, p: f64) -> PyResult<Self> {
        let space = on_nodes(weights.0, is_complex, p).map_err(raise)?;
        Ok(Self { space: space.into(), matrix_rows: None })
    }

    /// Its points are serial numbers, counted from 1, of the rows of square matrices.
    #[staticmethod]
    fn sum(factors: Owned<f64>, matrices: Vec<Bound<'_, PyPoints>>, p: f64) -> PyResult<Self> {
        let mut sum = SumSpace::new(Exponent::from_p(p).map_err(raise)?);
        for (factor, matrix) in factors.0.into_iter().zip(&matrices) {
            let matrix = matrix.get().0.clone();
            let place = |point: &Point| point.get(0) as usize - 1;
            sum = sum.part(factor, move |a: &Point, b: &Point| matrix.row(place(a)).get(place(b)));
        }
        let matrix_rows = matrices.first().map(|matrix| matrix.get().0.len());
        Ok(Self { space: sum.into(), matrix_rows })
    }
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
