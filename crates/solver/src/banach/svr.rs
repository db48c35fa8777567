//! Support vector regression in a Banach space.

use std::sync::Arc;

use rkbs_kernel::space::Space;
use rkbs_kernel::{Batch, Point, Result, Samples};

use super::learned::Learned;
use super::machine::{self, Machine, options_in};
use super::term::Loss;
use crate::model::Core;
use crate::probability::probability_methods;
use crate::review::Review;
use crate::svm::calibrate::fold_numbers;
use crate::svm::fit::{Tasks, Whole};
use crate::svm::formulation::Formulation;
use crate::svm::{check_targets, noise_scale};
use crate::training::{Options, Training, row_weights, solver_methods};
use crate::{Method, Regressor, Report};

/// The regression that measures its function in the p-norm of a Banach space.
///
/// It minimises ‖f‖²/2 + C Σ max(0, |y − f(x) − offset| − epsilon), and is otherwise like
/// [`BanachSvc`](crate::BanachSvc). C and epsilon are in the units of the target.
#[derive(Clone)]
pub struct BanachSvr {
    pub(crate) space: Arc<dyn Space>,
    pub(crate) c: f64,
    pub(crate) epsilon: f64,
    pub(crate) options: Options,
}

impl BanachSvr {
    /// An estimator in the given space, with default settings.
    pub fn new(space: impl Space + 'static) -> Self {
        Self { space: Arc::new(space), c: 1.0, epsilon: 0.1, options: Options::default() }
    }

    /// Sets the penalty on errors. The default is 1.
    pub fn c(self, c: f64) -> Self {
        Self { c, ..self }
    }

    /// Sets the error that costs nothing. The default is 0.1.
    pub fn epsilon(self, epsilon: f64) -> Self {
        Self { epsilon, ..self }
    }

    solver_methods!();
    probability_methods!("Whether to estimate the [`Regressor::noise_scale`].");

    /// Learns from inputs `x` with targets `y`.
    pub fn fit(&self, x: &(impl Samples<Point> + ?Sized), y: &[f64]) -> Result<Regressor> {
        self.fit_path(x.batch(), y, None, &[self.c])?.remove(0)
    }

    /// Like [`fit`](Self::fit), with each row counting as often as its weight says.
    pub fn fit_weighted(
        &self,
        x: &(impl Samples<Point> + ?Sized),
        y: &[f64],
        weights: &[f64],
    ) -> Result<Regressor> {
        self.fit_path(x.batch(), y, Some(weights), &[self.c])?.remove(0)
    }

    pub(crate) fn check(&self) -> Result<()> {
        Formulation::Svr { c: self.c, epsilon: self.epsilon }.validate()?;
        self.options.validate().and(machine::validate(&self.space))
    }

    /// One model for each of the `penalties`, in the place of C.
    pub(crate) fn fit_path(
        &self,
        x: Batch,
        y: &[f64],
        weights: Option<&[f64]>,
        penalties: &[f64],
    ) -> Result<Vec<Result<Regressor>>> {
        self.check()?;
        let weights = row_weights(x.len(), y.len(), weights)?;
        check_targets(y)?;
        let options = &options_in(&self.space, &self.options);
        let training = Training::new(x.clone(), weights.clone(), options.scaling)?;
        let whole = Whole { targets: training.kept(y), weights: &training.weights };
        let one_class = vec![0; whole.targets.len()];
        let folds =
            options.probability.then(|| fold_numbers(&one_class, options.seed)).transpose()?;

        let mut machine = Machine::new(&self.space, &training, &whole, options);
        let mut fit = |c: f64| {
            let Learned { functions, solves, warnings, scorer, scorer_bytes } =
                machine.learn(Loss { c, epsilon: Some(self.epsilon) }, folds.as_deref())?;
            let noise = options
                .probability
                .then(|| noise_scale(&whole.task(0), scorer_bytes, options, &scorer));
            let report = Report::new(solves, [training.warnings.clone(), warnings].concat());
            let core = Core::new(Method::Svr, training.clone(), functions, report)
                .with_settings(Formulation::Svr { c, epsilon: self.epsilon }.settings());
            Ok(Regressor::new(core, noise.transpose()?))
        };
        let review = Review::new(Method::Svr, None, options, &x);
        Ok(penalties.iter().map(|&c| review.regressor(y, &weights, || fit(c))).collect())
    }
}
