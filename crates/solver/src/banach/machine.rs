//! The SVM of any Banach space, for classes and for regression.

use rkbs_kernel::space::SharedSpace;
use rkbs_kernel::{Point, Result};

use super::on_nodes;
use super::sum::{self, SumLearner};
use crate::loss::Penalty;
use crate::svm::learned::Learned;
use crate::svm::tasks::Tasks;
use crate::training::{Options, Training};

/// What a solve on this many rows may hold.
pub(crate) fn solve_bytes(space: &SharedSpace, rows: usize) -> usize {
    match space {
        SharedSpace::Nodes(_) => on_nodes::solve_bytes(rows),
        SharedSpace::Sum(_) | SharedSpace::Table(_) => sum::solve_bytes(rows),
    }
}

/// Fits the tasks for one penalty after another. In a sum, each fit starts from the one before.
/// `folds` gives each row's fold, if probabilities are wanted.
pub(crate) fn learner<'a>(
    space: &'a SharedSpace,
    training: &'a Training<Point>,
    tasks: &'a Tasks,
    folds: Option<&'a [u32]>,
    options: &'a Options,
) -> impl FnMut(Penalty) -> Result<Learned<'a>> {
    let mut last = None;
    move |penalty| {
        let space = match space {
            SharedSpace::Nodes(space) => {
                return on_nodes::learn(space, training, tasks, penalty, options);
            }
            SharedSpace::Sum(sum) => sum,
            SharedSpace::Table(_) => unreachable!("the table model has a fit of its own"),
        };
        let fresh = || SumLearner::new(space, training, tasks, penalty, options);
        let mut learner = last.take().map_or_else(fresh, Ok)?;
        // After a failure its state is no start for another fit.
        let learned = learner.learn(penalty, folds)?;
        last = Some(learner);
        Ok(learned)
    }
}
