//! The settings of every estimator.

use std::marker::PhantomData;

use rkbs_kernel::space::{AnySpace, Exponent, IntoSpace};
use rkbs_kernel::{Input, Kernel, Point, SharedKernel};

use super::kinds::{
    AnyLoss, ByKernel, InSpace, Labels, Nu, OnTable, Penalised, Rule, Svm, Values, rule,
};
use crate::selection::Threshold;
use crate::{Basis, Class, Loss, Observer, Plan, Scaling};

/// The settings of a fit. Use it by a name such as [`Svc`](super::Svc), which has only the settings
/// that apply.
///
/// `R` marks the method, `W` a kernel or a space, and `Y` what is predicted.
#[derive(Clone)]
#[must_use]
pub struct Builder<R, W, Y, L, T: Input>(pub(super) Plan<L, T>, PhantomData<(R, W, Y)>);

impl<R: Rule, Y, L: Class, T: Input> Builder<R, ByKernel, Y, L, T> {
    /// An estimator with the given kernel and default settings.
    pub fn new(kernel: impl Kernel<T>) -> Self {
        Self::of(Plan::new(R::METHOD, Basis::Kernel(SharedKernel::new(kernel))))
    }
}

impl<R: Rule, Y, L: Class> Builder<R, InSpace, Y, L, Point> {
    /// An estimator in the given space, with default settings.
    pub fn new(space: impl IntoSpace) -> Self {
        Self::of(Plan::new(R::METHOD, Basis::Space(space.into())))
    }
}

impl<R: Rule, Y, L: Class> Builder<R, OnTable, Y, L, Point> {
    /// The table model with default settings.
    pub fn new() -> Self {
        Self::of(Plan::new(R::METHOD, AnySpace::table().into()))
    }

    /// Sets p, as `table:p=…` does. The nearer it is to 1, the fewer columns the model leans on.
    pub fn exponent(self, exponent: Exponent) -> Self {
        Self::of(Plan { basis: AnySpace::table().with_exponent(exponent).into(), ..self.0 })
    }
}

impl<R: Rule, Y, L: Class> Default for Builder<R, OnTable, Y, L, Point> {
    fn default() -> Self {
        Self::new()
    }
}

impl<R, W, Y, L: Class, T: Input> Builder<R, W, Y, L, T> {
    pub(super) fn of(plan: Plan<L, T>) -> Self {
        Self(plan, PhantomData)
    }

    /// Scales the features first, and keeps the scaler in the model. By default a table is
    /// standardised if its kernel or space leaves the width open, and plain points stay as they are.
    pub fn scaling(self, scaling: Scaling) -> Self {
        Self::of(Plan { scaling: Some(scaling), ..self.0 })
    }

    /// Sets the [gap](crate::Solve::gap) at which an SVM stops, and how finely a space's nodes are
    /// refined. The default is 1e-3, which a kernel regression multiplies by the targets' spread.
    /// A kernel with a smooth loss has 1e-6.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self::of(Plan { tolerance: Some(tolerance), ..self.0 })
    }

    /// Sets the seed of the folds behind probabilities, and of a space's sampled nodes. The default
    /// is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self::of(Plan { seed, ..self.0 })
    }

    /// Gives each row its group, such as its patient. Searches and the table model then judge by
    /// whole groups that they did not learn from.
    pub fn groups<G: Ord>(self, groups: impl IntoIterator<Item = G>) -> Self {
        Self::of(Plan { ties: self.0.ties.grouped(groups), ..self.0 })
    }

    /// Gives each row its time. Searches and the table model then judge by later rows.
    pub fn times(self, times: impl IntoIterator<Item = f64>) -> Self {
        Self::of(Plan { ties: self.0.ties.timed(times), ..self.0 })
    }

    /// Limits the threads of a fit. The default, 0, uses rayon's pool. No digit depends on it.
    pub fn threads(self, threads: usize) -> Self {
        Self::of(Plan { threads, ..self.0 })
    }

    /// Sets who hears of progress and may cancel.
    pub fn observer(self, observer: impl Observer) -> Self {
        Self::of(self.0.observed_by(observer))
    }
}

impl<R: Svm, W, Y, L: Class, T: Input> Builder<R, W, Y, L, T> {
    /// Whether to prepare the model's probabilities, or a regression's intervals. Except for a
    /// one-class SVM, that takes five more fits on four fifths of the rows. The default is not to.
    pub fn probability(self, probability: bool) -> Self {
        Self::of(Plan { probability, ..self.0 })
    }

    /// Limits the SMO steps of each solve, or with a smooth loss its passes over the kernel's
    /// matrix. The default is 30 million plus 300 per row.
    pub fn max_iterations(self, steps: u64) -> Self {
        Self::of(Plan { max_iterations: Some(steps), ..self.0 })
    }

    /// Sets the megabytes of kernel values to keep, over all threads. The default is 1,000, or a
    /// fifth of what the machine, the container or the process may hold if that is less. Memory is
    /// taken only as needed, and not at all where recomputing is as fast.
    pub fn cache_mb(self, megabytes: f64) -> Self {
        Self::of(Plan { cache_mb: Some(megabytes), ..self.0 })
    }
}

impl<R: Penalised, W, Y, L: Class, T: Input> Builder<R, W, Y, L, T> {
    /// Sets the penalty on errors. The default is 1, or with the epsilon or quantile loss the spread
    /// of the targets. The table model chooses its own.
    pub fn c(self, c: f64) -> Self {
        Self::of(Plan { c: Some(c), hard_margin: false, ..self.0 })
    }
}

impl<R: Nu, W, Y, L: Class, T: Input> Builder<R, W, Y, L, T> {
    /// Sets nu, above 0 and at most 1, and for classes at most twice the smaller one's share of any
    /// pair. The default is 0.5, or for a one-class SVM 0.05.
    pub fn nu(self, nu: f64) -> Self {
        Self::of(Plan { nu: Some(nu), ..self.0 })
    }
}

impl<R: AnyLoss, W, Y, L: Class, T: Input> Builder<R, W, Y, L, T> {
    /// Splits the rows into cells of about this many neighbours, and fits each exactly. The table model
    /// does so by itself past 40,000 rows. Other spaces have no cells.
    pub fn cell_rows(self, rows: usize) -> Self {
        Self::of(Plan { cell_rows: Some(rows), ..self.0 })
    }

    /// Sets what an error costs. The default is the hinge or the epsilon loss, or for the table model
    /// the logistic or the squared loss.
    pub fn loss(self, loss: Loss) -> Self {
        Self::of(Plan { loss: Some(loss), ..self.0 })
    }
}

impl<W, T: Input> Builder<rule::Svr, W, Values, (), T> {
    /// Sets the error that costs nothing. The default is a tenth of the spread of the targets.
    pub fn epsilon(self, epsilon: f64) -> Self {
        Self::of(Plan { epsilon: Some(epsilon), ..self.0 })
    }
}

impl<R, W, L: Class, T: Input> Builder<R, W, Labels, L, T> {
    /// Multiplies the weight of every row of one class. A class of weight zero is left out.
    pub fn class_weight(mut self, class: L, weight: f64) -> Self {
        self.0.class_weights.push((class, weight));
        self
    }

    /// Names the class of two that is looked for. The default is the rarer.
    pub fn positive(self, class: L) -> Self {
        Self::of(Plan { positive: Some(class), ..self.0 })
    }

    /// Chooses the score at which two classes part, on held-out rows. For any but the table model,
    /// that takes five more fits.
    pub fn threshold(self, goal: Threshold) -> Self {
        Self::of(Plan { threshold: Some(goal), ..self.0 })
    }

    /// Whether to weight the classes so that each has the same total, before any
    /// [`class_weight`](Self::class_weight). The default is not to.
    pub fn balanced(self, balanced: bool) -> Self {
        Self::of(Plan { balanced, ..self.0 })
    }
}

impl<L: Class, T: Input> Builder<rule::Svc, ByKernel, Labels, L, T> {
    /// With the linear kernel, whether to fit each class against the rest, and not each pair. The model
    /// then keeps only its weights.
    pub fn one_vs_rest(self, one_vs_rest: bool) -> Self {
        Self::of(Plan { one_vs_rest, ..self.0 })
    }

    /// Allows no margin error, in place of a penalty. If the classes overlap, the fit fails with
    /// [`ErrorKind::NotSeparable`](rkbs_kernel::ErrorKind).
    pub fn hard_margin(self) -> Self {
        Self::of(Plan { hard_margin: true, ..self.0 })
    }
}

impl<L: Class, T: Input> Builder<rule::ParzenDensity, ByKernel, Labels, L, T> {
    /// Sets the prior of every class, in place of any class weights. Only their ratios matter.
    pub fn priors(self, priors: impl IntoIterator<Item = (L, f64)>) -> Self {
        let class_weights = priors.into_iter().collect();
        Self::of(Plan { class_weights, balanced: true, has_priors: true, ..self.0 })
    }
}
