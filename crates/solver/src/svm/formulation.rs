//! Each kind of SVM as a problem for the solver.

use rkbs_kernel::{Result, Setting, WarningKind, check, ensure};

use super::{hard_margin, resume};
use crate::model::{Function, Method};
use crate::smo::{Limits, Problem, Solution, Solver, Variable, Watch};
use crate::{FitSettings, Report, Solve, Status, Warning};

/// The margin of ν-SVC can be trusted once it is this many gaps wide.
const CLEAR_MARGIN: f64 = 10.0;

/// A margin below this share of K(x, x) is rounding.
const LEAST_MARGIN: f64 = 1e-11;

/// How many times the work of its first solve ν-SVC may spend on finding a thin margin. Where nu is
/// below the share of overlapping rows there is none to find.
const CLOSER_STEPS: u64 = 10;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Formulation {
    Svc { c: f64 },
    HardMargin,
    NuSvc { nu: f64 },
    OneClass { nu: f64 },
    Svr { c: f64, epsilon: f64 },
    NuSvr { c: f64, nu: f64 },
}

/// The data of one solve.
pub(crate) struct Task {
    /// Sources of the kernel.
    pub rows: Vec<u32>,
    /// +1 or −1 for a class, or the value to regress on.
    pub targets: Vec<f64>,
    pub weights: Vec<f64>,
}

impl Task {
    /// The same task on the rows that `keep` accepts.
    pub fn filter(&self, keep: impl Fn(u32) -> bool) -> Self {
        let kept = |values: &[f64]| {
            values.iter().zip(&self.rows).filter(|row| keep(*row.1)).map(|row| *row.0).collect()
        };
        let rows = self.rows.iter().copied().filter(|&row| keep(row)).collect();
        Self { rows, targets: kept(&self.targets), weights: kept(&self.weights) }
    }

    pub fn has_both_classes(&self) -> bool {
        self.targets.contains(&1.0) && self.targets.contains(&-1.0)
    }

    /// The largest nu that classes of these weights allow.
    pub fn largest_nu(&self) -> f64 {
        let mass_of = |sign: f64| -> f64 {
            self.weights
                .iter()
                .zip(&self.targets)
                .filter(|row| *row.1 == sign)
                .map(|row| row.0)
                .sum()
        };
        let above = mass_of(1.0);
        let below = mass_of(-1.0);
        2.0 * above.min(below) / (above + below)
    }

    /// One variable per row, from zero to `bound` × weight with the sign of the class.
    pub(super) fn signed(&self, bound: f64, margin: f64) -> Vec<Variable> {
        let rows = self.targets.iter().zip(&self.weights);
        rows.map(|(sign, weight)| Variable::up_to(sign * bound * weight, -sign * margin)).collect()
    }

    /// A rising and a falling variable per row.
    fn twins(&self, c: f64, epsilon: f64) -> Vec<Variable> {
        let half = |sign: f64| {
            let rows = self.targets.iter().zip(&self.weights);
            rows.map(move |(target, weight)| {
                Variable::up_to(sign * c * weight, sign * epsilon - target)
            })
        };
        half(1.0).chain(half(-1.0)).collect()
    }
}

/// Puts the variables that run below zero in a group of their own.
pub(super) fn by_sign(mut variables: Vec<Variable>) -> Problem {
    variables.iter_mut().for_each(|variable| variable.group = u8::from(variable.lower < 0.0));
    Problem::new(variables)
}

/// A start whose sum has size `total` in each group: near the `earlier` coefficients, or else with
/// as few non-zeros as the bounds allow.
pub(super) fn fill(problem: &Problem, total: f64, earlier: Option<&[f64]>) -> Vec<f64> {
    if let Some(earlier) = earlier {
        return resume::start(problem, earlier, Some(total));
    }
    let mut left = [total; 2];
    let take = |variable: &Variable| {
        let left = &mut left[usize::from(variable.group)];
        let bound = variable.lower + variable.upper;
        let size = left.min(bound.abs());
        *left -= size;
        size.copysign(bound) + 0.0
    };
    problem.variables.iter().map(take).collect()
}

impl Formulation {
    pub fn method(self) -> Method {
        match self {
            Self::Svc { .. } | Self::HardMargin => Method::Svc,
            Self::NuSvc { .. } => Method::NuSvc,
            Self::OneClass { .. } => Method::OneClass,
            Self::Svr { .. } => Method::Svr,
            Self::NuSvr { .. } => Method::NuSvr,
        }
    }

    /// Its parameters, for the model's record.
    pub fn settings(self) -> FitSettings {
        let (c, nu, epsilon) = match self {
            Self::Svc { c } => (Some(c), None, None),
            Self::HardMargin => (None, None, None),
            Self::NuSvc { nu } | Self::OneClass { nu } => (None, Some(nu), None),
            Self::Svr { c, epsilon } => (Some(c), None, Some(epsilon)),
            Self::NuSvr { c, nu } => (Some(c), Some(nu), None),
        };
        let hard_margin = matches!(self, Self::HardMargin);
        FitSettings { c, hard_margin, nu, epsilon, ..FitSettings::default() }
    }

    pub fn validate(self) -> Result<()> {
        if let Self::Svc { c } | Self::Svr { c, .. } | Self::NuSvr { c, .. } = self {
            check::positive(Setting::C, c)?;
        }
        if let Self::NuSvc { nu } | Self::OneClass { nu } | Self::NuSvr { nu, .. } = self {
            ensure!(
                nu > 0.0 && nu <= 1.0,
                Parameter,
                (Setting::Nu, format!(" must be above 0 and at most 1, but is {nu:?}"))
            );
        }
        if let Self::Svr { epsilon, .. } = self {
            check::non_negative(Setting::Epsilon, epsilon)?;
        }
        Ok(())
    }

    /// Whether this is a ν-SVC whose margin is lost in its gap.
    pub fn lacks_margin(self, solve: &Solve) -> bool {
        matches!(self, Self::NuSvc { .. })
            && solve.status == Status::Stalled
            && solve.implied.is_some_and(|c| CLEAR_MARGIN * solve.gap * c >= 1.0)
    }

    /// The report of a fit. A ν-SVC that found no margin is told so, in place of the usual remedy.
    pub fn report(self, solves: Vec<Solve>, warnings: Vec<Warning>) -> Report {
        let report = Report::new(solves, warnings);
        match self {
            Self::NuSvc { nu } if report.solves().iter().any(|solve| self.lacks_margin(solve)) => {
                let outcome = " allows, which leaves no margin, so the model is unreliable";
                let message = ("the classes overlap more than ", Setting::Nu.to(nu), outcome);
                report.blaming(
                    Warning::new(WarningKind::NotConverged, message).hint(("raise ", Setting::Nu)),
                )
            }
            _ => report,
        }
    }

    /// Solves a task on a solver made for its rows. If the solver last solved the same task with
    /// other parameters, C-SVC and the regressions start from that solution, moved within the new bounds by
    /// one common factor.
    pub fn solve(
        self,
        solver: &mut Solver<'_>,
        task: &Task,
        limits: Limits,
        watch: Watch<'_>,
    ) -> Result<(Function, Solve)> {
        self.solve_from(None, solver, task, limits, watch)
    }

    /// Like [`solve`](Self::solve), but from each row's coefficient in an `earlier` fit, if given.
    pub fn solve_from(
        self,
        earlier: Option<&[f64]>,
        solver: &mut Solver<'_>,
        task: &Task,
        limits: Limits,
        watch: Watch<'_>,
    ) -> Result<(Function, Solve)> {
        let mass: f64 = task.weights.iter().sum();
        let mut bound = 1.0;
        let mut factor = 1.0;
        let mut implied = None;
        let (solution, offset) = match self {
            Self::Svc { c } | Self::Svr { c, .. } => {
                let problem = Problem::new(match self {
                    Self::Svr { epsilon, .. } => task.twins(c, epsilon),
                    _ => task.signed(c, 1.0),
                });
                bound = c;
                let start = match earlier {
                    Some(earlier) => resume::start(&problem, earlier, None),
                    None => warm_start(solver, &problem),
                };
                with_offset(solver.solve(&problem, start, limits, watch)?)
            }
            Self::HardMargin => {
                bound = f64::INFINITY;
                with_offset(hard_margin::solve(solver, task, earlier, limits, watch)?)
            }
            Self::NuSvc { nu } => {
                let (solution, margin) = solve_nu_svc(solver, task, earlier, nu, limits, watch)?;
                (factor, implied) = (1.0 / margin, Some(1.0 / margin));
                let offset = (solution.offsets[0] + solution.offsets[1]) / 2.0;
                (solution, offset)
            }
            Self::OneClass { nu } => {
                let problem = Problem::new(task.signed(1.0, 0.0));
                // Gradients shrink with the sum of the coefficients, so the tolerance must too.
                let limits =
                    Limits { tolerance: limits.tolerance * (nu * mass).min(1.0), ..limits };
                let solution =
                    solver.solve(&problem, fill(&problem, nu * mass, earlier), limits, watch)?;
                // Of the offsets within tolerance, this one leaves only bounded vectors outside.
                let inside = solution.offsets[0].max(-solution.lowest_up);
                let slack = 1e-3 * limits.tolerance + 1e-12 * inside.abs();
                (solution, inside + slack)
            }
            Self::NuSvr { c, nu } => {
                let problem = by_sign(task.twins(c, 0.0));
                let total = c * nu * mass / 2.0;
                let start = match earlier {
                    Some(_) => fill(&problem, total, earlier),
                    None => warm_fill(solver, &problem, total),
                };
                let solution = solver.solve(&problem, start, limits, watch)?;
                let [above, below] = solution.offsets;
                (bound, implied) = (c, Some((above - below) / 2.0));
                (solution, (above + below) / 2.0)
            }
        };
        let Solution { weights, objective, gap, steps, status, .. } = solution;
        let on_bound = |(value, weight): &(&f64, &f64)| value.abs() >= bound * *weight;
        let bounded = weights.iter().zip(&task.weights).filter(on_bound).count();
        let terms = task.rows.iter().zip(weights).filter(|term| term.1 != 0.0);
        let (support, coefficients) = terms.map(|(&row, weight)| (row, weight * factor)).unzip();
        let solve = Solve {
            status,
            objective: objective * factor * factor,
            gap,
            iterations: steps,
            bounded,
            implied,
        };
        Ok((Function { support, coefficients, offset: offset * factor }, solve))
    }
}

fn with_offset(solution: Solution) -> (Solution, f64) {
    let offset = solution.offsets[0];
    (solution, offset)
}

/// The solver's last solution, scaled until it touches the new bounds if it touched the old ones.
fn warm_start(solver: &mut Solver<'_>, problem: &Problem) -> Vec<f64> {
    if solver.coefficients().len() != problem.variables.len() {
        return vec![0.0; problem.variables.len()];
    }
    let terms = solver.coefficients().iter().zip(&problem.variables).filter(|term| *term.0 != 0.0);
    let rooms: Vec<f64> =
        terms.map(|(value, variable)| (variable.lower + variable.upper) / value).collect();
    let least = rooms.iter().copied().fold(f64::INFINITY, f64::min);
    let tight = rooms.iter().filter(|&&room| room <= least * (1.0 + 1e-12)).count();
    // Free coefficients hardly grow with C, and bounded ones grow in proportion.
    if least < 1.0 || 2 * tight > rooms.len() {
        solver.rescale(least);
    }
    snapped(solver, problem)
}

/// Like [`fill`], but the solver's last solution scaled to that total, if it then fits the bounds.
fn warm_fill(solver: &mut Solver<'_>, problem: &Problem, total: f64) -> Vec<f64> {
    let last = solver.coefficients();
    let factor = total / last.iter().filter(|&&value| value > 0.0).sum::<f64>();
    let fits = |(value, variable): (&f64, &Variable)| {
        factor * value / (variable.lower + variable.upper) <= 1.0 + 1e-12
    };
    if last.len() != problem.variables.len() || !last.iter().zip(&problem.variables).all(fits) {
        return fill(problem, total, None);
    }
    solver.rescale(factor);
    snapped(solver, problem)
}

/// The solver's coefficients, with those that rounding moved off a bound put back on it.
fn snapped(solver: &Solver<'_>, problem: &Problem) -> Vec<f64> {
    let snap = |(&value, variable): (&f64, &Variable)| {
        let bound = variable.lower + variable.upper;
        if value / bound >= 1.0 - 1e-12 { bound } else { value }
    };
    solver.coefficients().iter().zip(&problem.variables).map(snap).collect()
}

/// Returns the solution and its margin, which divides it into the form of C-SVC. A solution whose
/// margin is lost in its gap has stalled.
fn solve_nu_svc(
    solver: &mut Solver<'_>,
    task: &Task,
    earlier: Option<&[f64]>,
    nu: f64,
    mut limits: Limits,
    watch: Watch<'_>,
) -> Result<(Solution, f64)> {
    let mass = task.weights.iter().sum::<f64>();
    let most = task.largest_nu();
    ensure!(
        nu <= most * (1.0 + 1e-12),
        Parameter,
        "nu = {nu} is infeasible: classes of these sizes allow at most {most:.6}"
    );
    let problem = by_sign(task.signed(1.0, 0.0));
    let mut solution =
        solver.solve(&problem, fill(&problem, nu * mass / 2.0, earlier), limits, watch)?;
    let allowance = CLOSER_STEPS * (solution.steps + 10 * task.rows.len() as u64 + 10_000);
    let is_cut_by_caller = limits.steps <= allowance;
    limits.steps = limits.steps.min(allowance);
    let least_margin = LEAST_MARGIN * solver.kernel_scale().max(1e-100);
    let margin_of = |solution: &Solution| (solution.offsets[1] - solution.offsets[0]) / 2.0;
    let tolerance = limits.tolerance;
    // Dividing by a margin near the tolerance would blow the error up, so that takes a closer solve.
    while margin_of(&solution) < CLEAR_MARGIN * limits.tolerance
        && solution.status == Status::Converged
        && limits.tolerance >= least_margin
    {
        limits.tolerance /= 30.0;
        let left = Limits { steps: limits.steps - solution.steps, ..limits };
        let closer = solver.solve(&problem, solution.weights, left, watch)?;
        solution = Solution { steps: solution.steps + closer.steps, ..closer };
    }
    let margin = margin_of(&solution);
    if margin < CLEAR_MARGIN * solution.gap.max(least_margin) {
        solution.gap = solution.gap.max(least_margin);
        if !(is_cut_by_caller && solution.status == Status::IterationLimit) {
            solution.status = Status::Stalled;
        }
    } else if solution.gap <= tolerance {
        solution.status = Status::Converged;
    }
    let margin = margin.max(solution.gap);
    Ok((solution, margin))
}
