//! The solver that a formulation needs.

use rkbs_kernel::Result;
use rkbs_kernel::gram::Gram;

use super::formulation::Formulation;
use super::tasks::Task;
use crate::Solve;
use crate::loss::Loss;
use crate::model::Function;
use crate::newton::{self, Newton};
use crate::smo::{self, Limits, Solver, Watch};

/// Solves problems of one kind of loss on a fixed set of rows, each from the solution before.
pub(crate) enum Machine<'a> {
    Smo(Box<Solver<'a>>),
    Newton(Box<Newton<'a>>),
}

impl<'a> Machine<'a> {
    pub fn new(gram: &'a dyn Gram, rows: &[u32], cache_bytes: usize, loss: Loss) -> Result<Self> {
        Ok(match loss.is_smooth() {
            true => Self::Newton(Box::new(Newton::new(gram, rows, cache_bytes)?)),
            false => Self::Smo(Box::new(Solver::new(gram, rows, cache_bytes)?)),
        })
    }

    /// The bytes of cache that a problem on this many rows could use.
    pub fn cache_need(gram: &dyn Gram, rows: usize, loss: Loss) -> usize {
        if loss.is_smooth() { newton::cache_need(gram, rows) } else { smo::cache_need(gram, rows) }
    }

    /// Sets values that the next functions add to, for each output of each row in turn.
    pub fn set_base(&mut self, base: Vec<f64>) {
        match self {
            Self::Smo(solver) => solver.base = base,
            Self::Newton(newton) => newton.base = base,
        }
    }

    /// Lets it end without the check in `f64`. Its gaps are then no bounds.
    pub fn skip_checks(&mut self) {
        match self {
            Self::Smo(solver) => solver.is_unchecked = true,
            Self::Newton(newton) => newton.is_unchecked = true,
        }
    }

    /// Solves a task on the machine's rows. It starts from each row's coefficient in an `earlier` fit,
    /// or else from whatever it last solved.
    pub fn solve(
        &mut self,
        formulation: Formulation,
        earlier: Option<&[f64]>,
        task: &Task,
        limits: Limits,
        watch: Watch<'_>,
    ) -> Result<(Function, Solve)> {
        match self {
            Self::Smo(solver) => formulation.solve(earlier, solver, task, limits, watch),
            Self::Newton(newton) => {
                if let Some(earlier) = earlier {
                    newton.start_from(task, formulation.penalty(), earlier, watch)?;
                }
                newton.solve(task, formulation.penalty(), limits, watch)
            }
        }
    }
}
