//! Each kind of SVM as a problem for the solver.

use rkbs_kernel::{Result, Setting, WarningKind, check, ensure};

use super::hard_margin;
use super::tasks::Task;
use crate::loss::{Loss, Penalty, changes, split_changes};
use crate::model::Function;
use crate::smo::{Limits, Problem, Solution, Solver, Watch};
use crate::{Report, Solve, Status, Warning};

/// The margin of ν-SVC can be trusted once it is this many gaps wide.
const CLEAR_MARGIN: f64 = 10.0;

/// A margin below this share of K(x, x) is rounding.
const LEAST_MARGIN: f64 = 1e-11;

/// How many times the work of its first solve ν-SVC may spend on finding a thin margin. Where nu is
/// below the share of overlapping rows there is none to find.
const CLOSER_STEPS: u64 = 10;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Formulation {
    /// C-SVC and ε-SVR, which minimise a loss.
    Penalised(Penalty),
    HardMargin,
    NuSvc {
        nu: f64,
    },
    OneClass {
        nu: f64,
    },
    NuSvr {
        c: f64,
        nu: f64,
    },
}

impl Formulation {
    /// The loss whose bounds its rows have.
    pub fn penalty(self) -> Penalty {
        match self {
            Self::Penalised(penalty) => penalty,
            Self::HardMargin => Penalty { loss: Loss::Hinge, c: f64::INFINITY },
            Self::NuSvc { .. } | Self::OneClass { .. } => Penalty { loss: Loss::Hinge, c: 1.0 },
            Self::NuSvr { c, .. } => Penalty { loss: Loss::Epsilon(0.0), c },
        }
    }

    pub fn nu(self) -> Option<f64> {
        match self {
            Self::NuSvc { nu } | Self::OneClass { nu } | Self::NuSvr { nu, .. } => Some(nu),
            Self::Penalised(_) | Self::HardMargin => None,
        }
    }

    pub fn validate(self) -> Result<()> {
        let Penalty { loss, c } = self.penalty();
        if !matches!(self, Self::HardMargin) {
            check::positive(Setting::C, c)?;
        }
        if let Some(nu) = self.nu() {
            ensure!(
                nu > 0.0 && nu <= 1.0,
                Parameter,
                (Setting::Nu, format!(" must be above 0 and at most 1, but is {nu:?}"))
            );
        }
        loss.validate()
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

    /// Solves a task on a solver made for its rows. It starts from each row's coefficient in an
    /// `earlier` fit, or else from whatever the solver last solved.
    pub fn solve(
        self,
        earlier: Option<&[f64]>,
        solver: &mut Solver<'_>,
        task: &Task,
        limits: Limits,
        watch: Watch<'_>,
    ) -> Result<(Function, Solve)> {
        let mass: f64 = task.weights.iter().sum();
        let rows = self.penalty().rows(task);
        let base = solver.base.clone();
        let with_targets = rows
            .clone()
            .enumerate()
            .map(|(at, row)| (row, row.target - base.get(at).unwrap_or(&0.0)));
        // Where the sum of the coefficients is given, only their norm counts.
        let norm_alone = || changes(rows.clone().map(|row| (row, 0.0)));
        let mut factor = 1.0;
        let mut implied = None;
        let (solution, offset) = match self {
            Self::Penalised(_) => {
                let problem = changes(with_targets);
                let start = solver.start(&problem, earlier, None);
                with_offset(solver.solve(&problem, start, limits, watch)?)
            }
            Self::HardMargin => {
                let (hulls, problem) = (norm_alone().by_sign(), changes(with_targets));
                with_offset(hard_margin::solve(solver, &hulls, &problem, earlier, limits, watch)?)
            }
            Self::NuSvc { nu } => {
                let most = task.largest_nu();
                ensure!(
                    nu <= most * (1.0 + 1e-12),
                    Parameter,
                    "nu = {nu} is infeasible: classes of these sizes allow at most {most:.6}"
                );
                let problem = norm_alone().by_sign();
                // A thin margin magnifies what the tolerance leaves open. From another nu's solution, a
                // search would score a model that the refit does not repeat.
                let start = solver.start(&problem, earlier.or(Some(&[])), Some(nu * mass / 2.0));
                let (solution, margin) = solve_nu_svc(solver, &problem, start, limits, watch)?;
                (factor, implied) = (1.0 / margin, Some(1.0 / margin));
                let offset = (solution.offsets[0] + solution.offsets[1]) / 2.0;
                (solution, offset)
            }
            Self::OneClass { nu } => {
                let problem = norm_alone();
                // Gradients shrink with the sum of the coefficients, so the tolerance must too.
                let limits =
                    Limits { tolerance: limits.tolerance * (nu * mass).min(1.0), ..limits };
                let start = solver.start(&problem, earlier, Some(nu * mass));
                let solution = solver.solve(&problem, start, limits, watch)?;
                // Of the offsets within tolerance, this one leaves only bounded vectors outside.
                let inside = solution.offsets[0].max(-solution.lowest_up);
                let slack = 1e-3 * limits.tolerance + 1e-12 * inside.abs();
                (solution, inside + slack)
            }
            Self::NuSvr { c, nu } => {
                let problem = split_changes(with_targets).by_sign();
                let start = solver.start(&problem, earlier, Some(c * nu * mass / 2.0));
                let solution = solver.solve(&problem, start, limits, watch)?;
                let [above, below] = solution.offsets;
                implied = Some((above - below) / 2.0);
                (solution, (above + below) / 2.0)
            }
        };
        let Solution { weights, objective, gap, steps, status, .. } = solution;
        let bounded = rows.zip(&weights).filter(|(row, weight)| row.is_bound(**weight)).count();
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

/// Returns the solution and its margin, which divides it into the form of C-SVC. A solution whose
/// margin is lost in its gap has stalled.
fn solve_nu_svc(
    solver: &mut Solver<'_>,
    problem: &Problem,
    start: Vec<f64>,
    mut limits: Limits,
    watch: Watch<'_>,
) -> Result<(Solution, f64)> {
    let mut solution = solver.solve(problem, start, limits, watch)?;
    let allowance = CLOSER_STEPS * (solution.steps + 10 * solution.weights.len() as u64 + 10_000);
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
        let closer = solver.solve(problem, solution.weights, left, watch)?;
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
