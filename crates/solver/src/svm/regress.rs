//! ε-SVR and ν-SVR.

use std::sync::Arc;

use rkbs_kernel::{Batch, Input, Kernel, Point, Result, Samples, SharedKernel, error};

use super::calibrate::Fold;
use super::fit::{Bound, Tasks, Whole};
use super::formulation::Formulation;
use super::held_out::{noise_scale, score_fold};
use super::warm_start::{WarmStart, warm_start_method};
use crate::probability::probability_methods;
use crate::review::Review;
use crate::smo::Watch;
use crate::training::{Options, Training, row_weights, solver_methods};
use crate::{Regressor, Warning, WarningKind};

pub(crate) const NO_SUPPORT: &str = "the model is constant, because all targets lie within epsilon and the \
    tolerance of one value; lower `epsilon`, lower `tolerance`, or scale the targets up";

/// Support vector regression, which ignores errors up to epsilon and penalises the rest by C.
#[derive(Clone)]
pub struct Svr<T: Input = Point> {
    pub(crate) kernel: SharedKernel<T>,
    pub(crate) options: Options,
    pub(crate) warm_start: Option<WarmStart<(), T>>,
    pub(crate) c: f64,
    pub(crate) epsilon: f64,
}

/// Support vector regression that finds its own epsilon, such that at most the share nu of the
/// rows has a larger error.
#[derive(Clone)]
pub struct NuSvr<T: Input = Point> {
    pub(crate) kernel: SharedKernel<T>,
    pub(crate) options: Options,
    pub(crate) warm_start: Option<WarmStart<(), T>>,
    pub(crate) c: f64,
    pub(crate) nu: f64,
}

macro_rules! regressor_methods {
    ($parameter:ident: $default:expr, $formulation:ident) => {
        /// An estimator with the given kernel and default settings.
        pub fn new(kernel: impl Kernel<T>) -> Self {
            Self {
                kernel: Arc::new(kernel),
                options: Options::default(),
                warm_start: None,
                c: 1.0,
                $parameter: $default,
            }
        }

        /// Sets the penalty on errors. The default is 1.
        pub fn c(self, c: f64) -> Self {
            Self { c, ..self }
        }

        /// Learns from inputs `x` with targets `y`.
        pub fn fit(&self, x: &(impl Samples<T> + ?Sized), y: &[f64]) -> Result<Regressor<T>> {
            self.fit_weighted(x, y, &vec![1.0; y.len()])
        }

        /// Like [`fit`](Self::fit), with each row counting as often as its weight says.
        pub fn fit_weighted(
            &self,
            x: &(impl Samples<T> + ?Sized),
            y: &[f64],
            weights: &[f64],
        ) -> Result<Regressor<T>> {
            let Self { kernel, options, warm_start, .. } = self;
            fit(kernel, self.formulation(), options, warm_start, x.batch(), y, weights)
        }

        pub(crate) fn formulation(&self) -> Formulation {
            Formulation::$formulation { c: self.c, $parameter: self.$parameter }
        }
    };
}

impl<T: Input> Svr<T> {
    regressor_methods!(epsilon: 0.1, Svr);
    solver_methods!();
    probability_methods!("Whether to estimate the [`Regressor::noise_scale`].");
    warm_start_method!(Regressor<T>, |_| &[]);

    /// Sets the error that costs nothing, in the units of the target. The default is 0.1.
    pub fn epsilon(self, epsilon: f64) -> Self {
        Self { epsilon, ..self }
    }
}

impl<T: Input> NuSvr<T> {
    regressor_methods!(nu: 0.5, NuSvr);
    solver_methods!();
    probability_methods!("Whether to estimate the [`Regressor::noise_scale`].");
    warm_start_method!(Regressor<T>, |_| &[]);

    /// Sets nu, above 0 and at most 1. The default is 0.5.
    pub fn nu(self, nu: f64) -> Self {
        Self { nu, ..self }
    }
}

pub(crate) fn check_targets(y: &[f64]) -> Result<()> {
    match y.iter().position(|target| !target.is_finite()) {
        Some(row) => Err(error!(Data, "targets must be finite, but row {row} has {}", y[row])),
        None => Ok(()),
    }
}

fn fit<T: Input>(
    kernel: &SharedKernel<T>,
    formulation: Formulation,
    options: &Options,
    warm_start: &Option<WarmStart<(), T>>,
    x: Batch<T>,
    y: &[f64],
    weights: &[f64],
) -> Result<Regressor<T>> {
    formulation.validate().and(options.validate()).and(kernel.validate())?;
    let weights = row_weights(x.len(), y.len(), Some(weights))?;
    check_targets(y)?;
    Review::new(formulation.method(), Some(kernel), options, &x).regressor(y, &weights, || {
        let mut bound =
            Bound::new(kernel, Training::new(x.clone(), weights.clone(), options.scaling)?)?;
        let task = Whole { targets: bound.training.kept(y), weights: &bound.training.weights };
        let starts = bound.starts(warm_start, formulation, &x, &[])?;
        let solved = bound.solve(formulation, &task, &starts, options)?;
        let predict = |fold: &Fold, bytes, watch: Watch<'_>| {
            score_fold(&*bound.gram, formulation, options, fold, bytes, watch)
        };
        let estimate = || noise_scale(&task.task(0), bound.cache_need(&task), options, predict);
        let noise_scale = options.probability.then(estimate).transpose()?;
        if solved[0].0.support.is_empty() {
            bound.training.warnings.push(Warning::new(WarningKind::ConstantModel, NO_SUPPORT));
        }
        Ok(Regressor::new(bound.into_core(formulation, solved), noise_scale))
    })
}
