//! Cross-validation of one estimator.

use rkbs_kernel::{Batch, Input, Result, Samples, ensure};

use super::judge::Judged;
use super::trials::{Rows, Tracker, Trials};
use super::{Estimator, Folds, Metric, Scores};
use crate::training::row_weights;

/// How to split and what to measure.
#[derive(Clone)]
pub struct Plan {
    /// The number of folds.
    pub count: usize,
    /// What shuffles the rows into them.
    pub seed: u64,
    /// Folds to use in their place.
    pub given: Option<Folds>,
    /// `None` for the usual one of the model.
    pub metric: Option<Metric>,
}

impl Default for Plan {
    fn default() -> Self {
        Self { count: 5, seed: 0, given: None, metric: None }
    }
}

/// The builder methods for a struct with a `plan` field.
macro_rules! plan_methods {
    () => {
        /// Sets the number of folds, which are stratified for a classifier. The default is 5.
        pub fn folds(mut self, count: usize) -> Self {
            (self.plan.count, self.plan.given) = (count, None);
            self
        }

        /// Sets the seed that shuffles the rows into folds. The default is 0.
        pub fn seed(mut self, seed: u64) -> Self {
            self.plan.seed = seed;
            self
        }

        /// Uses exactly these folds.
        pub fn with_folds(mut self, folds: $crate::selection::Folds) -> Self {
            self.plan.given = Some(folds);
            self
        }

        /// Sets what to measure. The default is accuracy, or for a regression the MSE.
        pub fn metric(mut self, metric: $crate::selection::Metric) -> Self {
            self.plan.metric = Some(metric);
            self
        }

        pub(crate) fn with_plan(self, plan: &$crate::selection::Plan) -> Self {
            Self { plan: plan.clone(), ..self }
        }
    };
}

pub(super) use plan_methods;

impl Plan {
    pub(super) fn trials<M: Judged<T, Y>, T: Input, Y: Clone>(
        &self,
        x: Batch<T>,
        y: &[Y],
        weights: Option<&[f64]>,
    ) -> Result<Trials<T, Y>> {
        let weights = row_weights(x.len(), y.len(), weights)?;
        let folds = self.given.clone().map_or_else(|| M::folds(y, self.count, self.seed), Ok)?;
        let (split, rows) = (folds.rows(), y.len());
        ensure!(split == rows, Data, "the folds split {split} rows, but there are {rows}");
        let metric = self.metric.unwrap_or(M::DEFAULT_METRIC);
        let (scorer, warning) = M::scorer(metric, y, folds.count())?;
        let warning = warning.filter(|_| self.given.is_none());
        Ok(Trials { rows: Rows { x, y: y.to_vec(), weights }, folds, metric, scorer, warning })
    }
}

/// Measures how well an estimator predicts rows that it did not learn from.
///
/// Each fold gets a fit of its own, scaling included. The estimator's threads, observer and cache
/// size apply to all the folds together.
#[derive(Clone)]
#[must_use]
pub struct CrossValidation<E> {
    estimator: E,
    plan: Plan,
}

impl<E: Estimator> CrossValidation<E> {
    /// Five folds of this estimator.
    pub fn new(estimator: E) -> Self {
        Self { estimator, plan: Plan::default() }
    }

    plan_methods!();

    /// Fits and scores every fold of inputs `x` with labels or targets `y`.
    pub fn run(&self, x: &(impl Samples<E::Input> + ?Sized), y: &[E::Target]) -> Result<Scores> {
        self.run_batch(x.batch(), y, None)
    }

    /// Like [`run`](Self::run), with each row counting as its weight says, in fits and in scores.
    pub fn run_weighted(
        &self,
        x: &(impl Samples<E::Input> + ?Sized),
        y: &[E::Target],
        weights: &[f64],
    ) -> Result<Scores> {
        self.run_batch(x.batch(), y, Some(weights))
    }

    fn run_batch(
        &self,
        x: Batch<E::Input>,
        y: &[E::Target],
        weights: Option<&[f64]>,
    ) -> Result<Scores> {
        self.estimator.validate()?;
        let trials = self.plan.trials::<E::Model, _, _>(x, y, weights)?;
        let control = &self.estimator.options().control;
        let (tracker, only) = (Tracker::new(control, trials.fits(1)?), [self.estimator.clone()]);
        let scores = control.run(|| trials.run(&only, &[vec![0]], &tracker))?.remove(0);
        scores.error().cloned().map_or(Ok(scores), Err)
    }
}
