//! The grid search.

use pyo3::prelude::*;
use rkbs_kernel::Result;
use rkbs_solver::selection::{
    Candidate, FoldScore, Folds, Scores, Search, Validation, usual_for_classes,
};
use rkbs_solver::{Method, Plan};

use crate::fit::{Rows, Settings, basis};
use crate::job::{raise, run};
use crate::label::Label;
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

/// The grid that was searched, the scaling of the folds if a fit of the winner would not choose it,
/// each candidate's outcome with the last parameter changing fastest, and the notes on the search.
#[derive(IntoPyObject)]
pub struct Found(Grid, Option<String>, Vec<Outcome>, Vec<(bool, String)>);

/// No grid stands for the default one, and an empty one has a single candidate.
#[pyfunction]
pub fn search(
    py: Python<'_>,
    settings: Settings,
    rows: Rows,
    grid: Option<Grid>,
    splits: Vec<(Owned<usize>, Owned<usize>)>,
    metric: String,
) -> PyResult<Found> {
    run(py, move |stop| -> Result<_> {
        let splits = splits.into_iter().map(|(training, held_out)| (training.0, held_out.0));
        let given = Some(Folds::from_splits(rows.points.len(), splits)?);
        let validation = Validation {
            given,
            metric: Some(metric.parse()?),
            seeks_last: true,
            ..Validation::default()
        };
        let mut plan = settings.plan(&rows)?.observed_by(stop);
        let examples = rows.examples(plan.method)?;
        let scaling = plan.scaling;
        let of_one_fit = |plan: Plan<Label>| Plan { scaling, ..plan }.resolve(&examples).scaling;
        match &grid {
            // As in `GridSearchCV`, a candidate is the estimator that has its parameters.
            Some(axes) => {
                let mut values = axes.iter().filter_map(|(name, all)| Some((name, *all.first()?)));
                let with =
                    |plan: Plan<_>, (name, value): (&String, _)| plan.with_parameter(name, value);
                plan.scaling = of_one_fit(values.try_fold(plan.clone(), with)?);
            }
            None if plan.basis.is_table_space() => {}
            // Most estimators here always have these parameters, so they do not count as given.
            None => (plan.c, plan.nu, plan.epsilon) = (None, None, None),
        }
        let searched = Search::new(plan, validation, grid).run(&examples, false)?;
        let outcomes = searched.candidates.iter().map(Candidate::scores).map(outcome).collect();
        // Failed and unfinished candidates are told from the outcomes, as scikit-learn tells them.
        let mut notes = searched.warnings(&[]);
        notes.retain(|note| note.kind().is_note());
        let chosen = searched.plan.scaling.filter(|&used| Some(used) != of_one_fit(searched.plan));
        Ok(Found(searched.grid, chosen.map(|it| it.to_string()), outcomes, messages(&notes)))
    })
}

/// The rows that each fold holds out, if groups or copies tie some together.
#[pyfunction]
pub fn tied_folds(
    py: Python<'_>,
    settings: Settings,
    rows: Rows,
    count: usize,
) -> PyResult<Option<Vec<Vec<usize>>>> {
    run(py, move |_| {
        let (plan, validation) =
            (settings.plan(&rows)?, Validation { count, ..Validation::default() });
        let folds = validation.tied_folds(&rows.examples(plan.method)?, &plan.ties)?;
        Ok(folds
            .map(|folds| (0..folds.count()).map(|fold| folds.held_out(fold).to_vec()).collect()))
    })
}

/// The metric that the library would judge these classes by.
#[pyfunction]
pub fn usual_metric(
    classes: Owned<usize>,
    weights: Owned<f64>,
    held_out: Vec<Owned<usize>>,
    is_for_ranking: bool,
) -> String {
    let held_out = held_out.iter().map(|rows| &rows.0[..]);
    usual_for_classes(&classes.0, &weights.0, held_out, is_for_ranking).to_string()
}

/// The SPEC with one key set as a search sets it.
#[pyfunction]
pub fn spec_with(spec: &str, is_space: bool, name: &str, value: f64) -> PyResult<String> {
    // A Parzen rule has no parameter that a key could be taken for.
    let plan = Plan::<Label>::new(Method::Parzen, basis(spec, is_space).map_err(raise)?);
    Ok(plan.with_parameter(name, value).map_err(raise)?.basis.to_string())
}
