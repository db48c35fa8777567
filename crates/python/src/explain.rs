//! Explaining a model.

use pyo3::prelude::*;
use rkbs_solver::explain::Explainer;
use rkbs_solver::{Model, Targets};
use serde_json::json;

use crate::job::run;
use crate::label::Label;
use crate::model::{PyModel, warn};
use crate::points::{Owned, PyPoints};

/// The arguments of `rkbs.explain`, checked for their types.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct ExplainArguments {
    metric: Option<String>,
    repeats: usize,
    rows: Option<usize>,
    effects: Option<usize>,
    seed: u64,
}

/// Gives the explanation as JSON. A classifier's `truth` holds the positions of labels.
#[pyfunction]
pub fn explain(
    model: &Bound<'_, PyModel>,
    x: &Bound<'_, PyPoints>,
    truth: Option<Owned<f64>>,
    given: ExplainArguments,
) -> PyResult<String> {
    let (py, model, x) = (model.py(), model.get().0.clone(), x.get().0.clone());
    let found = run(py, move |stop| {
        let explainer = Explainer::new().repeats(given.repeats);
        let explainer = given.effects.into_iter().fold(explainer, Explainer::effects);
        let explainer = given.rows.into_iter().fold(explainer, Explainer::rows);
        let metric = given.metric.map(|name| name.parse()).transpose()?;
        let explainer = metric.into_iter().fold(explainer, Explainer::metric);
        let truth = match (&*model, truth) {
            (Model::Classifier(model), Some(truth)) => {
                let label = |position: f64| {
                    let known = model.classes().iter().find(|it| it.position == position as usize);
                    known.cloned().unwrap_or(Label::unnamed(position as usize))
                };
                Targets::Classes(truth.0.into_iter().map(label).collect())
            }
            (Model::Regressor(_), Some(truth)) => Targets::Values(truth.0),
            _ => Targets::None,
        };
        explainer.seed(given.seed).observer(stop).model(&model, &x, truth)
    })?;
    warn(py, &found.warnings)?;
    Ok(json!(found).to_string())
}
