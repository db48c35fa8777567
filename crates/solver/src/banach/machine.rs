//! The SVM of any Banach space, for classes and for regression.

use std::sync::Arc;

use rkbs_kernel::space::{Parts, Space};
use rkbs_kernel::{Point, Result};

use super::learned::Learned;
use super::on_nodes;
use super::sum::{self, SumLearner};
use super::term::Loss;
use crate::Scaling;
use crate::svm::fit::Tasks;
use crate::training::{Options, Training};

/// The options of a fit in this space. The table space has no use for raw ranges.
pub(super) fn options_in(space: &dyn Space, options: &Options) -> Options {
    match (space.sum_parts(), options.scaling) {
        (Some(Parts::Table), Scaling::None) => {
            Options { scaling: Scaling::Standard, ..options.clone() }
        }
        _ => options.clone(),
    }
}

/// Refuses a sum that no data could suit.
pub(super) fn validate(space: &dyn Space) -> Result<()> {
    if let Some(Parts::Given(sum)) = space.sum_parts() { sum.validate() } else { Ok(()) }
}

/// What a solve on this many rows may hold.
pub(crate) fn solve_bytes(space: &dyn Space, rows: usize) -> usize {
    match space.sum_parts() {
        Some(_) => sum::solve_bytes(rows),
        None => on_nodes::solve_bytes(rows),
    }
}

/// Fits one set of tasks. In a sum, each fit starts from the one before.
pub(super) struct Machine<'a> {
    space: &'a Arc<dyn Space>,
    training: &'a Training<Point>,
    tasks: &'a dyn Tasks,
    options: &'a Options,
    sum: Option<SumLearner<'a>>,
}

impl<'a> Machine<'a> {
    pub fn new(
        space: &'a Arc<dyn Space>,
        training: &'a Training<Point>,
        tasks: &'a dyn Tasks,
        options: &'a Options,
    ) -> Self {
        Self { space, training, tasks, options, sum: None }
    }

    /// `folds` gives each row's fold, if probabilities are wanted.
    pub fn learn(&mut self, loss: Loss, folds: Option<&'a [u32]>) -> Result<Learned<'a>> {
        let Self { space, training, tasks, options, .. } = *self;
        if space.sum_parts().is_none() {
            return on_nodes::learn(space, training, tasks, loss, options);
        }
        let fresh = || SumLearner::new(&**space, training, tasks, loss.epsilon.is_some(), options);
        let mut learner = self.sum.take().map_or_else(fresh, Ok)?;
        // After a failure its state is no start for another fit.
        let learned = learner.learn(loss, folds)?;
        self.sum = Some(learner);
        Ok(learned)
    }
}
