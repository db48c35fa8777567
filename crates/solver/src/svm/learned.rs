//! What any method, with a kernel or in a space, hands to the fit that called it.

use std::any::Any;

use rkbs_kernel::{Input, Point};

use super::calibrate::FoldScorer;
use crate::model::Functions;
use crate::{Solve, Warning};

pub(crate) struct Learned<'a, T: Input = Point> {
    /// One for each task.
    pub functions: Functions<T>,
    pub solves: Vec<Solve>,
    pub warnings: Vec<Warning>,
    /// How an SVM scores the rows that it did not learn from, for probabilities.
    pub scorer: Option<FoldScorer<'a>>,
}

impl<T: Input> Learned<'_, T> {
    /// Of a method that solves nothing.
    pub fn directly(functions: Functions<T>, warnings: Vec<Warning>) -> Self {
        Self { functions, solves: Vec::new(), warnings, scorer: None }
    }
}

impl<'a> Learned<'a> {
    /// The same, for a caller that has found its inputs `T` to be points.
    pub fn of_inputs<T: Input>(self) -> Learned<'a, T> {
        let Self { functions, solves, warnings, scorer } = self;
        let functions = (Box::new(functions) as Box<dyn Any>).downcast().expect("T is Point");
        Learned { functions: *functions, solves, warnings, scorer }
    }
}
