//! The library's pictures, as files.

use std::path::PathBuf;

use pyo3::prelude::*;
use rkbs::data::Label;
use rkbs::results::Scored;
use rkbs::{Model, plot};
use rkbs_kernel::error;

use crate::job::run;
use crate::model::PyModel;
use crate::points::PyPoints;

/// Draws an explanation, which comes as JSON.
#[pyfunction]
pub fn plot_explanation(py: Python<'_>, found: String, path: PathBuf) -> PyResult<()> {
    run(py, move |_| {
        let found = serde_json::from_str(&found)
            .map_err(|cause| error!(Data, "this is no explanation: {cause}"))?;
        plot::explanation(&found)?.save(path)
    })
}

/// Draws the curves of a classifier. Its `classes` and the rows' `labels` come as text.
#[pyfunction]
pub fn plot_curves(
    model: &Bound<'_, PyModel>,
    x: &PyPoints,
    classes: Vec<String>,
    labels: Vec<String>,
    path: PathBuf,
) -> PyResult<()> {
    let (py, model, x) = (model.py(), model.get().0.clone(), x.0.clone());
    run(py, move |stop| {
        let Model::Classifier(classifier) = &*model else {
            return Err(error!(Model, "only a classifier has curves"));
        };
        let [classes, truth] =
            [classes, labels].map(|all| Vec::from_iter(all.iter().map(|it| Label::new(it))));
        let positive =
            model.decision().and_then(|decision| classes.get(decision.positive).cloned());
        let scores = stop.map_batches(&x, |x| classifier.scores(x))?;
        let probabilities = match classifier.has_probabilities() {
            true => stop.map_batches(&x, |x| classifier.probabilities(x))?,
            false => Vec::new(),
        };
        plot::curves_of(&Scored { classes, positive, truth, scores, probabilities })?.save(path)
    })
}
