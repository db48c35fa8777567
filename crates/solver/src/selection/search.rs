//! Grid search.

use std::sync::Arc;

use rkbs_kernel::{Batch, Error, Result, Samples, error};

use super::grid::{Grid, key};
use super::trials::{Rows, Tracker, Trials};
use super::validate::{Plan, plan_methods};
use super::{Candidate, Estimator, Scores, Tuned};
use crate::training::Training;

/// How often a default grid may grow at its ends.
const MOST_EXTENSIONS: usize = 3;
/// Ten times the C takes SMO nearly ten times the steps. So C grows no further once a fit has taken
/// this many, and this many more for each row.
const COSTLY_STEPS: u64 = 100_000;
const COSTLY_STEPS_PER_ROW: u64 = 20;

type Setter<E> = Arc<dyn Fn(E, f64) -> E + Send + Sync>;

/// Cross-validates every combination of some parameters' values, and refits the best on all rows.
///
/// Without any [`grid`](Self::grid) it searches a default one that is scaled to the data, and
/// carries C or the kernel's scale up to three steps further while the best lies at an end. The
/// estimator's threads, observer and cache size apply to the whole search. A grid has at most 10,000
/// candidates, and a search at most 1,000,000 fits.
#[derive(Clone)]
#[must_use]
pub struct GridSearch<E> {
    estimator: E,
    plan: Plan,
    grid: Grid,
    /// By axis of the grid, for those that are not set by name.
    setters: Vec<(usize, Setter<E>)>,
    fixed: Vec<String>,
}

impl<E: Estimator> GridSearch<E> {
    /// A search that starts from this estimator's settings.
    pub fn new(estimator: E) -> Self {
        let (plan, grid, setters, fixed) = Default::default();
        Self { estimator, plan, grid, setters, fixed }
    }

    /// Adds a parameter to search, named as for [`Estimator::with_parameter`].
    pub fn grid(mut self, name: &str, values: impl IntoIterator<Item = f64>) -> Self {
        self.grid = self.grid.with(name, values);
        self
    }

    /// Adds a parameter that `set` applies, such as one of your own kernel. Named ones apply after it.
    pub fn grid_with(
        mut self,
        name: &str,
        values: impl IntoIterator<Item = f64>,
        set: impl Fn(E, f64) -> E + Send + Sync + 'static,
    ) -> Self {
        self.setters.push((self.grid.axes.len(), Arc::new(set)));
        self.grid(name, values)
    }

    /// Leaves a parameter out of the default grid, so that the estimator's own value holds.
    pub fn fix(mut self, name: &str) -> Self {
        self.fixed.push(key(name));
        self
    }

    plan_methods!();

    /// Searches on inputs `x` with labels or targets `y`. A candidate whose fit fails is reported
    /// in its [`Scores`]; the search fails only if all do.
    pub fn fit(&self, x: &(impl Samples<E::Input> + ?Sized), y: &[E::Target]) -> Result<Tuned<E>> {
        self.search(x.batch(), y, None, E::fit_rows)
    }

    /// Like [`fit`](Self::fit), with each row counting as its weight says, in fits and in scores.
    pub fn fit_weighted(
        &self,
        x: &(impl Samples<E::Input> + ?Sized),
        y: &[E::Target],
        weights: &[f64],
    ) -> Result<Tuned<E>> {
        self.search(x.batch(), y, Some(weights), E::fit_rows)
    }

    /// Like [`fit`](Self::fit), but only scores the candidates, and fits no final model.
    pub fn run(
        &self,
        x: &(impl Samples<E::Input> + ?Sized),
        y: &[E::Target],
    ) -> Result<Tuned<E, ()>> {
        self.search(x.batch(), y, None, |_, _| Ok(()))
    }

    /// Like [`run`](Self::run), with weights as for [`fit_weighted`](Self::fit_weighted).
    pub fn run_weighted(
        &self,
        x: &(impl Samples<E::Input> + ?Sized),
        y: &[E::Target],
        weights: &[f64],
    ) -> Result<Tuned<E, ()>> {
        self.search(x.batch(), y, Some(weights), |_, _| Ok(()))
    }

    fn search<M: Send>(
        &self,
        x: Batch<E::Input>,
        y: &[E::Target],
        weights: Option<&[f64]>,
        refit: impl FnOnce(&E, &Rows<E::Input, E::Target>) -> Result<M> + Send,
    ) -> Result<Tuned<E, M>> {
        self.estimator.validate()?;
        let trials = self.plan.trials::<E::Model, _, _>(x, y, weights)?;
        let control = &self.estimator.options().control;
        control.run(|| {
            let tracker = Tracker::new(control, 1);
            let mut grid = self.grid_for(&trials.rows)?;
            let mut candidates = self.try_grid(&grid, &[], &trials, &tracker)?;
            let costly_steps = COSTLY_STEPS + COSTLY_STEPS_PER_ROW * trials.rows.x.len() as u64;
            for _ in 0..MOST_EXTENSIONS {
                let best = &candidates[best(&candidates)?];
                let wider = grid.extended(|axis, end| {
                    let is_at_end = |candidate: &&Candidate| candidate.parameters[axis].1 == end;
                    let is_costly = key(&grid.axes[axis].0) == E::PATH
                        && most_steps(candidates.iter().filter(is_at_end)) > costly_steps;
                    is_at_end(&best) && best.stands_out(axis, &candidates) && !is_costly
                });
                if wider.axes == grid.axes {
                    break;
                }
                candidates = self.try_grid(&wider, &candidates, &trials, &tracker)?;
                grid = wider;
            }
            let best = best(&candidates)?;
            let mut estimator = self.candidate(&grid, best)?;
            estimator.options_mut().probability |= trials.needs_probabilities();
            let mut watched = estimator.clone();
            watched.options_mut().control = tracker.control();
            let model = refit(&watched, &trials.rows)?;
            tracker.advance(1)?;
            Ok(Tuned { grid, folds: trials.folds.clone(), candidates, best, estimator, model })
        })
    }

    /// Every candidate of the grid. Those that were `tried` before are not fitted again.
    fn try_grid(
        &self,
        grid: &Grid,
        tried: &[Candidate],
        trials: &Trials<E::Input, E::Target>,
        tracker: &Arc<Tracker>,
    ) -> Result<Vec<Candidate>> {
        let size = grid.size()?;
        tracker.expect(trials.fits(size - tried.len())?);
        let estimators = (0..size).map(|number| self.candidate(grid, number));
        let estimators = estimators.collect::<Result<Vec<E>>>()?;
        let parameters = |number| {
            Vec::from_iter(grid.axes.iter().map(|axis| axis.0.clone()).zip(grid.values(number)))
        };
        let earlier = |number| tried.iter().find(|other| other.parameters == parameters(number));
        // Probabilities come from folds of their own, which share nothing along a path.
        let is_path = |&axis: &usize| {
            key(&grid.axes[axis].0) == E::PATH
                && self.is_named(axis)
                && !trials.needs_probabilities()
        };
        let mut paths = grid.paths(size, (0..grid.axes.len()).find(is_path));
        paths.iter_mut().for_each(|path| path.retain(|&number| earlier(number).is_none()));
        paths.retain(|path| !path.is_empty());
        let candidate = |(number, scores)| {
            earlier(number).cloned().unwrap_or(Candidate { parameters: parameters(number), scores })
        };
        Ok(trials
            .run(&estimators, &paths, tracker)?
            .into_iter()
            .enumerate()
            .map(candidate)
            .collect())
    }

    fn grid_for(&self, rows: &Rows<E::Input, E::Target>) -> Result<Grid> {
        if !self.grid.axes.is_empty() {
            return Ok(self.grid.clone());
        }
        let scaling = self.estimator.options().scaling;
        let scaled = Training::new(rows.x.clone(), rows.weights.clone(), scaling)?.inputs;
        let mut grid = self.estimator.default_grid(&scaled, rows)?;
        grid.axes.retain(|axis| !self.fixed.contains(&key(&axis.0)));
        Ok(grid)
    }

    fn is_named(&self, axis: usize) -> bool {
        self.setters.iter().all(|setter| setter.0 != axis)
    }

    fn candidate(&self, grid: &Grid, number: usize) -> Result<E> {
        let (values, mut estimator) = (grid.values(number), self.estimator.clone());
        for (axis, set) in &self.setters {
            estimator = set(estimator, values[*axis]);
        }
        for axis in (0..values.len()).filter(|&axis| self.is_named(axis)) {
            estimator = estimator.with_parameter(&grid.axes[axis].0, values[axis])?;
        }
        estimator.validate().map(|()| estimator)
    }
}

/// The solver's steps in the longest of these candidates' fits.
fn most_steps<'a>(candidates: impl Iterator<Item = &'a Candidate>) -> u64 {
    let fits = candidates.flat_map(|candidate| candidate.scores().folds()).flatten();
    fits.map(|fit| fit.iterations).max().unwrap_or(0)
}

/// The first candidate that no other beats.
fn best(candidates: &[Candidate]) -> Result<usize> {
    let scores = Vec::from_iter(candidates.iter().map(Candidate::scores));
    let sound = (0..scores.len()).filter(|&candidate| scores[candidate].error().is_none());
    let best =
        sound.reduce(|best, other| if scores[other].beats(scores[best]) { other } else { best });
    best.ok_or_else(|| {
        let cause: Option<Error> = scores.into_iter().find_map(Scores::error).cloned();
        cause.unwrap_or_else(|| error!(Data, "there is none")).context("every candidate failed")
    })
}
