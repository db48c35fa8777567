//! From a plan and its examples to a model: the one path of every fit.

use std::borrow::Cow;

use rkbs_kernel::space::SharedSpace;
use rkbs_kernel::{Batch, Input, Result, Setting, SharedKernel, adapted, error, gram};

use super::basis::Basis;
use super::constant;
use super::examples::Examples;
use super::lesson::Lesson;
use super::settings::Plan;
use crate::banach;
use crate::intervals::Intervals;
use crate::linear::{self, Objective};
use crate::model::Core;
use crate::probability::{Calibration, Marks, laplace_scale};
use crate::svm::calibrate::Calibrator;
use crate::svm::fit::Bound;
use crate::svm::formulation::Formulation;
use crate::svm::learned::Learned;
use crate::svm::machine::Machine;
use crate::svm::misses;
use crate::training::{Classes, Options, Training};
use crate::{
    Class, Classifier, Detector, FitSettings, Loss, Method, Model, Regressor, Report, TargetKind,
    Warning, WarningKind, parzen,
};

const NO_MARKS: &str = "the model has no probabilities, because they need five training rows on \
    each side of the boundary";

impl<L: Class, T: Input> Plan<L, T> {
    /// Learns a model.
    pub fn fit(&self, examples: &Examples<L, T>) -> Result<Model<L, T>> {
        self.validate()?;
        let numbered = self.numbered(examples)?;
        let fit = || Self::fit_each(&[self.resolve(&numbered)], &numbered)?.remove(0);
        let mut model = self.options().control.run(fit)?;
        if model.core().background.is_none() {
            model.core_mut().keep_background(&numbered.x, &numbered.weights)?;
        }
        if let Cow::Owned(_) = numbered {
            model.core_mut().take_plain_matrix();
        }
        Ok(model)
    }

    /// Fits resolved plans that differ only in C. In a sum of kernels, each starts from the one before.
    pub(crate) fn fit_each(
        plans: &[Self],
        examples: &Examples<L, T>,
    ) -> Result<Vec<Result<Model<L, T>>>> {
        let options = &plans[0].options();
        let pruned = |error| plans[0].pruned(error, &examples.x);
        if let Basis::Space(space @ SharedSpace::Table(_)) = &plans[0].basis {
            return Ok(plans
                .iter()
                .map(|it| it.fit_table(space, examples).map_err(pruned))
                .collect());
        }
        let lesson = &Lesson::new(&plans[0], examples).map_err(pruned)?;
        let models = match &plans[0].basis {
            Basis::Space(space) => Self::fit_in_space(plans, space, lesson, options)?,
            Basis::Kernel(kernel) => {
                Vec::from_iter(plans.iter().map(|plan| plan.fit_kernel(kernel, lesson, examples)))
            }
        };
        let review = |(model, plan): (Result<Model<L, T>>, &Self)| {
            let held_out =
                |model: &Classifier<L, T>| plan.cross_validated(examples, model.classes());
            let model = plan.thresholded(model.map_err(pruned)?, held_out)?;
            Ok(plan.reviewed(model, examples, lesson.classes.as_ref()))
        };
        Ok(models.into_iter().zip(plans).map(review).collect())
    }

    /// The model, with a warning if it has learned nothing from the examples.
    pub(crate) fn reviewed(
        &self,
        mut model: Model<L, T>,
        examples: &Examples<L, T>,
        classes: Option<&Classes<L>>,
    ) -> Model<L, T> {
        let is_own_choice =
            self.basis.is_table_space() && self.takes(Setting::C) && self.c.is_none();
        let constant = constant::warning(&model, examples, classes, is_own_choice);
        let report = &mut model.core_mut().report;
        if report.warnings().iter().all(|known| known.kind() != WarningKind::ConstantModel) {
            report.warnings_mut().extend(constant);
        }
        self.prune_report(report, &examples.x);
        model
    }

    /// The bytes of cache that a fit on these inputs could use. A kernel that they do not suit needs
    /// none: the fit will say what is wrong.
    pub(crate) fn cache_need(&self, x: &Batch<T>) -> usize {
        match (&self.basis, self.formulation()) {
            (_, None) => 0,
            _ if self.keeps_weights() => 0,
            (Basis::Space(space), _) => banach::solve_bytes(space, x.len()),
            (Basis::Kernel(kernel), Some(formulation)) => adapted(kernel, x).map_or(0, |kernel| {
                Machine::cache_need(&*gram::bind(&kernel, x), x.len(), formulation.penalty().loss)
            }),
        }
    }

    fn fit_kernel(
        &self,
        kernel: &SharedKernel<T>,
        lesson: &Lesson<L, T>,
        examples: &Examples<L, T>,
    ) -> Result<Model<L, T>> {
        let options = &self.options();
        let training = lesson.training.clone();
        let Some(formulation) = self.formulation() else {
            let means = lesson.classes.as_ref().map_or_else(Vec::new, Classes::means);
            let (training, functions) = match self.method {
                Method::Parzen => parzen::nearest_mean(kernel, training, means, &options.control)?,
                _ => parzen::densities(kernel, training, means, &options.control)?,
            };
            return self.model(lesson, &training, Learned::directly(functions, Vec::new()));
        };
        if let Some(training) = training.of_points().filter(|_| self.keeps_weights()) {
            let (penalty, offset_feature) = (formulation.penalty(), self.offset_feature);
            let objective = Objective { penalty, offset_feature, epsilon: self.squared_epsilon() };
            let learned = linear::learn(training, &lesson.tasks, objective, options)?;
            return self.model(lesson, &lesson.training, learned.of_inputs());
        }
        let bound = Bound::new(kernel, training)?;
        if let Some(cell_rows) = self.cell_rows.filter(|&rows| rows < bound.training.rows.len()) {
            let learned = bound.learn_in_cells(formulation, &lesson.tasks, cell_rows, options)?;
            return self.model(lesson, &bound.training, learned);
        }
        let starts = match &self.warm_start {
            Some(earlier) => {
                earlier.starts(self.method, &examples.x, &bound.training.rows, lesson.labels())?
            }
            None => Vec::new(),
        };
        self.model(
            lesson,
            &bound.training,
            bound.learn(formulation, &lesson.tasks, &starts, options)?,
        )
    }

    /// The error that a squared loss ignores.
    fn squared_epsilon(&self) -> Option<f64> {
        self.epsilon.filter(|_| self.offset_feature.is_some() && self.loss == Some(Loss::Squared))
    }

    fn fit_in_space(
        plans: &[Self],
        space: &SharedSpace,
        lesson: &Lesson<L, T>,
        options: &Options,
    ) -> Result<Vec<Result<Model<L, T>>>> {
        let training =
            lesson.training.of_points().ok_or_else(|| error!(Data, "a space takes points"))?;
        let mut learn =
            banach::learner(space, training, &lesson.tasks, lesson.folds.as_deref(), options);
        let fit = |plan: &Self| {
            let learned = match plan.formulation() {
                Some(formulation) => learn(formulation.penalty())?,
                None => {
                    let means = lesson.classes.as_ref().map_or_else(Vec::new, Classes::means);
                    banach::nearest_mean(space, training, means, options)?
                }
            };
            plan.model(lesson, &lesson.training, learned.of_inputs())
        };
        Ok(plans.iter().map(fit).collect())
    }

    /// Gives learned functions their labels, their probabilities and the record of their fit.
    pub(super) fn model(
        &self,
        lesson: &Lesson<L, T>,
        training: &Training<T>,
        learned: Learned<'_, T>,
    ) -> Result<Model<L, T>> {
        let Learned { functions, solves, warnings, scorer } = learned;
        let Lesson { tasks, row_weights, decision, .. } = lesson;
        let folds = lesson.folds.as_deref().unwrap_or_default();
        let options = &self.options();
        let scorer = scorer.filter(|_| options.probability);
        let mut warnings = [training.warnings.clone(), warnings].concat();
        let mut core = Core::new(self.method, training, functions);
        core.settings = Some(self.record(lesson.classes.as_ref()));
        let mut model: Model<L, T> = match self.method.target_kind() {
            TargetKind::Classes => {
                let calibrator = Calibrator { pairs: tasks, folds, row_weights, options };
                let (calibrations, doubt) =
                    scorer.map(|scorer| calibrator.run(&scorer)).transpose()?.unzip();
                warnings.extend(doubt.flatten());
                let odds =
                    lesson.classes.as_ref().filter(|_| self.learns_odds() && !tasks.are_by_class());
                let calibrations =
                    calibrations.or(odds.map(|it| Calibration::of_odds(&it.factors)));
                if self.method == Method::Parzen {
                    warnings.extend(parzen::unused_class_weights(&self.by_class()));
                }
                Classifier {
                    calibrations,
                    decision: *decision,
                    ..Classifier::new(core, lesson.labels().to_vec())
                }
                .into()
            }
            TargetKind::Values => {
                let misses = scorer.map(|scorer| misses(&tasks.task(0), folds, &scorer, options));
                let misses = misses.transpose()?;
                // To a kernel of the user's own, the points may be mere serial numbers.
                let is_own = core.functions.expansion().is_some_and(|it| it.kernel().is_none());
                let features =
                    training.inputs.points().filter(|_| !is_own && !core.is_precomputed());
                let intervals = misses.as_ref().and_then(|it| Intervals::fit(it, features));
                Regressor { core, noise_scale: misses.as_deref().map(laplace_scale), intervals }
                    .into()
            }
            TargetKind::None if self.probability => {
                let scores = core.training_values(&training.inputs, &options.control)?;
                let marks =
                    Marks::fit(scores.into_iter().zip(row_weights.iter().copied()).collect());
                if marks.is_none() {
                    let warning = Warning::new(WarningKind::Probabilities, NO_MARKS);
                    warnings.push(
                        warning.hint(("move ", Setting::Nu, " towards 0.5")).hint("add rows"),
                    );
                }
                Detector { core, marks }.into()
            }
            TargetKind::None => Detector { core, marks: None }.into(),
        };
        model.core_mut().report = match self.formulation() {
            Some(formulation) => formulation.report(solves, warnings),
            None => Report::new(solves, warnings),
        };
        Ok(model)
    }

    /// The settings that had an effect, as a model file keeps them.
    pub(crate) fn record(&self, classes: Option<&Classes<L>>) -> FitSettings {
        let options = self.options();
        let factors = classes.map(|classes| &classes.factors[..]).unwrap_or_default();
        let is_weighted = factors.iter().any(|&factor| factor != 1.0);
        let penalty = self.formulation().map(Formulation::penalty);
        let hard_margin = matches!(self.formulation(), Some(Formulation::HardMargin));
        let is_plain = |loss: &Loss| matches!(loss, Loss::Hinge | Loss::Epsilon(_));
        let loss = penalty.map(|penalty| penalty.loss);
        FitSettings {
            loss: loss.filter(|loss| !is_plain(loss) || self.basis.is_table_space()),
            c: penalty.map(|penalty| penalty.c).filter(|_| self.takes(Setting::C) && !hard_margin),
            hard_margin,
            nu: self.formulation().and_then(Formulation::nu),
            epsilon: loss
                .and_then(Loss::epsilon)
                .filter(|_| self.method == Method::Svr)
                .or(self.squared_epsilon()),
            class_weights: if is_weighted { factors.to_vec() } else { Vec::new() },
            balanced: self.balanced && self.class_weights.is_empty(),
            omits_classes: classes.is_some_and(|classes| classes.are_some_omitted),
            one_vs_rest: self.one_vs_rest,
            offset_feature: self.offset_feature,
            cell_rows: self.cell_rows,
            probability: self.probability,
            tolerance: self.takes(Setting::Tolerance).then_some(options.tolerance),
            max_iterations: self.max_iterations.filter(|_| self.takes(Setting::MaxIterations)),
            seed: (self.basis.is_space() || options.probability || self.threshold.is_some())
                .then_some(self.seed),
            scaling: options.scaling,
            pipeline: Vec::new(),
        }
    }
}
