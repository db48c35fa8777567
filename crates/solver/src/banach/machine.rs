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

/// Fits one set of tasks. In a sum, each fit starts from the one before.
pub(crate) struct Machine<'a> {
    space: &'a SharedSpace,
    training: &'a Training<Point>,
    tasks: &'a dyn Tasks,
    options: &'a Options,
    sum: Option<SumLearner<'a>>,
}

impl<'a> Machine<'a> {
    pub fn new(
        space: &'a SharedSpace,
        training: &'a Training<Point>,
        tasks: &'a dyn Tasks,
        options: &'a Options,
    ) -> Self {
        Self { space, training, tasks, options, sum: None }
    }

    /// `folds` gives each row's fold, if probabilities are wanted.
    pub fn learn(&mut self, penalty: Penalty, folds: Option<&'a [u32]>) -> Result<Learned<'a>> {
        let Self { space, training, tasks, options, .. } = *self;
        if let SharedSpace::Nodes(space) = space {
            return on_nodes::learn(space, training, tasks, penalty, options);
        }
        let fresh =
            || SumLearner::new(space, training, tasks, penalty.loss.is_regression(), options);
        let mut learner = self.sum.take().map_or_else(fresh, Ok)?;
        // After a failure its state is no start for another fit.
        let learned = learner.learn(penalty, folds)?;
        self.sum = Some(learner);
        Ok(learned)
    }
}
