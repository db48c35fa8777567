//! The rows of one fit, made ready.

use rkbs_kernel::{Input, Result, ensure, error};

use super::examples::{Examples, Targets};
use super::settings::Plan;
use crate::Class;
use crate::model::Decision;
use crate::svm::calibrate::FOLDS;
use crate::svm::tasks::Tasks;
use crate::training::{Classes, Training};

/// The rows that have weight, encoded and scaled, and the problems that they pose.
pub(crate) struct Lesson<L, T> {
    pub training: Training<T>,
    pub tasks: Tasks,
    pub classes: Option<Classes<L>>,
    /// For each training input. Without classes, all are in the first.
    pub class_of_row: Vec<u32>,
    /// Likewise its weight, before any class weight.
    pub row_weights: Vec<f64>,
    /// Likewise its fold, if a plain model is to be calibrated.
    pub folds: Option<Vec<u32>>,
    pub decision: Option<Decision>,
}

impl<L: Class, T: Input> Lesson<L, T> {
    pub fn new(plan: &Plan<L, T>, examples: &Examples<L, T>) -> Result<Self> {
        let Examples { x, targets, weights } = examples;
        ensure!(weights.iter().any(|&weight| weight > 0.0), Data, "all weights are zero");
        let classes = match targets {
            Targets::Classes(y) => Some(classes(plan, y, weights)?),
            _ => None,
        };
        let all_weights = classes.as_ref().map_or(weights, |classes| &classes.weights);
        let mut training = Training::new(x.clone(), all_weights.clone(), plan.options().scaling)?;
        let mut class_of_row = vec![0; training.rows.len()];
        let weights_kept = training.weights.clone();
        let tasks = match (&classes, targets) {
            (Some(classes), _) => {
                training.warnings.extend_from_slice(&classes.warnings);
                class_of_row = training.kept(&classes.of_row);
                let tasks = Tasks::of_classes(&classes.labels, &class_of_row, weights_kept);
                match plan.one_vs_rest && plan.keeps_weights() && classes.labels.len() > 2 {
                    true => tasks.against_the_rest(training.kept(weights)),
                    false => tasks,
                }
            }
            (None, Targets::Values(y)) => Tasks::whole(training.kept(y), weights_kept),
            (None, _) => Tasks::whole(vec![1.0; weights_kept.len()], weights_kept),
        };
        let options = plan.options();
        let folds = (options.probability && !plan.basis.is_table_space()).then(|| {
            let (rows, ties) = (&training.rows, plan.ties.gather(&training.rows));
            let points = x.points().map(|points| points.gather(rows.iter().copied()));
            let units =
                ties.units(rows.len(), points.as_ref(), &|a, b| targets.agree(rows[a], rows[b]));
            ties.fold_numbers(units, &class_of_row, FOLDS, options.seed)
        });
        let decision =
            classes.as_ref().map(|classes| plan.decision(classes)).transpose()?.flatten();
        let (folds, row_weights) = (folds.transpose()?, training.kept(weights));
        Ok(Self { training, tasks, classes, class_of_row, row_weights, folds, decision })
    }

    /// The sorted labels, if there are classes.
    pub fn labels(&self) -> &[L] {
        self.classes.as_ref().map_or(&[], |classes| &classes.labels)
    }
}

fn classes<L: Class, T: Input>(plan: &Plan<L, T>, y: &[L], weights: &[f64]) -> Result<Classes<L>> {
    let by_class = plan.by_class();
    let classes = Classes::new(y.len(), y, Some(weights), &by_class)?;
    let lacks_prior = |label: &&L| plan.has_priors && !by_class.factors.contains_key(label);
    match classes.labels.iter().find(lacks_prior) {
        Some(label) => Err(error!(
            Parameter,
            "class {label:?} has no prior",
            hint = "give one for every class"
        )),
        None => Ok(classes),
    }
}
