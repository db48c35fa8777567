//! The grid search.

use pyo3::prelude::*;
use rkbs_kernel::Result;
use rkbs_kernel::kernels::AnyKernel;
use rkbs_kernel::space::AnySpace;
use rkbs_solver::selection::{Candidate, FoldScore, Folds, Scores, Search, Validation};

use crate::fit::{Rows, Settings};
use crate::job::{raise, run};
use crate::model::messages;
use crate::points::Owned;
use crate::spelling::spelled;

type Grid = Vec<(String, Vec<f64>)>;

/// For each fold the score and the seconds to fit and to predict, which are NaN if it failed; then
/// the cause of any failure, and the warnings.
#[derive(IntoPyObject)]
pub struct Outcome(Vec<[f64; 3]>, Option<String>, Vec<(bool, String)>);

fn outcome(scores: &Scores) -> Outcome {
    let figures = |fold: &FoldScore| [fold.score, fold.fit_seconds, fold.predict_seconds];
    let folds = scores.folds().iter().map(|fold| fold.as_ref().map_or([f64::NAN; 3], figures));
    Outcome(folds.collect(), scores.error().map(spelled), messages(scores.warnings()))
}

/// Gives the grid that was searched and each candidate's outcome, the last parameter changing
/// fastest. No grid stands for the default one, and an empty one has a single candidate.
#[pyfunction]
pub fn search(
    py: Python<'_>,
    settings: Settings,
    rows: Rows,
    grid: Option<Grid>,
    splits: Vec<(Owned<usize>, Owned<usize>)>,
    metric: String,
) -> PyResult<(Grid, Vec<Outcome>)> {
    run(py, move |stop| -> Result<_> {
        let splits = splits.into_iter().map(|(training, held_out)| (training.0, held_out.0));
        let given = Some(Folds::from_splits(rows.points.len(), splits)?);
        let validation =
            Validation { given, metric: Some(metric.parse()?), ..Validation::default() };
        let mut plan = settings.estimator(&rows.labels)?.observed_by(stop);
        let examples = rows.examples(plan.method)?;
        if grid.is_none() {
            // An estimator here always has these parameters, so they do not count as given.
            (plan.c, plan.nu, plan.epsilon) = (None, None, None);
        }
        let searched = Search::new(plan, validation, grid).run(&examples, false)?;
        let outcomes = searched.candidates.iter().map(Candidate::scores).map(outcome).collect();
        Ok((searched.grid, outcomes))
    })
}

#[pyfunction]
pub fn kernel_with(spec: &str, name: &str, value: f64) -> PyResult<String> {
    let kernel = spec.parse().and_then(|kernel: AnyKernel| kernel.with_parameter(name, value));
    Ok(kernel.map_err(raise)?.to_string())
}

#[pyfunction]
pub fn space_with(spec: &str, name: &str, value: f64) -> PyResult<String> {
    let space = spec.parse().and_then(|space: AnySpace| space.with_parameter(name, value));
    Ok(space.map_err(raise)?.to_string())
}
