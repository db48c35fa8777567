//! Explaining a model.

use pyo3::prelude::*;
use rkbs_kernel::error;
use rkbs_solver::Model;
use rkbs_solver::explain::{ColumnValues, Explainer, Importance};

use crate::job::run;
use crate::label::Label;
use crate::model::PyModel;
use crate::points::{Owned, PyPoints};

/// The arguments of `rkbs.explain`, checked for their types.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Plan {
    metric: Option<String>,
    repeats: usize,
    rows: Option<usize>,
    effects: usize,
    seed: u64,
}

#[derive(IntoPyObject)]
enum Values {
    Numbers(Vec<f64>),
    Levels(Vec<String>),
}

#[derive(IntoPyObject)]
struct Column {
    column: usize,
    importance: f64,
    spread: f64,
    effect: Option<(Values, Vec<Vec<f64>>)>,
}

#[derive(IntoPyObject)]
pub struct Outcome {
    columns: Vec<Column>,
    metric: String,
    score: f64,
    rows: usize,
    quantity: &'static str,
}

fn column(found: Importance) -> Column {
    let effect = found.effect.map(|effect| match effect.values {
        ColumnValues::Numbers(numbers) => (Values::Numbers(numbers), effect.means),
        ColumnValues::Levels(levels) => (Values::Levels(levels), effect.means),
    });
    Column { column: found.column, importance: found.importance, spread: found.spread, effect }
}

/// A classifier's `truth` holds the positions of labels.
#[pyfunction]
pub fn explain(
    model: &Bound<'_, PyModel>,
    x: &Bound<'_, PyPoints>,
    truth: Option<Owned<f64>>,
    plan: Plan,
) -> PyResult<Outcome> {
    let py = model.py();
    let (model, x) = (model.get().0.clone(), x.get().0.clone());
    run(py, move |stop| {
        let mut explainer = Explainer::new().repeats(plan.repeats).effects(plan.effects);
        explainer = plan.rows.into_iter().fold(explainer, Explainer::rows);
        if let Some(metric) = plan.metric {
            explainer = explainer.metric(metric.parse()?);
        }
        let explainer = explainer.seed(plan.seed).observer(stop);
        let truth = truth.map(|truth| truth.0);
        let found = match &*model {
            Model::Classifier(model) => {
                let label = |position: f64| {
                    let known = model.classes().iter().find(|it| it.position == position as usize);
                    known.cloned().unwrap_or(Label::unnamed(position as usize))
                };
                let labels = truth.map(|truth| Vec::from_iter(truth.into_iter().map(label)));
                explainer.classifier(model, &x, labels.as_deref())
            }
            Model::Regressor(model) => explainer.regressor(model, &x, truth.as_deref()),
            Model::Detector(model) => explainer.detector(model, &x),
            other => Err(error!(Model, "cannot explain a model of method {}", other.method())),
        }?;
        Ok(Outcome {
            metric: found.metric.to_string(),
            score: found.score,
            rows: found.rows,
            quantity: found.quantity,
            columns: found.columns.into_iter().map(column).collect(),
        })
    })
}
