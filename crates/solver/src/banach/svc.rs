//! The support vector classifier of a Banach space.

use std::sync::Arc;

use rkbs_kernel::space::Space;
use rkbs_kernel::{Batch, Point, Result};

use super::learned::Learned;
use super::machine::{self, Machine, options_in};
use super::term::Loss;
use crate::model::Core;
use crate::review::Review;
use crate::svm::ClassPairs;
use crate::svm::calibrate::{Calibrator, fold_numbers};
use crate::svm::formulation::Formulation;
use crate::training::{
    ClassWeights, Classes, Options, class_weight_methods, fit_methods, solver_methods,
};
use crate::{Class, Classifier, Method, Report};

/// The support vector classifier that measures its function in the p-norm of a Banach space.
///
/// For each pair of classes it minimises ‖f‖²/2 + C Σ max(0, 1 − y (f(x) + offset)). With p below 2
/// it learns which nodes matter, as its [`spectrum`](crate::NodeExpansion::spectrum) shows, or in a sum
/// which [parts](Classifier::learned_sum) do. The
/// [`tolerance`](Self::tolerance) bounds the relative duality gap of the very function in the model,
/// and a grid of nodes is refined until the objective changes by less than that too.
#[derive(Clone)]
pub struct BanachSvc<L> {
    pub(crate) space: Arc<dyn Space>,
    pub(crate) c: f64,
    pub(crate) class_weights: ClassWeights<L>,
    pub(crate) options: Options,
}

impl<L: Class> BanachSvc<L> {
    /// An estimator in the given space, with default settings.
    pub fn new(space: impl Space + 'static) -> Self {
        let (class_weights, options) = Default::default();
        Self { space: Arc::new(space), c: 1.0, class_weights, options }
    }

    /// Sets the penalty on margin errors. The default is 1.
    pub fn c(self, c: f64) -> Self {
        Self { c, ..self }
    }

    crate::probability::probability_methods!("Whether to calibrate [`Classifier::probabilities`].");
    class_weight_methods!();
    solver_methods!();
    fit_methods!(Point);

    fn fit_batch(&self, x: Batch, y: &[L], weights: Option<&[f64]>) -> Result<Classifier<L>> {
        self.fit_path(x, y, weights, &[self.c])?.remove(0)
    }

    pub(crate) fn check(&self) -> Result<()> {
        Formulation::Svc { c: self.c }.validate()?;
        self.options.validate().and(machine::validate(&self.space))
    }

    /// One model for each of the `penalties`, in the place of C.
    pub(crate) fn fit_path(
        &self,
        x: Batch,
        y: &[L],
        row_weights: Option<&[f64]>,
        penalties: &[f64],
    ) -> Result<Vec<Result<Classifier<L>>>> {
        self.check()?;
        let classes = Classes::new(x.len(), y, row_weights, &self.class_weights)?;
        let options = &options_in(&self.space, &self.options);
        let training = classes.training(x.clone(), options.scaling)?;
        let class_of_row = &training.kept(&classes.of_row);
        let row_weights = &training.kept_weights(row_weights);
        let pairs = &ClassPairs::new(&classes.labels, class_of_row, &training.weights);
        let folds =
            options.probability.then(|| fold_numbers(class_of_row, options.seed)).transpose()?;

        let mut machine = Machine::new(&self.space, &training, pairs, options);
        let mut fit = |c: f64| {
            let Learned { functions, solves, warnings, scorer, scorer_bytes } =
                machine.learn(Loss { c, epsilon: None }, folds.as_deref())?;
            let calibrator = Calibrator { pairs, class_of_row, row_weights, options };
            let calibrated = options.probability.then(|| calibrator.run(scorer_bytes, &scorer));
            let (sigmoids, doubt) = calibrated.transpose()?.unzip();
            let warnings = training.warnings.iter().cloned().chain(warnings).chain(doubt.flatten());
            let report = Report::new(solves, warnings.collect());
            let core = Core::new(Method::Svc, training.clone(), functions, report)
                .with_settings(Formulation::Svc { c }.settings());
            Ok(Classifier::new(core, classes.labels.clone()).calibrated(sigmoids))
        };
        let review = Review::new(Method::Svc, None, options, &x);
        Ok(penalties.iter().map(|&c| review.classifier(&classes, || fit(c))).collect())
    }
}
