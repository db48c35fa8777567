//! The two sides of a table model across machines. Their messages are bytes, which Dask moves.

use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use rkbs_kernel::{Result, error};
use rkbs_solver::cluster::{self, Brief, Load, Piece, Rehearsed};
use rkbs_solver::{CellFit, Method, Plan, Solve, Verdict};

use crate::cluster::{decode, encode};
use crate::fit::{Rows, Settings};
use crate::job::run;
use crate::label::Label;
use crate::model::{PyModel, warn};

/// The fit of a cell, and the rows that it counts as left out.
type Fitted = ((Piece, Vec<Solve>), usize);

fn joined(parts: &[PyBackedBytes]) -> Result<Load> {
    let mut load = Load::default();
    parts.iter().try_for_each(|part| decode(part).map(|more| load.extend(&more)))?;
    Ok(load)
}

#[pyclass(frozen, name = "Brief", module = "rkbs._core")]
pub struct PyBrief(pub Arc<Brief>);

#[pymethods]
impl PyBrief {
    /// For a pickle.
    #[new]
    fn new(py: Python<'_>, json: String) -> PyResult<Self> {
        let unread = |cause| {
            error!(
                Io,
                "cannot read a message: {cause}",
                hint = "install the same rkbs on every machine"
            )
        };
        run(py, move |_| serde_json::from_str::<Brief>(&json).map_err(unread))
            .map(|it| Self(it.into()))
    }

    fn __getnewargs__(&self) -> (String,) {
        (serde_json::to_string(&*self.0).expect("a brief can be written"),)
    }

    fn cells(&self) -> usize {
        self.0.layout.cells()
    }

    fn rehearsed(&self) -> Vec<usize> {
        self.0.layout.rehearsed()
    }

    /// One block's part of the load of each cell.
    fn deal(&self, py: Python<'_>, rows: Rows) -> PyResult<Vec<Vec<u8>>> {
        let (brief, Rows { points, targets, weights, .. }) = (self.0.clone(), rows);
        run(py, move |stop| {
            brief.deal(points, targets.0, &weights.0, stop)?.iter().map(encode).collect()
        })
    }

    fn rehearse(&self, py: Python<'_>, parts: Vec<PyBackedBytes>) -> PyResult<Vec<u8>> {
        let brief = self.0.clone();
        run(py, move |stop| encode(&brief.rehearse(&joined(&parts)?, stop)?))
    }

    fn fit(&self, py: Python<'_>, parts: Vec<PyBackedBytes>, factor: f64) -> PyResult<Vec<u8>> {
        let brief = self.0.clone();
        run(py, move |stop| {
            let load = joined(&parts)?;
            encode(&(brief.fit(&load, factor, stop)?, load.lone_targets))
        })
    }
}

#[pyclass(frozen, name = "CellFit", module = "rkbs._core")]
pub struct PyCellFit {
    fit: Arc<CellFit<Label>>,
    brief: Arc<Brief>,
}

impl PyCellFit {
    fn with<R: Send + 'static>(
        &self,
        py: Python<'_>,
        rehearsed: Vec<PyBackedBytes>,
        job: impl FnOnce(&CellFit<Label>, Verdict) -> Result<R> + Send + 'static,
    ) -> PyResult<R> {
        let fit = self.fit.clone();
        run(py, move |_| {
            let rehearsed =
                rehearsed.iter().map(|it| decode(it)).collect::<Result<Vec<Rehearsed>>>()?;
            job(&fit, fit.judge(&rehearsed)?)
        })
    }
}

#[pymethods]
impl PyCellFit {
    /// Learns from a sample of so many rows, whose weights add up to those of all.
    #[new]
    fn new(py: Python<'_>, settings: Settings, sample: Rows, rows: usize) -> PyResult<Self> {
        let (fit, brief, notes) = run(py, move |stop| {
            let (plan, labels) = (settings.plan(&sample)?.observed_by(stop), sample.labels.clone());
            let sample = sample.examples(plan.method)?;
            let (fit, brief) = Brief::lead(&plan, &sample, &labels, rows)?;
            let notes = plan.notes(&sample, &brief.schema);
            Ok((fit, brief, notes))
        })?;
        warn(py, &notes)?;
        Ok(Self { fit: fit.into(), brief: brief.into() })
    }

    fn brief(&self) -> PyBrief {
        PyBrief(self.brief.clone())
    }

    /// What the rehearsals say that C should be multiplied by.
    fn factor(&self, py: Python<'_>, rehearsed: Vec<PyBackedBytes>) -> PyResult<f64> {
        self.with(py, rehearsed, |_, verdict| Ok(verdict.factor()))
    }

    fn model(
        &self,
        py: Python<'_>,
        rehearsed: Vec<PyBackedBytes>,
        cells: Vec<PyBackedBytes>,
    ) -> PyResult<PyModel> {
        let model = self.with(py, rehearsed, move |fit, verdict| {
            let cells = cells.into_iter().map(|it| decode(&it)).collect::<Result<Vec<Fitted>>>()?;
            let (cells, lone_targets): (Vec<_>, Vec<_>) = cells.into_iter().unzip();
            fit.model(verdict, cells, lone_targets.iter().sum())
        });
        model.map(PyModel::from)
    }
}

/// How many rows of each class to learn from, or `None` if so few rows are fitted at once.
#[pyfunction]
pub fn sample_sizes(sizes: Vec<usize>, cell_rows: Option<usize>) -> Option<Vec<usize>> {
    let (rows, space) = (sizes.iter().sum(), rkbs_kernel::space::AnySpace::table());
    let plan = Plan::<Label> { cell_rows, ..Plan::new(Method::Svc, space.into()) };
    // No machine is to hold all the rows.
    plan.table_cell_rows(rows)
        .map(|_| cluster::sample_sizes(&sizes, cluster::SAMPLE_ROWS.min(rows / 2)))
}

/// For each of so many rows of a block, whether a sample must leave it out.
#[pyfunction]
pub fn reserved(rows: usize) -> Vec<bool> {
    (0..rows).map(cluster::is_reserved).collect()
}
