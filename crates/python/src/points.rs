//! Arrays to points, and back.

use numpy::ndarray::ArrayView2;
use numpy::{PyArray1, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use rkbs_kernel::kernels::spread;
use rkbs_kernel::space::Region;
use rkbs_kernel::{Points, Result};

use crate::job::{raise, threads};

/// The most values that one thread copies alone.
const COPIED_ALONE: usize = 1 << 20;

pub type Array<'py, V = f64> = Bound<'py, PyArray1<V>>;

#[pyclass(frozen, name = "Points", module = "rkbs._core")]
pub struct PyPoints(pub Points);

#[derive(FromPyObject)]
enum Matrix<'py> {
    Double(PyReadonlyArray2<'py, f64>),
    Single(PyReadonlyArray2<'py, f32>),
}

#[pymethods]
impl PyPoints {
    /// A precomputed kernel's rows are `numbered`: each starts with its serial number.
    #[staticmethod]
    fn dense(py: Python<'_>, matrix: Matrix<'_>, numbered: bool) -> PyResult<Self> {
        let threads = threads(py)?;
        let points = match matrix {
            Matrix::Double(matrix) => by_rows(matrix.as_array(), numbered, threads),
            Matrix::Single(matrix) => by_rows(matrix.as_array(), numbered, threads),
        };
        points.map(Self).map_err(raise)
    }

    #[staticmethod]
    fn sparse(
        offsets: PyReadonlyArray1<'_, i64>,
        indices: PyReadonlyArray1<'_, i64>,
        values: PyReadonlyArray1<'_, f64>,
        features: usize,
    ) -> PyResult<Self> {
        Points::from_csr(offsets.as_slice()?, indices.as_slice()?, values.as_slice()?, features)
            .map(Self)
            .map_err(raise)
    }

    /// The names of the columns, if they have any.
    fn names(&self) -> Option<Vec<String>> {
        self.0.schema()?.feature_names.clone()
    }

    /// Features × variance.
    fn spread(&self) -> f64 {
        spread(&self.0)
    }

    /// The lower and upper bound of each feature.
    fn bounds(&self) -> PyResult<(Vec<f64>, Vec<f64>)> {
        let region = Region::around(&self.0).map_err(raise)?;
        Ok((0..region.features()).map(|feature| region.bounds(feature)).unzip())
    }
}

fn by_rows<F: Copy + Into<f64> + Sync>(
    matrix: ArrayView2<'_, F>,
    numbered: bool,
    threads: usize,
) -> Result<Points> {
    let width = matrix.ncols() + usize::from(numbered);
    if let Some(cells) = matrix.as_slice().filter(|cells| !numbered && cells.len() > COPIED_ALONE) {
        // Most of the time goes to the first touch of fresh pages, which threads can share.
        let mut values = vec![0.0; cells.len()];
        let size = cells.len().div_ceil(threads).max(COPIED_ALONE);
        std::thread::scope(|scope| {
            for (values, cells) in values.chunks_mut(size).zip(cells.chunks(size)) {
                scope.spawn(move || {
                    values.iter_mut().zip(cells).for_each(|(out, &it)| *out = it.into())
                });
            }
        });
        return Points::from_vec(values, width);
    }
    let mut values = Vec::with_capacity(matrix.nrows() * width);
    for (row, serial) in matrix.rows().into_iter().zip(1_u32..) {
        values.extend(numbered.then_some(f64::from(serial)));
        match row.as_slice() {
            Some(row) => values.extend(row.iter().map(|&value| value.into())),
            None => values.extend(row.iter().map(|&value| value.into())),
        }
    }
    Points::from_vec(values, width)
}

/// A copy, which no other Python thread can change while a job reads it.
pub struct Owned<V>(pub Vec<V>);

impl<'py, V: numpy::Element + Clone> FromPyObject<'_, 'py> for Owned<V> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Ok(Self(object.extract::<PyReadonlyArray1<'py, V>>()?.as_array().to_vec()))
    }
}

/// Points on their way out: the values row after row, the width, and if they are sparse the
/// features and row offsets.
#[derive(IntoPyObject)]
pub struct Parts<'py>(Array<'py>, usize, Option<(Array<'py, i64>, Array<'py, i64>)>);

impl<'py> Parts<'py> {
    pub fn new(py: Python<'py>, points: &Points) -> Self {
        if let Some(values) = points.as_slice() {
            return Self(PyArray1::from_slice(py, values), points.features(), None);
        }
        let (mut values, mut indices, mut offsets) = (Vec::new(), Vec::new(), vec![0]);
        for row in points.rows() {
            for (feature, value) in row.entries() {
                indices.push(feature as i64);
                values.push(value);
            }
            offsets.push(values.len() as i64);
        }
        let pattern = (PyArray1::from_vec(py, indices), PyArray1::from_vec(py, offsets));
        Self(PyArray1::from_vec(py, values), points.features(), Some(pattern))
    }
}
