//! The one-class SVM.

use std::sync::Arc;

use rkbs_kernel::{Batch, Input, Kernel, Point, Result, Samples, SharedKernel};

use super::fit::{Bound, Whole};
use super::formulation::Formulation;
use super::warm_start::{WarmStart, warm_start_method};
use crate::probability::Marks;
use crate::review::Review;
use crate::training::{Options, Training, row_weights, solver_methods};
use crate::{Detector, Method, Warning, WarningKind};

const NO_MARKS: &str = "the model has no probabilities, because they need five training rows on \
    each side of the boundary; move `nu` towards 0.5, or add rows";

/// Learns the region that holds most of the inputs, in order to flag outliers.
///
/// At most the share nu of the training rows is flagged: rows on the boundary count as inside.
#[derive(Clone)]
pub struct OneClassSvm<T: Input = Point> {
    pub(crate) kernel: SharedKernel<T>,
    pub(crate) options: Options,
    pub(crate) warm_start: Option<WarmStart<(), T>>,
    pub(crate) nu: f64,
}

impl<T: Input> OneClassSvm<T> {
    /// An estimator with the given kernel and default settings.
    pub fn new(kernel: impl Kernel<T>) -> Self {
        Self { kernel: Arc::new(kernel), options: Options::default(), warm_start: None, nu: 0.05 }
    }

    /// Sets nu, above 0 and at most 1. The default is 0.05.
    pub fn nu(self, nu: f64) -> Self {
        Self { nu, ..self }
    }

    /// Whether to prepare [`Detector::probabilities`], from the scores of the training rows. The
    /// default is not to.
    pub fn probability(mut self, probability: bool) -> Self {
        self.options.probability = probability;
        self
    }

    solver_methods!();
    warm_start_method!(Detector<T>, |_| &[]);

    /// Learns from inputs `x`.
    pub fn fit(&self, x: &(impl Samples<T> + ?Sized)) -> Result<Detector<T>> {
        self.fit_batch(x.batch(), None)
    }

    /// Like [`fit`](Self::fit), with each row counting as often as its weight says.
    pub fn fit_weighted(
        &self,
        x: &(impl Samples<T> + ?Sized),
        weights: &[f64],
    ) -> Result<Detector<T>> {
        self.fit_batch(x.batch(), Some(weights))
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let formulation = Formulation::OneClass { nu: self.nu };
        formulation.validate().and(self.options.validate()).and(self.kernel.validate())
    }

    fn fit_batch(&self, x: Batch<T>, weights: Option<&[f64]>) -> Result<Detector<T>> {
        self.validate()?;
        let formulation = Formulation::OneClass { nu: self.nu };
        let options = &self.options;
        let weights = row_weights(x.len(), x.len(), weights)?;
        Review::new(Method::OneClass, Some(&self.kernel), options, &x).detector(&weights, || {
            let mut bound = Bound::new(
                &self.kernel,
                Training::new(x.clone(), weights.clone(), options.scaling)?,
            )?;
            let weights = &bound.training.weights;
            let starts = bound.starts(&self.warm_start, formulation, &x, &[])?;
            let solved = bound.solve(
                formulation,
                &Whole { targets: vec![1.0; weights.len()], weights },
                &starts,
                options,
            )?;
            let mut marks = None;
            if options.probability {
                let rows = Vec::from_iter(0..weights.len() as u32);
                let watch = |gap| options.control.report(1, 1, gap);
                let scores = super::held_out::values(&*bound.gram, &solved[0].0, &rows, &watch)?;
                marks = Marks::fit(scores.into_iter().zip(weights.iter().copied()).collect());
                if marks.is_none() {
                    bound
                        .training
                        .warnings
                        .push(Warning::new(WarningKind::Probabilities, NO_MARKS));
                }
            }
            Ok(Detector::new(bound.into_core(formulation, solved), marks))
        })
    }
}
