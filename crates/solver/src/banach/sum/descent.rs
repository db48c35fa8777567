//! The dual of a sum of kernels, by alternating between the coefficients and the parts' weights.
//!
//! For fixed weights it is an ordinary SVM. Each part's own sums K_m c are kept in `f64` for every
//! row, so new weights need no kernel value, and the gap is exact whatever the solver's precision. A
//! round solves for the rows near their margins, and updates those sums from what moved.

use std::sync::Mutex;

use rayon::prelude::*;
use rkbs_kernel::gram::{self, Gram, PartProducts};
use rkbs_kernel::simd::{Float, dot};
use rkbs_kernel::space::{Space, SumSpace};
use rkbs_kernel::{Points, Result, ensure};

use super::weights::WeightSearch;
use crate::banach::stopping::{Stopping, check_objective};
use crate::banach::term::{
    Loss, Term, best_offset, changes_problem, error_unit, largest_violation, objective_size,
    relative_gap,
};
use crate::smo::{Limits, Solver, Watch, cache_need};
use crate::svm::formulation::Task;
use crate::training::{Options, run_jobs};
use crate::{Function, Solve, Status};

/// The most sums to hold, over all parts, tasks and rows: 8 GB.
const MOST_SUMS: usize = 1 << 30;
/// Cycles between chances to cancel.
const CYCLES_PER_WATCH: f64 = 2e9;

/// The solver's tolerance in the first round, in units of a typical error.
const FIRST_TOLERANCE: f64 = 0.15;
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
struct Expansion {
    terms: Vec<Term>,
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
}

/// All tasks of a fit, which share the weights.
pub(super) struct SumDescent<'a> {
    pub space: SumSpace,
    /// μθ of each part.
    pub weights: Vec<f64>,
    inputs: &'a Points,
    products: PartProducts,
    expansions: Vec<Expansion>,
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
        let products = PartProducts::new(space.kernels(), inputs)?;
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
        loss: Loss,
        tolerance: f64,
    ) -> Result<Vec<(Function, Solve)>> {
        self.begin(tasks, loss)?;
        let rows = tasks.iter().map(|task| task.rows.len()).max().unwrap_or(0);
        let limits = Limits { tolerance, ..self.options.limits(rows) };
        let unit = error_unit(loss, tasks);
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
            let dual =
                squared_norm / 2.0 - self.expansions.iter().map(Expansion::gain).sum::<f64>();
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
            let cut = (ROWS_SHARE * allowed / rows_gap)
                .clamp(TOLERANCE_CUTS[usize::from(!weights_move)], 1.0);
            let tolerance = round_tolerance.map_or(FIRST_TOLERANCE * unit, |last: f64| last * cut);
            round_tolerance = Some(tolerance);
            let is_rough = stopping.idle_rounds() <= ROUGH_PATIENCE;
            self.advance(Limits { tolerance, ..limits }, WIDEST_REACH * unit, is_rough)?;
        }
    }

    /// Carries the last solution over to these tasks and bounds.
    fn begin(&mut self, tasks: &[Task], loss: Loss) -> Result<()> {
        let parts = self.weights.len();
        self.expansions.resize_with(tasks.len(), Expansion::default);
        // With more C, bounded coefficients grow in proportion, and free ones hardly at all.
        let support =
            || self.expansions.iter().flat_map(|e| &e.terms).filter(|term| term.value != 0.0);
        let is_mostly_bounded =
            2 * support().filter(|term| term.is_free()).count() < support().count();
        let products = &self.products;
        let watch: Watch<'_> = &|_| self.options.control.report(0, 1, None);
        self.expansions.par_iter_mut().zip(tasks).try_for_each(|(expansion, task)| {
            let earlier = std::mem::replace(&mut expansion.terms, loss.terms(task));
            if earlier.len() == expansion.terms.len() {
                expansion.rescale(&earlier, is_mostly_bounded);
                return Ok(());
            }
            expansion.sums = vec![0.0; task.rows.len() * parts];
            let mut earlier = earlier.iter().peekable();
            let value = |term: &Term| {
                earlier.next_if(|old| old.row == term.row).map_or(0.0, |old| old.value)
            };
            let changes = Vec::from_iter(expansion.terms.iter().map(value).enumerate());
            expansion.shift(&changes, products, watch)
        })
    }

    /// One solve of each task, under the present weights.
    fn advance(&mut self, limits: Limits, widest_reach: f64, is_rough: bool) -> Result<()> {
        let gram = gram::bind(&self.space.kernel_with(&self.weights), &self.inputs.clone().into());
        gram.single_rounding();
        let sizes: Vec<usize> =
            self.expansions.iter().map(|expansion| expansion.terms.len()).collect();
        let needs = cache_need(&*gram, sizes.iter().copied().max().unwrap_or(0));
        // Each job takes only its own task, so no lock is ever waited for.
        let expansions: Vec<Mutex<Option<&mut Expansion>>> =
            self.expansions.iter_mut().map(|e| Mutex::new(Some(e))).collect();
        let budget = cache_budget(self.options);
        run_jobs(&sizes, needs, budget, &self.options.control, |index, bytes, watch| {
            let Some(expansion) = expansions[index].lock().ok().and_then(|mut own| own.take())
            else {
                return Ok(());
            };
            let round = Round { gram: &*gram, bytes, limits, is_rough, watch: &|_| watch(None) };
            let changes = expansion.improve(&self.weights, widest_reach, &round)?;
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
        let result = |(expansion, look): (&Expansion, &Look)| {
            let terms = || expansion.terms.iter().filter(|term| term.value != 0.0);
            let (support, coefficients) = terms().map(|term| (term.row as u32, term.value)).unzip();
            let mut energies = vec![0.0; self.weights.len()];
            expansion.add_energies(&mut energies);
            // The tasks share one norm, of which each takes its part.
            let share = dot(&self.weights, &energies) / pairing;
            let solve = Solve {
                status,
                objective: share * squared_norm / 2.0
                    - expansion.gain()
                    - expansion.terms.iter().map(Term::excess).sum::<f64>(),
                gap,
                iterations: expansion.steps,
                bounded: terms().filter(|term| !term.is_free()).count(),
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

impl Expansion {
    fn gain(&self) -> f64 {
        self.terms.iter().map(Term::gain).sum()
    }

    fn add_energies(&self, energies: &mut [f64]) {
        for (term, sums) in self.terms.iter().zip(self.sums.chunks_exact(energies.len())) {
            energies.iter_mut().zip(sums).for_each(|(energy, sum)| *energy += term.value * sum);
        }
    }

    fn look(&self, weights: &[f64]) -> Look {
        let values: Vec<f64> =
            self.sums.chunks_exact(weights.len()).map(|sums| dot(sums, weights)).collect();
        let offset = best_offset(&self.terms, &values);
        let errors: Vec<f64> = self
            .terms
            .iter()
            .zip(values)
            .map(|(term, value)| term.target - value - offset)
            .collect();
        let at_worst = |(term, error): (&Term, &f64)| {
            term.gap(error - self.rounding).max(term.gap(error + self.rounding))
        };
        Look { offset, gap: self.terms.iter().zip(&errors).map(at_worst).sum(), errors }
    }

    /// Takes over coefficients for other bounds, scaled as the bounds are if they `follow` them or
    /// would not fit.
    fn rescale(&mut self, earlier: &[Term], follow: bool) {
        let range = |terms: &[Term]| terms.first().map_or(1.0, |term| term.upper - term.lower);
        let growth = range(&self.terms) / range(earlier);
        let factor = if follow || growth < 1.0 { growth } else { 1.0 };
        self.terms.iter_mut().zip(earlier).for_each(|(term, old)| term.shift(factor * old.value));
        self.sums.iter_mut().for_each(|sum| *sum *= factor);
        self.rounding *= factor;
        self.steps = 0;
    }

    /// Solves for the rows that violate optimality or nearly do. Gives their positions and changes.
    fn improve(
        &mut self,
        weights: &[f64],
        widest_reach: f64,
        round: &Round<'_>,
    ) -> Result<Vec<(usize, f64)>> {
        let Look { errors, .. } = self.look(weights);
        let violation = largest_violation(&self.terms, &errors);
        if violation <= round.limits.tolerance {
            return Ok(Vec::new());
        }
        // The function will move by about its largest violation.
        let reach = violation.min(widest_reach);
        let is_active =
            |&at: &usize| self.terms[at].violations(errors[at]).iter().any(|&side| side > -reach);
        let active: Vec<usize> = (0..self.terms.len()).filter(is_active).collect();
        let terms: Vec<Term> = active.iter().map(|&at| self.terms[at]).collect();
        let errors: Vec<f64> = active.iter().map(|&at| errors[at]).collect();
        let rows: Vec<u32> = terms.iter().map(|term| term.row as u32).collect();

        let problem = changes_problem(&terms, &errors);
        let limits =
            Limits { steps: round.limits.steps.saturating_sub(self.steps), ..round.limits };
        let mut solver = Solver::new(round.gram, &rows, round.bytes)?.unchecked(round.is_rough);
        let solution =
            solver.solve(&problem, vec![0.0; problem.variables.len()], limits, round.watch)?;
        self.steps += solution.steps;
        let moved: f64 = solution.weights.iter().map(|change| change.abs()).sum();
        self.rounding += SUM_ROUNDINGS * f64::UNIT * solver.kernel_scale() * moved;
        Ok(active.into_iter().zip(solution.weights).collect())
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
            let old = term.value;
            term.shift(change);
            sources.push(term.row as u32);
            coefficients.push(term.value - old);
        }
        let rows: Vec<u32> = self.terms.iter().map(|term| term.row as u32).collect();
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
