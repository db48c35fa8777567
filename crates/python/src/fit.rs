//! From Python's description of an estimator and its data to a model.

use pyo3::prelude::*;
use rkbs_kernel::kernels::AnyKernel;
use rkbs_kernel::space::AnySpace;
use rkbs_kernel::{Points, Result, error};
use rkbs_solver::{Model, OneClassSvm};

use crate::job::run;
use crate::label::Label;
use crate::model::PyModel;
use crate::points::{Owned, PyPoints};

/// `rkbs._settings.Settings`.
#[derive(FromPyObject)]
pub struct Settings {
    pub method: String,
    pub spec: String,
    pub c: f64,
    pub nu: f64,
    pub epsilon: f64,
    pub tolerance: f64,
    pub cache_mb: f64,
    pub max_iterations: Option<u64>,
    pub probability: bool,
    pub seed: u64,
    pub balanced: bool,
    /// One for each label, or none.
    pub class_weights: Vec<f64>,
}

impl Settings {
    pub fn kernel(&self) -> Result<AnyKernel> {
        self.spec.parse()
    }

    pub fn space(&self) -> Result<AnySpace> {
        self.spec.parse()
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
}

fn points(points: &Bound<'_, PyAny>) -> PyResult<Points> {
    Ok(points.cast::<PyPoints>()?.get().0.clone())
}

fn labels(names: &Bound<'_, PyAny>) -> PyResult<Vec<Label>> {
    names.extract().map(Label::all)
}

impl Rows {
    pub fn classes(&self) -> Result<Vec<Label>> {
        let label = |&position: &f64| self.labels.get(position as usize).cloned();
        let labels: Option<_> = self.targets.0.iter().map(label).collect();
        labels.ok_or_else(|| error!(Data, "a row has an unknown label"))
    }
}

/// Applies groups of settings to an estimator. Estimators share these methods but no trait.
macro_rules! configured {
    ($settings:ident, $rows:ident, $estimator:expr; $($group:ident)*) => {{
        let estimator = $estimator;
        $(let estimator = $crate::fit::configured!(@$group $settings, $rows, estimator);)*
        estimator
    }};
    (@solver $settings:ident, $rows:ident, $estimator:ident) => {{
        let estimator = $estimator.tolerance($settings.tolerance).cache_mb($settings.cache_mb);
        $settings.max_iterations.into_iter().fold(estimator, |e, steps| e.max_iterations(steps))
    }};
    (@classes $settings:ident, $rows:ident, $estimator:ident) => {{
        let factors = $rows.labels.iter().cloned().zip(&$settings.class_weights);
        let estimator = $estimator.balanced($settings.balanced);
        factors.fold(estimator, |e, (label, &factor)| e.class_weight(label, factor))
    }};
    (@$name:ident $settings:ident, $rows:ident, $estimator:ident) => {
        $estimator.$name($settings.$name)
    };
}

/// Evaluates a body with the estimator that the settings describe, and the targets that it takes.
macro_rules! with_estimator {
    ($settings:ident, $rows:ident, |$estimator:ident, $y:ident| $body:expr) => {{
        use rkbs_solver::{BanachParzen, BanachSvc, NuSvc, NuSvr, Parzen, ParzenDensity, Svc, Svr};
        macro_rules! arm {
            ($new:expr, $targets:expr, $groups:tt) => {{
                let $estimator = $crate::fit::with_estimator!(@new $settings, $rows, $new, $groups);
                let $y = $targets;
                $body
            }};
        }
        let (kernel, space) = (|| $settings.kernel(), || $settings.space());
        let (classes, values) = (|| $rows.classes(), &$rows.targets.0);
        match $settings.method.as_str() {
            "svc" => {
                let svc = Svc::new(kernel()?).c($settings.c);
                let svc = if $settings.c == f64::INFINITY { svc.hard_margin() } else { svc };
                arm!(svc, &classes()?, [solver classes probability seed])
            }
            "nu-svc" => arm!(NuSvc::new(kernel()?), &classes()?, [nu solver probability seed]),
            "svr" => arm!(Svr::new(kernel()?), values, [c epsilon solver]),
            "nu-svr" => arm!(NuSvr::new(kernel()?), values, [c nu solver]),
            "parzen" => arm!(Parzen::new(kernel()?), &classes()?, []),
            "parzen-density" => arm!(ParzenDensity::new(kernel()?), &classes()?, [classes]),
            "banach-parzen" => arm!(BanachParzen::new(space()?), &classes()?, [tolerance seed]),
            "banach-svc" => {
                arm!(BanachSvc::new(space()?), &classes()?, [c solver classes probability seed])
            }
            other => Err(rkbs_kernel::error!(Parameter, "{other} learns from no targets")),
        }
    }};
    (@new $settings:ident, $rows:ident, $new:expr, [$($group:ident)*]) => {
        $crate::fit::configured!($settings, $rows, $new; $($group)*)
    };
}

pub(crate) use {configured, with_estimator};

#[pyfunction]
pub fn fit(py: Python<'_>, settings: Settings, rows: Rows) -> PyResult<PyModel> {
    let model = run(py, move |stop| -> Result<Model<Label>> {
        let (x, weights) = (&rows.points, &rows.weights.0);
        if settings.method == "one-class" {
            let svm = configured!(settings, rows, OneClassSvm::new(settings.kernel()?); nu solver);
            return Ok(svm.observer(stop).fit_weighted(x, weights)?.into());
        }
        with_estimator!(settings, rows, |estimator, y| {
            Ok(estimator.observer(stop).fit_weighted(x, y, weights)?.into())
        })
    })?;
    Ok(model.into())
}
