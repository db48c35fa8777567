//! The two sides of a fit across machines. Their messages are bytes, which Dask moves.

use std::sync::{Arc, Mutex, PoisonError};

use pyo3::prelude::*;
use rkbs_kernel::{Result, error};
use rkbs_solver::cluster::{Census, Coordinator, Offer, Shard};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::fit::{Rows, Settings};
use crate::job::{Stop, run};
use crate::label::Label;
use crate::model::PyModel;

pub fn encode(message: &impl Serialize) -> Result<Vec<u8>> {
    postcard::to_allocvec(message).map_err(|cause| error!(Io, "cannot write a message: {cause}"))
}

pub fn decode<M: DeserializeOwned>(bytes: &[u8]) -> Result<M> {
    postcard::from_bytes(bytes).map_err(|cause| {
        error!(
            Io,
            "cannot read a message: {cause}",
            hint = "install the same rkbs on every machine"
        )
    })
}

#[pyclass(frozen, name = "Shard", module = "rkbs._core")]
pub struct PyShard(Arc<Shard>);

/// The shard of some rows before the first round.
#[pyfunction]
pub fn new_shard(py: Python<'_>, plan: Vec<u8>, rows: Rows, first_row: u64) -> PyResult<PyShard> {
    let Rows { points, targets, weights, .. } = rows;
    run(py, move |_| Shard::new(decode(&plan)?, points, first_row, &targets.0, &weights.0))
        .map(|shard| PyShard(shard.into()))
}

#[pymethods]
impl PyShard {
    /// For a pickle.
    #[new]
    fn new(py: Python<'_>, state: Vec<u8>) -> PyResult<Self> {
        run(py, move |_| decode::<Shard>(&state)).map(|shard| Self(shard.into()))
    }

    fn __getnewargs__(&self, py: Python<'_>) -> PyResult<(Vec<u8>,)> {
        let shard = self.0.clone();
        run(py, move |_| Ok((encode(&*shard)?,)))
    }

    fn __sizeof__(&self) -> usize {
        self.0.bytes()
    }

    /// The shard after one more round, and its offer.
    fn advance(&self, py: Python<'_>, orders: Vec<u8>) -> PyResult<(Self, Vec<u8>)> {
        let shard = self.0.clone();
        run(py, move |stop| {
            let (next, offer) = shard.advance(&decode(&orders)?, stop)?;
            Ok((Self(next.into()), encode(&offer)?))
        })
    }
}

#[pyclass(frozen, name = "Coordinator", module = "rkbs._core")]
pub struct PyCoordinator(Arc<Mutex<Coordinator<Label>>>);

impl PyCoordinator {
    fn with<R: Send + 'static>(
        &self,
        py: Python<'_>,
        job: impl FnOnce(&mut Coordinator<Label>, Stop) -> Result<R> + Send + 'static,
    ) -> PyResult<R> {
        let shared = self.0.clone();
        run(py, move |stop| job(&mut shared.lock().unwrap_or_else(PoisonError::into_inner), stop))
    }
}

#[pymethods]
impl PyCoordinator {
    /// The `sample` has the names of all labels. Each has a count of rows and their total weight.
    #[new]
    fn new(
        py: Python<'_>,
        settings: Settings,
        sample: Rows,
        spread: f64,
        sizes: (Vec<usize>, Vec<f64>),
        least_intake: usize,
    ) -> PyResult<Self> {
        let (counts, totals) = sizes;
        let coordinator = run(py, move |_| {
            let estimator = settings.plan(&sample)?;
            let Rows { points, labels, .. } = sample;
            let census = Census { sample: points, spread, labels, counts, totals };
            Coordinator::new(&estimator, census, least_intake)
        })?;
        Ok(Self(Arc::new(coordinator.into())))
    }

    fn plan(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        self.with(py, |coordinator, _| encode(coordinator.setup()))
    }

    fn orders(&self, py: Python<'_>) -> PyResult<Option<Vec<u8>>> {
        self.with(py, |coordinator, _| coordinator.orders().as_ref().map(encode).transpose())
    }

    /// Solves for the offered rows, and gives the gap that the offers showed.
    fn hear(&self, py: Python<'_>, offers: Vec<Vec<u8>>) -> PyResult<f64> {
        self.with(py, move |coordinator, stop| {
            let offers =
                offers.iter().map(|offer| decode(offer)).collect::<Result<Vec<Offer>>>()?;
            coordinator.hear(&offers, stop).map(|()| coordinator.gap())
        })
    }

    /// The model, with the warnings that it earns on the `probes`.
    fn model(&self, py: Python<'_>, probes: Rows) -> PyResult<PyModel> {
        let Rows { points, targets, weights, .. } = probes;
        self.with(py, move |coordinator, _| coordinator.model(points, &targets.0, &weights.0))
            .map(PyModel::from)
    }
}
