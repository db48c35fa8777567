//! The dual of a sum of kernels, by alternating between the coefficients and the parts' weights.
//!
//! For fixed weights it is an ordinary SVM. Each part's own sums K_m c are kept in `f64` for every
//! row, so new weights need no kernel value, and the gap is exact whatever the solver's precision. A
//! round solves for the rows near their margins, and updates those sums from what moved. With a smooth loss it
//! solves for all rows, and keeps their coefficients feasible.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;
use rkbs_kernel::gram::{self, Gram, PartProducts};
use rkbs_kernel::simd::{Float, dot};
use rkbs_kernel::space::SumSpace;
use rkbs_kernel::{Points, Result, ensure};

use super::weights::WeightSearch;
use crate::banach::stopping::{Stopping, check_objective, objective_size, relative_gap};
use crate::loss::{DualRow, Penalty, ROUNDING, best_offset, changes, largest_violation};
use crate::newton::{Losses, Newton, Scalar};
use crate::smo::{Limits, Solver, Watch, resume};
use crate::svm::machine::Machine;
use crate::svm::tasks::Task;
use crate::training::{Options, run_jobs};
use crate::{Function, Solve, Status};

/// The most sums to hold, over all parts, tasks and rows: 8 GB.
const MOST_SUMS: usize = 1 << 30;
/// Cycles between chances to cancel.
const CYCLES_PER_WATCH: f64 = 2e9;

/// The solver's tolerance in the first round, in units of a typical error.
const FIRST_TOLERANCE: f64 = 0.15;
/// With a smooth loss it is this share of the fit's own, and falls only once the weights rest.
const SMOOTH_SHARE: f64 = 0.1;
/// While the weights still move, a round lowers it at most to this share, and later to the second.
const TOLERANCE_CUTS: [f64; 2] = [0.3, 0.02];
/// The share of the allowed gap that the weights may take, and that the rows aim at.
const WEIGHTS_SHARE: f64 = 0.3;
const ROWS_SHARE: f64 = 0.5;
/// No row that is further than this from violating is active, in units of a typical error.
const WIDEST_REACH: f64 = 0.5;
/// After this many rounds without progress, the solver checks its steps in `f64`.
const ROUGH_PATIENCE: u32 = 2;
/// Roundings allowed for each term of a row's sums.
const SUM_ROUNDINGS: f64 = 16.0;

/// The coefficients of one task.
#[derive(Default)]
struct TaskSums {
    terms: Vec<DualRow>,
    /// The loss, if it is a smooth one.
    smooth: Option<Scalar>,
    /// For each row in turn, each part's K c.
    sums: Vec<f64>,
    /// A bound on the rounding in the function's values.
    rounding: f64,
    steps: u64,
}

/// A task under some weights.
struct Look {
    offset: f64,
    errors: Vec<f64>,
    /// The rows' part of the duality gap.
    gap: f64,
    /// The rows' gain, and the [excess](DualRow::excess) that it goes without.
    gain: f64,
    excess: f64,
}

/// All tasks of a fit, which share the weights.
pub(super) struct SumDescent<'a> {
    pub space: SumSpace,
    /// μθ of each part.
    pub weights: Vec<f64>,
    inputs: &'a Points,
    products: PartProducts,
    expansions: Vec<TaskSums>,
    options: &'a Options,
}

/// The bytes of cache that a sum's solver can use. The rest of the budget is left for the parts' own
/// copies of the rows, and their sums.
pub(super) fn cache_budget(options: &Options) -> usize {
    options.cache_bytes() / 2
}

/// Refuses a fit whose sums could not be held. `sizes` are the rows of each task.
pub(super) fn check_size(parts: usize, sizes: &[usize]) -> Result<()> {
    let rows: usize = sizes.iter().sum();
    ensure!(
        rows.saturating_mul(parts) <= MOST_SUMS,
        Limit,
        "{parts} parts on {rows} rows, counted once for each pair of classes, are past the \
         limit of {MOST_SUMS} sums",
        hint = "use a kernel"
    );
    Ok(())
}

impl<'a> SumDescent<'a> {
    /// Takes a space whose kernels have been adapted.
    pub fn new(space: SumSpace, inputs: &'a Points, options: &'a Options) -> Result<Self> {
        let products = PartProducts::new(space.kernels(), inputs);
        let weights = space.dual_weights(&vec![1.0; space.factors().len()]);
        Ok(Self { space, weights, inputs, products, expansions: Vec::new(), options })
    }

    /// Each part's cᵀK c, summed over the tasks.
    pub fn energies(&self) -> Vec<f64> {
        let mut energies = vec![0.0; self.weights.len()];
        self.expansions.iter().for_each(|expansion| expansion.add_energies(&mut energies));
        energies
    }

    /// Solves the tasks to a relative gap of `tolerance`. It starts from the last solution, whose
    /// tasks must have had some or all of the same rows.
    pub fn solve(
        &mut self,
        tasks: &[Task],
        penalty: Penalty,
        tolerance: f64,
    ) -> Result<Vec<(Function, Solve)>> {
        self.begin(tasks, penalty)?;
        let rows = tasks.iter().map(|task| task.rows.len()).max().unwrap_or(0);
        let limits = Limits { tolerance, ..self.options.limits(rows) };
        let unit = penalty.loss.error_unit(tasks);
        let mut stopping = Stopping::new(limits, rows);
        let mut search = WeightSearch::default();
        let mut round_tolerance = None;
        loop {
            let energies = self.energies();
            let looks: Vec<Look> =
                self.expansions.par_iter().map(|e| e.look(&self.weights)).collect();
            let squared_norm = self.space.squared_norm(&energies);
            let function_norm = self.space.squared_function_norm(&self.weights, &energies);
            let mismatch = (function_norm + squared_norm) / 2.0 - dot(&self.weights, &energies);
            let rows_gap: f64 = looks.iter().map(|look| look.gap).sum();
            let dual = squared_norm / 2.0 - looks.iter().map(|look| look.gain).sum::<f64>();
            let size = objective_size(mismatch + rows_gap - dual, squared_norm);
            let gap = relative_gap(mismatch + rows_gap, size);
            check_objective(gap.is_finite() && size.is_finite() && dual.is_finite())?;
            self.options.control.report(0, 1, Some(gap))?;
            let steps = self.expansions.iter().map(|expansion| expansion.steps).max().unwrap_or(0);
            if let Some(status) = stopping.verdict(gap, dual, steps) {
                return Ok(self.finish(&looks, squared_norm, status, gap));
            }

            let allowed = tolerance * size;
            let weights_move =
                mismatch > WEIGHTS_SHARE * allowed && self.space.exponent().p() < 2.0;
            if weights_move {
                self.weights = search.next(&self.space, &self.weights, &energies, mismatch);
            }
            // The rows' gap falls about in proportion to the solver's tolerance.
            let (first, deepest_cut) = match penalty.loss.is_smooth() {
                true if weights_move => (SMOOTH_SHARE * tolerance, 1.0),
                true => (SMOOTH_SHARE * tolerance, TOLERANCE_CUTS[1]),
                false => (FIRST_TOLERANCE * unit, TOLERANCE_CUTS[usize::from(!weights_move)]),
            };
            let cut = (ROWS_SHARE * allowed / rows_gap).clamp(deepest_cut, 1.0);
            let tolerance = round_tolerance.map_or(first, |last: f64| last * cut);
            round_tolerance = Some(tolerance);
            let is_rough = stopping.idle_rounds() <= ROUGH_PATIENCE;
            self.advance(
                tasks,
                penalty,
                Limits { tolerance, ..limits },
                WIDEST_REACH * unit,
                is_rough,
            )?;
        }
    }

    /// Carries the last solution over to these tasks and bounds.
    fn begin(&mut self, tasks: &[Task], penalty: Penalty) -> Result<()> {
        self.expansions.resize_with(tasks.len(), TaskSums::default);
        let parts = self.weights.len();
        let products = &self.products;
        let watch: Watch<'_> = &|_| self.options.control.report(0, 1, None);
        self.expansions.par_iter_mut().zip(tasks).try_for_each(|(expansion, task)| {
            let changes = expansion.resume(task, penalty, parts);
            expansion.shift(&changes, products, watch)
        })
    }

    /// One solve of each task, under the present weights.
    fn advance(
        &mut self,
        tasks: &[Task],
        penalty: Penalty,
        limits: Limits,
        widest_reach: f64,
        is_rough: bool,
    ) -> Result<()> {
        let gram = gram::bind(&self.space.kernel_with(&self.weights), &self.inputs.clone().into());
        gram.single_rounding();
        let sizes: Vec<usize> =
            self.expansions.iter().map(|expansion| expansion.terms.len()).collect();
        let needs =
            Machine::cache_need(&*gram, sizes.iter().copied().max().unwrap_or(0), penalty.loss);
        // Each job takes only its own task, so no lock is ever waited for.
        let expansions = Vec::from_iter(self.expansions.iter_mut().map(Mutex::new));
        let budget = cache_budget(self.options);
        run_jobs(&sizes, needs, budget, &self.options.control, |index, bytes, watch| {
            let mut expansion = expansions[index].lock().unwrap_or_else(PoisonError::into_inner);
            let round = Round { gram: &*gram, bytes, limits, is_rough, watch: &|_| watch(None) };
            let changes = match penalty.loss.is_smooth() {
                true => expansion.improve_smoothly(&tasks[index], penalty, &round)?,
                false => expansion.improve(&self.weights, widest_reach, &round)?,
            };
            expansion.shift(&changes, &self.products, watch)
        })?;
        Ok(())
    }

    fn finish(
        &self,
        looks: &[Look],
        squared_norm: f64,
        status: Status,
        gap: f64,
    ) -> Vec<(Function, Solve)> {
        let pairing = dot(&self.weights, &self.energies()).max(f64::MIN_POSITIVE);
        let result = |(expansion, look): (&TaskSums, &Look)| {
            let terms = || expansion.terms.iter().filter(|term| term.coefficient != 0.0);
            let (support, coefficients) =
                terms().map(|term| (term.input, term.coefficient)).unzip();
            let mut energies = vec![0.0; self.weights.len()];
            expansion.add_energies(&mut energies);
            // The tasks share one norm, of which each takes its part.
            let share = dot(&self.weights, &energies) / pairing;
            let solve = Solve {
                status,
                objective: share * squared_norm / 2.0 - look.gain - look.excess,
                gap,
                iterations: expansion.steps,
                bounded: terms().filter(|term| term.is_bounded()).count(),
                implied: None,
            };
            (Function { support, coefficients, offset: look.offset }, solve)
        };
        self.expansions.iter().zip(looks).map(result).collect()
    }
}

/// What one solve of one task has to work with.
struct Round<'a> {
    gram: &'a dyn Gram,
    bytes: usize,
    limits: Limits,
    is_rough: bool,
    watch: Watch<'a>,
}

impl TaskSums {
    fn coefficients(&self) -> Vec<f64> {
        self.terms.iter().map(|term| term.coefficient).collect()
    }

    fn add_energies(&self, energies: &mut [f64]) {
        for (term, sums) in self.terms.iter().zip(self.sums.chunks_exact(energies.len())) {
            energies
                .iter_mut()
                .zip(sums)
                .for_each(|(energy, sum)| *energy += term.coefficient * sum);
        }
    }

    fn look(&self, weights: &[f64]) -> Look {
        let values: Vec<f64> =
            self.sums.chunks_exact(weights.len()).map(|sums| dot(sums, weights)).collect();
        if let Some(losses) = &self.smooth {
            return self.look_smoothly(losses, &values);
        }
        let offset = best_offset(&self.terms, &values);
        let errors: Vec<f64> = self
            .terms
            .iter()
            .zip(values)
            .map(|(term, value)| term.target - value - offset)
            .collect();
        let at_worst = |(term, error): (&DualRow, &f64)| {
            term.gap(error - self.rounding).max(term.gap(error + self.rounding))
        };
        let gap = self.terms.iter().zip(&errors).map(at_worst).sum();
        let [gain, excess] =
            [DualRow::gain, DualRow::excess].map(|of| self.terms.iter().map(of).sum());
        Look { offset, errors, gap, gain, excess }
    }

    fn look_smoothly(&self, losses: &Scalar, sums: &[f64]) -> Look {
        let (offset, coefficients) = (losses.best_offset(sums), self.coefficients());
        let values = Vec::from_iter(sums.iter().map(|sum| sum + offset));
        let (gap, tame) = (losses.gap(&values, &coefficients), losses.tame_total(&values));
        // A row's gap is its loss, less its gain, plus its coefficient times its value.
        let gain = tame - gap + dot(&coefficients, sums);
        Look { offset, errors: Vec::new(), gap, gain, excess: losses.total(&values) - tame }
    }

    /// Moves to a task's rows and bounds, and gives the changes that are yet to be made for a start
    /// near the last solution. The sums of the same rows are rescaled, at no cost in kernel values.
    fn resume(&mut self, task: &Task, penalty: Penalty, parts: usize) -> Vec<(usize, f64)> {
        let is_same = self.terms.len() == task.rows.len();
        self.terms = penalty.fenced_rows(task, &self.terms);
        let taken = self.terms.iter_mut().map(|term| std::mem::take(&mut term.coefficient));
        let earlier = Vec::from_iter(taken);
        self.smooth = penalty.loss.is_smooth().then(|| Scalar::new(task, penalty));
        let (start, factor) = match &self.smooth {
            Some(losses) => {
                let fits = |(term, old): (&DualRow, &f64)| (term.lower..=term.upper).contains(old);
                (losses.feasible(&earlier), f64::from(self.terms.iter().zip(&earlier).all(fits)))
            }
            None => {
                let problem = changes(self.terms.iter().map(|&term| (term, 0.0)));
                resume(&problem.variables, &earlier, None)
            }
        };
        let factor = if is_same { factor } else { 0.0 };
        self.terms.iter_mut().zip(earlier).for_each(|(term, old)| term.shift(factor * old));
        self.sums.resize(task.rows.len() * parts, 0.0);
        self.sums.iter_mut().for_each(|sum| *sum *= factor);
        (self.rounding, self.steps) = (factor * self.rounding, 0);
        let change = |(at, term): (usize, &DualRow)| {
            let wanted: f64 = start[at..].iter().step_by(task.rows.len()).sum();
            let change = wanted - term.coefficient;
            (change.abs() > ROUNDING * wanted.abs()).then_some((at, change))
        };
        self.terms.iter().enumerate().filter_map(change).collect()
    }

    /// Solves for the rows that violate optimality or nearly do. Gives their positions and changes.
    fn improve(
        &mut self,
        weights: &[f64],
        widest_reach: f64,
        round: &Round<'_>,
    ) -> Result<Vec<(usize, f64)>> {
        let Look { errors, .. } = self.look(weights);
        let with_error = |at: usize| (self.terms[at], errors[at]);
        let violation = largest_violation((0..errors.len()).map(with_error));
        if violation <= round.limits.tolerance {
            return Ok(Vec::new());
        }
        // The function will move by about its largest violation.
        let reach = violation.min(widest_reach);
        let is_active =
            |&at: &usize| self.terms[at].violations(errors[at]).iter().any(|&side| side > -reach);
        let active: Vec<usize> = (0..self.terms.len()).filter(is_active).collect();
        let rows: Vec<u32> = active.iter().map(|&at| self.terms[at].input).collect();
        let problem = changes(active.iter().copied().map(with_error));
        let limits =
            Limits { steps: round.limits.steps.saturating_sub(self.steps), ..round.limits };
        let mut solver = Solver::new(round.gram, &rows, round.bytes)?;
        solver.is_unchecked = round.is_rough;
        let solution =
            solver.solve(&problem, vec![0.0; problem.variables.len()], limits, round.watch)?;
        self.steps += solution.steps;
        let moved: f64 = solution.weights.iter().map(|change| change.abs()).sum();
        self.rounding += SUM_ROUNDINGS * f64::UNIT * solver.kernel_scale() * moved;
        Ok(active.into_iter().zip(solution.weights).collect())
    }

    /// The same for a smooth loss, where every row changes.
    fn improve_smoothly(
        &mut self,
        task: &Task,
        penalty: Penalty,
        round: &Round<'_>,
    ) -> Result<Vec<(usize, f64)>> {
        // A sample may lack a class, and then its loss has no minimum.
        let is_posed = |_: &&Scalar| penalty.loss.is_regression() || task.has_both_classes();
        let Some(losses) = self.smooth.as_ref().filter(is_posed) else { return Ok(Vec::new()) };
        let earlier = self.coefficients();
        let limits =
            Limits { steps: round.limits.steps.saturating_sub(self.steps), ..round.limits };
        let mut newton = Newton::new(round.gram, &task.rows, round.bytes)?;
        newton.is_unchecked = round.is_rough;
        newton.start_from(task, penalty, &earlier, round.watch)?;
        self.steps += newton.solve(task, penalty, limits, round.watch)?.1.iterations;
        let later = losses.feasible(newton.coefficients());
        Ok(later.iter().zip(earlier).map(|(later, earlier)| later - earlier).enumerate().collect())
    }

    /// Changes the coefficients at some positions, and every row's sums with them.
    fn shift(
        &mut self,
        changes: &[(usize, f64)],
        products: &PartProducts,
        watch: Watch<'_>,
    ) -> Result<()> {
        let mut sources = Vec::new();
        let mut coefficients = Vec::new();
        for &(at, change) in changes.iter().filter(|change| change.1 != 0.0) {
            let term = &mut self.terms[at];
            let old = term.coefficient;
            term.shift(change);
            sources.push(term.input);
            coefficients.push(term.coefficient - old);
        }
        let rows: Vec<u32> = self.terms.iter().map(|term| term.input).collect();
        add_in_batches(products, &sources, &coefficients, &rows, &mut self.sums, watch)
    }
}

/// [`PartProducts::add`], with chances to cancel.
pub(super) fn add_in_batches(
    products: &PartProducts,
    sources: &[u32],
    coefficients: &[f64],
    targets: &[u32],
    sums: &mut [f64],
    watch: Watch<'_>,
) -> Result<()> {
    let batch = 1 + (CYCLES_PER_WATCH / (products.cost() * targets.len().max(1) as f64)) as usize;
    for (sources, coefficients) in sources.chunks(batch).zip(coefficients.chunks(batch)) {
        watch(None)?;
        products.add(sources, coefficients, targets, sums);
    }
    Ok(())
}
