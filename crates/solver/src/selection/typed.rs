//! Cross-validation and grid search in an estimator's own types.

use std::sync::Arc;

use rkbs_kernel::{Batch, Result, Samples, Warning};

use super::metrics::Metric;
use super::scores::Scores;
use super::search::Search;
use super::tuned::{Candidate, Searched};
use super::validate::Validation;
use crate::estimators::Estimator;
use crate::folds::Folds;
use crate::plan::key;
use crate::{Examples, Plan};

/// Measures how well an estimator predicts rows that it did not learn from.
///
/// Each fold gets a fit of its own, scaling included. The estimator's threads, observer and cache
/// size apply to all the folds together.
#[derive(Clone)]
#[must_use]
pub struct CrossValidation<E: Estimator>(GridSearch<E>);

impl<E: Estimator> CrossValidation<E> {
    /// Five folds of this estimator.
    pub fn new(estimator: E) -> Self {
        Self(GridSearch::new(estimator))
    }

    /// As [`GridSearch::folds`].
    pub fn folds(self, count: usize) -> Self {
        Self(self.0.folds(count))
    }

    /// As [`GridSearch::seed`].
    pub fn seed(self, seed: u64) -> Self {
        Self(self.0.seed(seed))
    }

    /// As [`GridSearch::with_folds`].
    pub fn with_folds(self, folds: Folds) -> Self {
        Self(self.0.with_folds(folds))
    }

    /// As [`GridSearch::metric`].
    pub fn metric(self, metric: Metric) -> Self {
        Self(self.0.metric(metric))
    }

    /// Fits and scores every fold of inputs `x` with labels or targets `y`.
    pub fn run(&self, x: &(impl Samples<E::Input> + ?Sized), y: &[E::Target]) -> Result<Scores> {
        self.run_weighted(x, y, &vec![1.0; y.len()])
    }

    /// Like [`run`](Self::run), with each row counting as its weight says, in fits and in scores.
    pub fn run_weighted(
        &self,
        x: &(impl Samples<E::Input> + ?Sized),
        y: &[E::Target],
        weights: &[f64],
    ) -> Result<Scores> {
        let Search { plan, validation, .. } = &self.0.0;
        let examples = Examples::new(x.batch(), E::targets(y), Some(weights))?;
        // The folds must be scaled as one fit would be, not as a search may choose.
        let plan = Plan { scaling: Some(plan.scaling_for(&examples.x, false)), ..plan.clone() };
        let search = Search::new(plan, validation.clone(), Some(Vec::new()));
        Ok(search.run(&examples, false)?.best().scores().clone())
    }
}

/// Cross-validates every combination of some parameters' values, and refits the best on all rows.
///
/// Without any [`grid`](Self::grid) it searches a default one that is scaled to the data, over the
/// parameters that the estimator does not set. It carries C or the kernel's scale up to three steps
/// further while the best lies at an end. Unless the estimator has a scaling or a width of its own,
/// points are standardised. Its threads, observer and cache size apply to the whole search. A grid has
/// at most 10,000 candidates, and a search at most 1,000,000 fits.
#[derive(Clone)]
#[must_use]
pub struct GridSearch<E: Estimator>(Search<E::Label, E::Input>);

impl<E: Estimator> GridSearch<E> {
    /// A search that starts from this estimator's settings.
    pub fn new(estimator: E) -> Self {
        Self(Search::new(estimator.plan().clone(), Validation::default(), None))
    }

    /// Adds a parameter to search, named as for [`Estimator::with_parameter`].
    pub fn grid(mut self, name: &str, values: impl IntoIterator<Item = f64>) -> Self {
        self.0.grid.get_or_insert_default().push((name.into(), values.into_iter().collect()));
        self
    }

    /// Adds a parameter that `set` applies, such as one of your own kernel. Named ones apply after it.
    pub fn grid_with(
        mut self,
        name: &str,
        values: impl IntoIterator<Item = f64>,
        set: impl Fn(E, f64) -> E + Send + Sync + 'static,
    ) -> Self {
        let axis = self.0.grid.as_ref().map_or(0, Vec::len);
        let set = move |plan, value| set(E::from_plan(plan), value).plan().clone();
        self.0.setters.push((axis, Arc::new(set)));
        self.grid(name, values)
    }

    /// Leaves a parameter out of the default grid, so that it keeps its default.
    pub fn fix(mut self, name: &str) -> Self {
        self.0.fixed.push(key(name));
        self
    }

    /// Sets the number of folds, which are stratified for a classifier. The default is 5.
    pub fn folds(mut self, count: usize) -> Self {
        (self.0.validation.count, self.0.validation.given) = (count, None);
        self
    }

    /// Sets the seed that shuffles the rows into folds. The default is 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.0.validation.seed = seed;
        self
    }

    /// Uses exactly these folds.
    pub fn with_folds(mut self, folds: Folds) -> Self {
        self.0.validation.given = Some(folds);
        self
    }

    /// Sets what to measure. The default is accuracy, or for a regression the MSE.
    pub fn metric(mut self, metric: Metric) -> Self {
        self.0.validation.metric = Some(metric);
        self
    }

    /// Searches on inputs `x` with labels or targets `y`. A candidate whose fit fails is reported
    /// in its [`Scores`]; the search fails only if all do.
    pub fn fit(&self, x: &(impl Samples<E::Input> + ?Sized), y: &[E::Target]) -> Result<Tuned<E>> {
        self.fit_weighted(x, y, &vec![1.0; y.len()])
    }

    /// Like [`fit`](Self::fit), with each row counting as its weight says, in fits and in scores.
    pub fn fit_weighted(
        &self,
        x: &(impl Samples<E::Input> + ?Sized),
        y: &[E::Target],
        weights: &[f64],
    ) -> Result<Tuned<E>> {
        let Tuned { mut searched, estimator, .. } = self.search(x.batch(), y, weights, true)?;
        let model = searched.model.take().and_then(E::typed).expect("the search refits");
        Ok(Tuned { searched, estimator, model })
    }

    /// Like [`fit`](Self::fit), but only scores the candidates, and fits no final model.
    pub fn run(
        &self,
        x: &(impl Samples<E::Input> + ?Sized),
        y: &[E::Target],
    ) -> Result<Tuned<E, ()>> {
        self.run_weighted(x, y, &vec![1.0; y.len()])
    }

    /// Like [`run`](Self::run), with weights as for [`fit_weighted`](Self::fit_weighted).
    pub fn run_weighted(
        &self,
        x: &(impl Samples<E::Input> + ?Sized),
        y: &[E::Target],
        weights: &[f64],
    ) -> Result<Tuned<E, ()>> {
        self.search(x.batch(), y, weights, false)
    }

    fn search(
        &self,
        x: Batch<E::Input>,
        y: &[E::Target],
        weights: &[f64],
        refit: bool,
    ) -> Result<Tuned<E, ()>> {
        let searched = self.0.run(&Examples::new(x, E::targets(y), Some(weights))?, refit)?;
        Ok(Tuned { estimator: E::from_plan(searched.plan.clone()), searched, model: () })
    }
}

/// What a [`GridSearch`] found. `M` is the refitted model, or `()` if there is none.
pub struct Tuned<E: Estimator, M = <E as Estimator>::Model> {
    searched: Searched<E::Label, E::Input>,
    estimator: E,
    model: M,
}

impl<E: Estimator, M> Tuned<E, M> {
    /// The parameters that were searched, each with its values.
    pub fn grid(&self) -> &[(String, Vec<f64>)] {
        &self.searched.grid
    }

    /// Failed and unfinished candidates, doubts about the best, and where a wider grid may do better.
    pub fn warnings(&self) -> Vec<Warning> {
        self.searched.warnings(&[])
    }

    /// The folds that were used.
    pub fn folds(&self) -> &Folds {
        &self.searched.folds
    }

    /// Every combination, with the last parameter of the grid changing fastest.
    pub fn candidates(&self) -> &[Candidate] {
        &self.searched.candidates
    }

    /// The position of the candidate with the best mean score. A tie goes to the first.
    pub fn best_index(&self) -> usize {
        self.searched.best
    }

    /// The candidate with the best mean score.
    pub fn best(&self) -> &Candidate {
        self.searched.best()
    }

    /// The estimator with the best parameters.
    pub fn estimator(&self) -> &E {
        &self.estimator
    }

    /// The best candidate fitted on all rows.
    pub fn model(&self) -> &M {
        &self.model
    }

    /// Like [`model`](Self::model), by value.
    pub fn into_model(self) -> M {
        self.model
    }
}
