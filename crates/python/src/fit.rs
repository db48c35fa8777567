//! From Python's description of an estimator and its data to a model.

use pyo3::prelude::*;
use rkbs_kernel::kernels::AnyKernel;
use rkbs_kernel::space::AnySpace;
use rkbs_kernel::{Points, Result, error};
use rkbs_solver::{Basis, Examples, Method, Plan, TargetKind, Targets, Ties, WarmStart};

use crate::job::run;
use crate::label::Label;
use crate::model::{PyModel, warn};
use crate::points::{Owned, PyPoints};
use crate::space::PySpace;

/// `rkbs._settings.Settings`.
#[derive(FromPyObject)]
pub struct Settings {
    pub method: String,
    pub spec: String,
    pub is_space: bool,
    pub loss: Option<String>,
    pub c: Option<f64>,
    pub nu: Option<f64>,
    pub epsilon: Option<f64>,
    pub tolerance: Option<f64>,
    pub cache_mb: Option<f64>,
    pub max_iterations: Option<u64>,
    pub probability: bool,
    pub seed: u64,
    pub balanced: bool,
    /// One for each label, or none.
    pub class_weights: Vec<f64>,
    /// A position among the labels.
    pub positive: Option<usize>,
    pub threshold: Option<String>,
    pub one_vs_rest: bool,
    pub offset_feature: Option<f64>,
    pub cell_rows: Option<usize>,
    pub scaling: Option<String>,
}

pub fn basis(spec: &str, is_space: bool) -> Result<Basis> {
    Ok(if is_space { spec.parse::<AnySpace>()?.into() } else { spec.parse::<AnyKernel>()?.into() })
}

impl Settings {
    /// The plan for these rows.
    pub fn plan(&self, rows: &Rows) -> Result<Plan<Label>> {
        let basis = match &rows.own_space {
            Some(own) => own.basis.clone(),
            None => basis(&self.spec, self.is_space)?,
        };
        let ties = rows.groups.iter().fold(Ties::default(), Ties::grouped);
        Ok(Plan {
            ties: rows.times.iter().cloned().fold(ties, Ties::timed),
            loss: self.loss.as_deref().map(str::parse).transpose()?,
            c: self.c,
            hard_margin: self.c == Some(f64::INFINITY),
            nu: self.nu,
            epsilon: self.epsilon,
            balanced: self.balanced,
            class_weights: rows.labels.iter().cloned().zip(self.class_weights.clone()).collect(),
            positive: self.positive.and_then(|at| rows.labels.get(at).cloned()),
            threshold: self.threshold.as_deref().map(str::parse).transpose()?,
            one_vs_rest: self.one_vs_rest,
            offset_feature: self.offset_feature,
            cell_rows: self.cell_rows,
            probability: self.probability,
            tolerance: self.tolerance,
            max_iterations: self.max_iterations,
            cache_mb: self.cache_mb,
            seed: self.seed,
            scaling: self.scaling.as_deref().map(str::parse).transpose()?,
            ..Plan::new(self.method.parse()?, basis)
        })
    }
}

/// `rkbs._settings.Rows`.
#[derive(FromPyObject)]
pub struct Rows {
    #[pyo3(from_py_with = points)]
    pub points: Points,
    /// The numbers to regress on, or the position of each row's label.
    pub targets: Owned<f64>,
    #[pyo3(attribute("label_names"), from_py_with = labels)]
    pub labels: Vec<Label>,
    pub weights: Owned<f64>,
    pub own_space: Option<PySpace>,
    pub groups: Option<Vec<u32>>,
    pub times: Option<Vec<f64>>,
}

fn points(points: &Bound<'_, PyAny>) -> PyResult<Points> {
    Ok(points.cast::<PyPoints>()?.get().0.clone())
}

fn labels(names: &Bound<'_, PyAny>) -> PyResult<Vec<Label>> {
    names.extract().map(Label::all)
}

impl Rows {
    /// The rows, with the targets that this method takes.
    pub fn examples(self, method: Method) -> Result<Examples<Label>> {
        let targets = match method.target_kind() {
            TargetKind::Classes => {
                let label = |&position: &f64| self.labels.get(position as usize).cloned();
                let labels: Option<_> = self.targets.0.iter().map(label).collect();
                Targets::Classes(labels.ok_or_else(|| error!(Data, "a row has an unknown label"))?)
            }
            TargetKind::Values => Targets::Values(self.targets.0),
            TargetKind::None => Targets::None,
        };
        Examples::new(self.points.into(), targets, Some(&self.weights.0))
    }
}

/// `earlier` is a model to start from, with the names of its labels.
#[pyfunction]
pub fn fit(
    py: Python<'_>,
    settings: Settings,
    rows: Rows,
    earlier: Option<(PyRef<'_, PyModel>, Vec<String>)>,
) -> PyResult<PyModel> {
    let warm_start = earlier.map(|(model, names)| {
        let mut start = WarmStart::from(&*model.0);
        start.classes = names.iter().map(|name| Label::among(&rows.labels, name)).collect();
        start
    });
    let (model, notes) = run(py, move |stop| {
        let plan = Plan { warm_start, ..settings.plan(&rows)?.observed_by(stop) };
        let matrix_rows =
            rows.own_space.as_ref().filter(|it| it.takes_serials).map(|_| rows.points.len());
        let examples = rows.examples(plan.method)?;
        let model = plan.fit(&examples)?;
        let notes = plan.notes(&examples, model.schema());
        Ok(match matrix_rows {
            Some(rows) => (model.into_precomputed(rows), notes),
            None => (model, notes),
        })
    })?;
    warn(py, &notes)?;
    Ok(model.into())
}

/// PyO3 keeps the name of each field in a lazy value, which a fork must not find half filled. The
/// package calls this on import.
#[pyfunction]
pub fn read_fields(_settings: Settings, _rows: Rows) {}
