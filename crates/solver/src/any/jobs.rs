//! Checking, fitting, cross-validating and searching an [`AnyEstimator`].

use rkbs_kernel::{Result, Samples, ensure};

use super::dispatch::{Job, Pick, Typed};
use super::examples::Examples;
use super::settings::AnyEstimator;
use crate::selection::{
    Candidate, CrossValidation, Estimator, Folds, GridSearch, Plan, Rows, Scores, Tuned,
};
use crate::training::run_jobs;
use crate::{Class, Model, OneClassSvm};

/// What a search found.
pub struct Searched<L> {
    /// The parameters that were searched, each with its values.
    pub grid: Vec<(String, Vec<f64>)>,
    /// Every combination, with the last parameter of the grid changing fastest.
    pub candidates: Vec<Candidate>,
    /// The position of the best candidate.
    pub best: usize,
    /// The best candidate fitted on all rows, if that was asked for.
    pub model: Option<Model<L>>,
}

impl<L: Class> AnyEstimator<L> {
    /// Refuses a setting that the method would ignore, and a value out of range. It needs no data.
    pub fn check(&self) -> Result<()> {
        self.refuse_unused_settings()?;
        ensure!(
            self.c != Some(f64::INFINITY) || !self.takes("hard_margin"),
            Parameter,
            "`c` must be finite, but is inf; `hard_margin` allows no error"
        );
        self.validate()
    }

    /// Refuses a value out of range among the settings that the method takes.
    pub(crate) fn validate(&self) -> Result<()> {
        self.options().validate()?;
        self.dispatch(Validate)
    }

    /// Learns a model.
    pub fn fit(&self, examples: &Examples<L>) -> Result<Model<L>> {
        let adapted = self.adapted_to(examples)?;
        Ok(adapted.finish(adapted.estimator.dispatch(Fit(&adapted.examples))?))
    }

    /// Fits and scores every fold.
    pub fn cross_validate(&self, examples: &Examples<L>, plan: &Plan) -> Result<Scores> {
        let adapted = self.adapted_to(examples)?;
        adapted.estimator.dispatch(CrossValidate { examples: &adapted.examples, plan })
    }

    /// Searches `grid`, or if that is empty the default one less the
    /// [`fixed_parameters`](Self::fixed_parameters).
    pub fn search(
        &self,
        examples: &Examples<L>,
        plan: &Plan,
        grid: &[(String, Vec<f64>)],
        refit: bool,
    ) -> Result<Searched<L>> {
        let fixed = self.fixed_parameters().collect();
        let adapted = self.adapted_to(examples)?;
        let search = Search { examples: &adapted.examples, plan, grid, fixed, refit };
        let searched = adapted.estimator.dispatch(search)?;
        Ok(Searched { model: searched.model.map(|model| adapted.finish(model)), ..searched })
    }

    /// Runs `job(estimator, fold)` for each fold, for a caller who scores them in a way of its own.
    /// Folds run side by side if their caches fit the budget together.
    pub fn map_folds<R: Send + Sync>(
        &self,
        examples: &Examples<L>,
        folds: &Folds,
        job: impl Fn(&Self, usize) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let options = self.options();
        let needs = self.dispatch(CacheNeed(examples))?;
        let sizes = vec![examples.points.len(); folds.count()];
        run_jobs(&sizes, needs, options.cache_bytes(), &options.control, |fold, bytes, _| {
            let estimator =
                Self { cache_mb: Some(bytes as f64 / 1e6), observer: None, ..self.clone() };
            job(&estimator, fold).map_err(|error| error.context(format_args!("fold {}", fold + 1)))
        })
    }
}

struct Validate;

impl<L> Job<L> for Validate {
    type Output = ();

    fn run<E: Typed<L>>(self, estimator: E, _: Pick<L, E::Target>) -> Result<()> {
        estimator.validate()
    }
}

struct CacheNeed<'a, L>(&'a Examples<L>);

impl<L> Job<L> for CacheNeed<'_, L> {
    type Output = usize;

    fn run<E: Typed<L>>(self, estimator: E, _: Pick<L, E::Target>) -> Result<usize> {
        Ok(estimator.cache_need(&self.0.points.batch()))
    }
}

struct Fit<'a, L>(&'a Examples<L>);

impl<L> Job<L> for Fit<'_, L> {
    type Output = Model<L>;

    fn run<E: Typed<L>>(self, estimator: E, pick: Pick<L, E::Target>) -> Result<Model<L>> {
        let Examples { points, targets, weights } = self.0;
        let rows = Rows { x: points.batch(), y: pick(targets)?.to_vec(), weights: weights.clone() };
        Ok(estimator.fit_rows(&rows)?.into())
    }

    fn run_one_class(self, svm: OneClassSvm) -> Result<Model<L>> {
        Ok(svm.fit_weighted(&self.0.points, &self.0.weights)?.into())
    }
}

struct CrossValidate<'a, L> {
    examples: &'a Examples<L>,
    plan: &'a Plan,
}

impl<L> Job<L> for CrossValidate<'_, L> {
    type Output = Scores;

    fn run<E: Typed<L>>(self, estimator: E, pick: Pick<L, E::Target>) -> Result<Scores> {
        let Examples { points, targets, weights } = self.examples;
        let validation = CrossValidation::new(estimator).with_plan(self.plan);
        validation.run_weighted(points, pick(targets)?, weights)
    }
}

struct Search<'a, L> {
    examples: &'a Examples<L>,
    plan: &'a Plan,
    grid: &'a [(String, Vec<f64>)],
    fixed: Vec<&'static str>,
    refit: bool,
}

impl<L> Job<L> for Search<'_, L> {
    type Output = Searched<L>;

    fn run<E: Typed<L>>(self, estimator: E, pick: Pick<L, E::Target>) -> Result<Searched<L>> {
        let Examples { points, targets, weights } = self.examples;
        let mut search = GridSearch::new(estimator).with_plan(self.plan);
        for (name, values) in self.grid {
            search = search.grid(name, values.iter().copied());
        }
        let search = self.fixed.into_iter().fold(search, GridSearch::fix);
        Ok(match self.refit {
            true => searched(search.fit_weighted(points, pick(targets)?, weights)?, |model| {
                Some(model.into())
            }),
            false => searched(search.run_weighted(points, pick(targets)?, weights)?, |()| None),
        })
    }
}

fn searched<L, E: Estimator, M>(
    tuned: Tuned<E, M>,
    keep: impl FnOnce(M) -> Option<Model<L>>,
) -> Searched<L> {
    Searched {
        grid: tuned.grid().to_vec(),
        candidates: tuned.candidates().to_vec(),
        best: tuned.best_index(),
        model: keep(tuned.into_model()),
    }
}
