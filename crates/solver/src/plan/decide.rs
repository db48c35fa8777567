//! The positive class of a fit, and its threshold.

use rkbs_kernel::{Input, Result, Setting, ensure, error};

use super::examples::{Examples, Targets};
use super::settings::Plan;
use crate::model::Decision;
use crate::probability::Scored;
use crate::selection::Validation;
use crate::training::Classes;
use crate::{Class, Classifier, Model};

impl<L: Class, T: Input> Plan<L, T> {
    /// The positive class that a fit on these examples would have.
    pub(crate) fn positive_class(&self, examples: &Examples<L, T>) -> Result<Option<L>> {
        let Targets::Classes(y) = &examples.targets else { return Ok(None) };
        let classes = Classes::new(y.len(), y, Some(&examples.weights), &self.by_class())?;
        Ok(self.decision(&classes)?.map(|it| classes.labels[it.positive].clone()))
    }

    /// The decision between two classes, as yet without a threshold. More classes have none.
    pub(crate) fn decision(&self, classes: &Classes<L>) -> Result<Option<Decision>> {
        let [first, second] = &classes.labels[..] else {
            let fault = format!(" needs two classes, but there are {}", classes.labels.len());
            ensure!(self.threshold.is_none(), Parameter, (Setting::Threshold, &fault));
            ensure!(self.positive.is_none(), Parameter, (Setting::Positive, fault));
            return Ok(None);
        };
        let positive = match &self.positive {
            Some(label) => classes.labels.binary_search(label).map_err(|_| {
                let fault =
                    format!(" names {label:?}, but the classes are {first:?} and {second:?}");
                error!(Parameter, (Setting::Positive, fault))
            })?,
            None => classes.rarer,
        };
        Ok(Some(Decision { positive, is_named: self.positive.is_some(), threshold: None }))
    }

    /// Gives the model any threshold that was asked for. `held_out` finds the rows to choose it on.
    pub(super) fn thresholded(
        &self,
        mut model: Model<L, T>,
        held_out: impl FnOnce(&Classifier<L, T>) -> Result<Vec<Scored>>,
    ) -> Result<Model<L, T>> {
        if let (Some(goal), Model::Classifier(model)) = (self.threshold, &mut model)
            && let Some(decision) = model.decision
        {
            let mut cut = goal.choose(&held_out(model)?, decision.positive)?;
            let of_positive = |later: f64| if decision.positive == 1 { later } else { 1.0 - later };
            cut.probability = model.probability_at(cut.score).map(of_positive);
            model.decision = Some(Decision { threshold: Some(cut), ..decision });
        }
        Ok(model)
    }

    /// The rows of these two classes, each scored by a fit that did not learn from it.
    pub(super) fn cross_validated(
        &self,
        examples: &Examples<L, T>,
        classes: &[L],
    ) -> Result<Vec<Scored>> {
        let folds =
            Validation { seed: self.seed, ..Validation::default() }.split(examples, &self.ties)?.0;
        let plain = Self { threshold: None, probability: false, warm_start: None, ..self.clone() };
        let of_fold = |plan: &Self, fold: usize| {
            // A fold may take as long as the whole fit, so it must hear of a wish to stop.
            let rows = folds.training(fold);
            let plan = Self {
                observer: self.observer.clone(),
                ties: self.ties.gather(&rows),
                ..plan.clone()
            };
            let model = Self::fit_each(&[plan], &examples.gather(&rows))?.remove(0)?;
            let Examples { x, targets, weights, .. } = examples.gather(folds.held_out(fold));
            let (Model::Classifier(model), Targets::Classes(y)) = (model, targets) else {
                return Ok(Vec::new());
            };
            let rows = model.scores(&x)?.into_iter().zip(y).zip(weights);
            let rows = rows.filter(|((_, label), weight)| *weight > 0.0 && classes.contains(label));
            let scored =
                |((score, label), weight)| Scored { score, is_later: label == classes[1], weight };
            Ok(rows.map(scored).collect())
        };
        let scored = plain.map_folds(examples, &folds, of_fold);
        Ok(scored.map_err(|cause| cause.context("choosing the threshold"))?.concat())
    }
}
