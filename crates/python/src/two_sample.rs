//! The two-sample test.

use std::sync::Arc;

use numpy::PyArray1;
use once_cell::race::OnceBox;
use pyo3::prelude::*;
use rkbs_kernel::kernels::AnyKernel;
use rkbs_kernel::space::AnySpace;
use rkbs_kernel::{Input, error};
use rkbs_solver::two_sample::{Part, TwoSampleResult, TwoSampleTest, Witness};
use serde_json::json;

use crate::job::run;
use crate::model::warn;
use crate::points::{Array, Owned, PyPoints};

/// The arguments of `rkbs.two_sample_test`, checked for their types.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct TestArguments {
    kernels: Vec<String>,
    spaces: Vec<String>,
    permutations: usize,
    alpha: f64,
    scale: Option<String>,
    tolerance: Option<f64>,
    seed: u64,
}

/// Raises the result's warnings. Gives it as JSON, and the position of its most significant part.
fn outcome<T: Input>(py: Python<'_>, found: &TwoSampleResult<T>) -> PyResult<(String, usize)> {
    warn(py, found.warnings())?;
    let others = found.parts().iter().take_while(|&it| !std::ptr::eq(it, found.most_significant()));
    Ok((json!(found).to_string(), others.count()))
}

/// The function that separates the samples, which is computed when it is first asked.
#[pyclass(frozen, name = "Witness", module = "rkbs._core")]
pub struct PyWitness(Arc<(Part, OnceBox<Witness>)>);

#[pymethods]
impl PyWitness {
    fn scores<'py>(&self, x: &Bound<'py, PyPoints>) -> PyResult<Array<'py>> {
        let (shared, points) = (self.0.clone(), x.get().0.clone());
        let scores = run(x.py(), move |stop| {
            let (part, witness) = &*shared;
            let witness = witness.get_or_try_init(|| part.witness().map(Box::new))?;
            stop.map_batches(&points, |x| witness.scores(x))
        })?;
        Ok(PyArray1::from_vec(x.py(), scores))
    }
}

#[pyfunction]
pub fn two_sample_test(
    samples: [Bound<'_, PyPoints>; 2],
    given: TestArguments,
) -> PyResult<((String, usize), PyWitness)> {
    let [a, b] = samples.each_ref().map(|sample| sample.get().0.clone());
    let found = run(samples[0].py(), move |stop| {
        let test = TwoSampleTest::combined().permutations(given.permutations).alpha(given.alpha);
        let test = given.tolerance.into_iter().fold(test, TwoSampleTest::tolerance);
        let scaling = given.scale.map(|scale| scale.parse()).transpose()?;
        let mut test = scaling.into_iter().fold(test, TwoSampleTest::scaling).seed(given.seed);
        for kernel in given.kernels {
            test = test.kernel(kernel.parse::<AnyKernel>()?);
        }
        for space in given.spaces {
            test = test.space(space.parse::<AnySpace>()?);
        }
        test.observer(stop).run(&a, &b)
    })?;
    let witness = PyWitness(Arc::new((found.most_significant().clone(), OnceBox::new())));
    Ok((outcome(samples[0].py(), &found)?, witness))
}

/// Tests on kernel matrices of both samples together, each laid out row after row.
#[pyfunction]
pub fn test_on_matrices(
    py: Python<'_>,
    matrices: Vec<Owned<f64>>,
    sizes: [usize; 2],
    given: TestArguments,
) -> PyResult<(String, usize)> {
    let found = run(py, move |stop| {
        let rows = Vec::from_iter(0..sizes[0] + sizes[1]);
        let width = rows.len();
        let mut kernels = (matrices.into_iter())
            .map(|matrix| move |row: &usize, column: &usize| matrix.0[row * width + column]);
        let first = kernels.next().ok_or_else(|| error!(Parameter, "there is no kernel"))?;
        let test = kernels.fold(TwoSampleTest::with_kernel(first), TwoSampleTest::kernel);
        let test = test.permutations(given.permutations).alpha(given.alpha).seed(given.seed);
        let (a, b) = rows.split_at(sizes[0]);
        test.observer(stop).run(a, b)
    })?;
    outcome(py, &found)
}
