//! What an SVM in any kind of space hands to its estimator.

use rkbs_kernel::{Point, Result};

use crate::model::Functions;
use crate::smo::Watch;
use crate::svm::calibrate::Fold;
use crate::{Solve, Warning};

/// Learns from a fold's rows within a budget of bytes, and gives the values at those held out.
pub(super) type FoldScorer<'a> =
    Box<dyn Fn(&Fold, usize, Watch<'_>) -> Result<Vec<f64>> + Sync + 'a>;

pub(super) struct Learned<'a> {
    /// One for each task.
    pub functions: Functions<Point>,
    pub solves: Vec<Solve>,
    pub warnings: Vec<Warning>,
    /// For probabilities, with the most bytes that it can use.
    pub scorer: FoldScorer<'a>,
    pub scorer_bytes: usize,
}
