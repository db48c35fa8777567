//! The one path of cross-validation and grid search.

use std::sync::Arc;

use rkbs_kernel::{Error, Input, Point, Points, Result, error};

use super::defaults;
use super::grid::Grid;
use super::scores::Scores;
use super::trials::{Tracker, Trials};
use super::tuned::{Candidate, Searched};
use super::validate::Validation;
use crate::plan::key;
use crate::{Class, Examples, Method, Plan, Scaling};

/// How often a default grid may grow at its ends.
const MOST_EXTENSIONS: usize = 3;
/// Ten times the C takes SMO nearly ten times the steps. So C grows no further once a fit has taken
/// this many, and this many more for each row.
const COSTLY_STEPS: u64 = 100_000;
const COSTLY_STEPS_PER_ROW: u64 = 20;

/// Data is wide and sparse from this many features, with at most this share of values other than zero.
const WIDE_FEATURES: usize = 100;
const SPARSE_SHARE: f64 = 0.25;

/// Applies a parameter that has no name in a plan.
pub(super) type Setter<L, T> = Arc<dyn Fn(Plan<L, T>, f64) -> Plan<L, T> + Send + Sync>;

/// Cross-validates every combination of some parameters' values.
#[derive(Clone)]
pub struct Search<L, T: Input = Point> {
    /// What every candidate starts from. Its threads, observer and cache apply to the whole search.
    pub plan: Plan<L, T>,
    /// The folds and the metric.
    pub validation: Validation,
    /// Each parameter with its values. `None` is the default grid, and an empty one has one candidate.
    pub grid: Option<Vec<(String, Vec<f64>)>>,
    /// The parameters to leave out of the default grid, beside those that the plan gives.
    pub(super) fixed: Vec<String>,
    /// By axis of the grid.
    pub(super) setters: Vec<(usize, Setter<L, T>)>,
}

impl<L: Class, T: Input> Search<L, T> {
    /// A search of this grid, or else of the default one.
    pub fn new(
        plan: Plan<L, T>,
        validation: Validation,
        grid: Option<Vec<(String, Vec<f64>)>>,
    ) -> Self {
        Self { plan, validation, grid, fixed: Vec::new(), setters: Vec::new() }
    }

    /// Scores the candidates, and if asked to `refit` fits the best on all rows. A candidate whose
    /// fit fails is reported in its scores; the search fails only if all do.
    pub fn run(&self, examples: &Examples<L, T>, refit: bool) -> Result<Searched<L, T>> {
        self.plan.validate()?;
        let numbered = self.plan.numbered(examples)?;
        let trials = Trials::new(&self.plan, &numbered, &self.validation)?;
        let control = self.plan.options().control;
        control.run(|| {
            let tracker = Tracker::new(&control, usize::from(refit));
            let scaling = self.plan.scaling_for(&examples.x, true);
            let mut searched = self.with_scaling(scaling, &trials, &tracker)?;
            // Standardising makes rare words as loud as common ones, so text is also tried as it is.
            let may_differ = Plan { scaling: Some(Scaling::None), ..self.plan.clone() }
                .scaling_for(&examples.x, true)
                != scaling;
            if self.plan.scaling.is_none()
                && may_differ
                && examples.x.points().is_some_and(is_wide_and_sparse)
            {
                match self.with_scaling(Scaling::None, &trials, &tracker) {
                    Ok(other) if other.best().scores().beats(searched.best().scores()) => {
                        searched = Searched { prefers_no_scaling: true, ..other };
                    }
                    // A cancelled search is the only failure that counts here.
                    _ => tracker.advance(0)?,
                }
            }
            if refit {
                searched.model = Some(tracker.watching(&searched.plan).fit(examples)?);
                tracker.advance(1)?;
            }
            Ok(searched)
        })
    }

    fn with_scaling(
        &self,
        scaling: Scaling,
        trials: &Trials<L, T>,
        tracker: &Arc<Tracker>,
    ) -> Result<Searched<L, T>> {
        let examples = trials.examples;
        let plan = &Plan { scaling: Some(scaling), ..self.plan.clone() };
        let mut grid = match &self.grid {
            Some(axes) => {
                axes.iter().fold(Grid::default(), |grid, axis| grid.with(&axis.0, axis.1.clone()))
            }
            None => {
                let mut grid = defaults::grid(&plan.resolve(examples), examples)?;
                let given = Vec::from_iter(self.plan.given_parameters().map(String::from));
                grid.axes.retain(|axis| {
                    !given.iter().chain(&self.fixed).any(|fixed| *fixed == key(&axis.0))
                });
                grid
            }
        };
        let mut candidates = self.try_grid(plan, &grid, &[], trials, tracker)?;
        let costly_steps = COSTLY_STEPS + COSTLY_STEPS_PER_ROW * examples.x.len() as u64;
        for _ in 0..MOST_EXTENSIONS {
            let best = &candidates[best(&candidates)?];
            let wider = grid.extended(|axis, end| {
                let is_at_end = |candidate: &&Candidate| candidate.parameters[axis].1 == end;
                let is_costly = key(&grid.axes[axis].0) == "c"
                    && most_steps(candidates.iter().filter(is_at_end)) > costly_steps;
                is_at_end(&best) && best.stands_out(axis, &candidates) && !is_costly
            });
            if wider.axes == grid.axes {
                break;
            }
            candidates = self.try_grid(plan, &wider, &candidates, trials, tracker)?;
            grid = wider;
        }
        let best = best(&candidates)?;
        let mut plan = self.candidate(plan, &grid, best, examples)?;
        plan.probability |= trials.needs_probabilities();
        let folds = trials.folds.clone();
        Ok(Searched {
            grid: grid.axes,
            folds,
            candidates,
            best,
            plan,
            prefers_no_scaling: false,
            model: None,
        })
    }

    /// Every candidate of the grid. Those that were `tried` before are not fitted again.
    fn try_grid(
        &self,
        plan: &Plan<L, T>,
        grid: &Grid,
        tried: &[Candidate],
        trials: &Trials<L, T>,
        tracker: &Arc<Tracker>,
    ) -> Result<Vec<Candidate>> {
        let size = grid.size()?;
        tracker.expect(trials.fits(size - tried.len())?);
        let plans = (0..size).map(|number| self.candidate(plan, grid, number, trials.examples));
        let plans = plans.collect::<Result<Vec<_>>>()?;
        let parameters = |number| {
            Vec::from_iter(grid.axes.iter().map(|axis| axis.0.clone()).zip(grid.values(number)))
        };
        let earlier = |number| tried.iter().find(|other| other.parameters == parameters(number));
        // Probabilities and thresholds come from folds of their own, which share nothing along a path.
        let shares_work = !trials.needs_probabilities() && trials.threshold(plan).is_none();
        let is_path = |&axis: &usize| {
            let along = if plan.method == Method::NuSvc { "nu" } else { "c" };
            key(&grid.axes[axis].0) == along && self.is_named(axis) && shares_work
        };
        let mut paths = grid.paths(size, (0..grid.axes.len()).find(is_path));
        paths.iter_mut().for_each(|path| path.retain(|&number| earlier(number).is_none()));
        paths.retain(|path| !path.is_empty());
        let picks_nu = self.grid.is_none() && plan.method == Method::NuSvc;
        let candidate = |(number, scores): (usize, Scores)| {
            let scores = if picks_nu { scores.requiring_margins() } else { scores };
            earlier(number).cloned().unwrap_or(Candidate { parameters: parameters(number), scores })
        };
        Ok(trials.run(&plans, &paths, tracker)?.into_iter().enumerate().map(candidate).collect())
    }

    fn is_named(&self, axis: usize) -> bool {
        self.setters.iter().all(|setter| setter.0 != axis)
    }

    fn candidate(
        &self,
        plan: &Plan<L, T>,
        grid: &Grid,
        number: usize,
        examples: &Examples<L, T>,
    ) -> Result<Plan<L, T>> {
        let (values, mut plan) = (grid.values(number), plan.clone());
        for (axis, set) in &self.setters {
            plan = set(plan, values[*axis]);
        }
        for axis in (0..values.len()).filter(|&axis| self.is_named(axis)) {
            plan = plan.with_parameter(&grid.axes[axis].0, values[axis])?;
        }
        // A default may depend on the parameters, as a regression's C does on its kernel.
        plan.validate().map(|()| plan.resolve(examples))
    }
}

fn is_wide_and_sparse(x: &Points) -> bool {
    let cells = x.len() as f64 * x.features() as f64;
    x.features() >= WIDE_FEATURES && x.non_zeros() as f64 <= SPARSE_SHARE * cells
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
        let cause = cause.unwrap_or_else(|| error!(Data, "there is no candidate"));
        if candidates.len() > 1 { cause.context("every candidate failed") } else { cause }
    })
}
