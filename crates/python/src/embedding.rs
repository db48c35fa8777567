//! Mergeable embeddings of samples.

use std::sync::Arc;

use pyo3::prelude::*;
use rkbs_kernel::space::{AnySpace, Discretisation, Embedding, NodeRequest, Region};
use rkbs_kernel::{Result, ensure, error};
use rkbs_solver::{Model, parzen_of_embeddings};

use crate::job::{Stop, run};
use crate::label::Label;
use crate::model::PyModel;
use crate::points::{Owned, PyPoints};

/// It never changes, so a failed or interrupted call loses nothing.
#[pyclass(frozen, name = "Embedding", module = "rkbs._core")]
pub struct PyEmbedding(Arc<Embedding>);

impl From<Embedding> for PyEmbedding {
    fn from(embedding: Embedding) -> Self {
        Self(Arc::new(embedding))
    }
}

impl PyEmbedding {
    fn with<R: Send + 'static>(
        &self,
        py: Python<'_>,
        job: impl FnOnce(Embedding, Stop) -> Result<R> + Send + 'static,
    ) -> PyResult<R> {
        let embedding = self.0.clone();
        run(py, move |stop| job(Embedding::clone(&embedding), stop))
    }
}

#[pymethods]
impl PyEmbedding {
    #[new]
    fn new(
        py: Python<'_>,
        space: String,
        features: usize,
        bounds: Option<(Vec<f64>, Vec<f64>)>,
        level: u32,
        seed: u64,
    ) -> PyResult<Self> {
        run(py, move |_| {
            let space = *space.parse::<AnySpace>()?.on_nodes()?;
            ensure!(
                !space.needs_scale(),
                Parameter,
                "the space {space} needs a value for {}, since no one batch of rows can choose it",
                space.scale_name()
            );
            let mut request = NodeRequest::new(features).with_level(level).with_seed(seed);
            if let Some((low, high)) = bounds {
                request = request.with_region(&Region::new(low, high)?)?;
            }
            Ok(Embedding::new(&Discretisation::new(&space, &request)?).into())
        })
    }

    #[staticmethod]
    fn from_json(py: Python<'_>, json: String) -> PyResult<Self> {
        let damaged = |cause| error!(Model, "this is no sound embedding: {cause}");
        run(py, move |_| serde_json::from_str::<Embedding>(&json).map(Self::from).map_err(damaged))
    }

    fn to_json(&self, py: Python<'_>) -> PyResult<String> {
        self.with(py, |own, _| Ok(serde_json::to_string(&own).map_err(std::io::Error::from)?))
    }

    fn total_weight(&self) -> f64 {
        self.0.total_weight()
    }

    fn features(&self) -> usize {
        self.0.discretisation().input_features()
    }

    fn added(&self, x: &Bound<'_, PyPoints>, weights: Owned<f64>) -> PyResult<Self> {
        let (points, weights) = (x.get().0.clone(), weights.0);
        self.with(x.py(), move |mut own, stop| {
            let (rows, count) = (points.len(), weights.len());
            ensure!(rows == count, Data, "there are {count} weights for {rows} rows");
            stop.in_batches(&points, |start, batch| {
                own.add_weighted(batch, &weights[start..][..batch.len()])
            })?;
            Ok(own.into())
        })
    }

    fn merged(&self, py: Python<'_>, other: &Self) -> PyResult<Self> {
        let other = other.0.clone();
        self.with(py, move |mut own, _| own.merge(&other).map(|()| own.into()))
    }

    /// The distance and its error.
    fn distance(&self, py: Python<'_>, other: &Self) -> PyResult<(f64, f64)> {
        let other = other.0.clone();
        self.with(py, move |own, _| own.distance(&other).map(|found| (found.value, found.error)))
    }
}

#[pyfunction]
pub fn parzen_from_embeddings(
    py: Python<'_>,
    space: String,
    names: Vec<String>,
    embeddings: Vec<Bound<'_, PyEmbedding>>,
) -> PyResult<PyModel> {
    let embeddings = embeddings.iter().map(|embedding| Embedding::clone(&embedding.get().0));
    let classes = Label::all(names).into_iter().zip(embeddings).collect();
    let model = run(py, move |_| parzen_of_embeddings(&space.parse()?, &classes))?;
    Ok(Model::from(model).into())
}
