//! Turning options and a training file into what the library fits.

use rkbs::Result;
use rkbs::data::{Label, Task};
use rkbs::results::ordinary_label;
use rkbs_kernel::{ensure, error};
use rkbs_solver::{Basis, Examples, Loss, Method, Plan, TargetKind, Targets};

use super::{OutlierOptions, TrainOptions, TrainingSet};
use crate::console;

impl TrainOptions {
    /// Refuses, before any data is read, what suits none of the methods that the label may choose.
    pub fn check(&self, named: Option<Method>, check: impl Fn(Method) -> Result<()>) -> Result<()> {
        if let (Some(method), Some(task)) = (named, self.task) {
            ensure!(
                method.target_kind() == usual_method(task).target_kind(),
                Parameter,
                "--task {task} does not apply to method {method}"
            );
        }
        match named.or(self.given_task().map(usual_method)) {
            Some(method) => check(method),
            None => check(usual_method(Task::Classify))
                .or_else(|refusal| check(usual_method(Task::Regress)).map_err(|_| refusal)),
        }
    }

    /// The task that was named, or else that of the loss.
    fn given_task(&self) -> Option<Task> {
        let of_loss =
            |loss: Loss| if loss.is_regression() { Task::Regress } else { Task::Classify };
        self.task.or(self.loss.map(of_loss))
    }

    /// The method that was named, or else the usual one for the task.
    pub fn method(&self, named: Option<Method>, set: &TrainingSet) -> Method {
        let judged = || {
            let (task, note) = set.data.labels()?.task();
            note.iter().for_each(console::tell);
            Some(task)
        };
        named.unwrap_or_else(|| {
            usual_method(self.given_task().or_else(judged).unwrap_or(Task::Classify))
        })
    }

    /// The plan that these options describe.
    pub fn plan(&self, method: Method, basis: Basis) -> Plan<Label> {
        Plan {
            loss: self.loss,
            c: self.c,
            hard_margin: self.hard_margin,
            nu: self.nu,
            epsilon: self.epsilon,
            balanced: self.class_weight.iter().any(|given| given.balanced),
            class_weights: self
                .class_weight
                .iter()
                .flat_map(|given| given.factors.clone())
                .collect(),
            positive: self.positive.as_deref().map(Label::new),
            threshold: self.threshold,
            cell_rows: self.cell_rows,
            one_vs_rest: self.one_vs_rest,
            probability: self.probability,
            tolerance: self.tol,
            max_iterations: self.max_iter,
            scaling: self.scale,
            cache_mb: self.cache_mb,
            seed: self.seed,
            ..Plan::new(method, basis)
        }
    }
}

impl TrainingSet {
    /// The rows, with their labels read as this method needs them.
    pub fn examples(&self, method: Method) -> Result<Examples<Label>> {
        let targets = match method.target_kind() {
            TargetKind::Classes => Targets::Classes(self.data.class_labels()?),
            TargetKind::Values => Targets::Values(self.data.targets()?),
            TargetKind::None => Targets::None,
        };
        Examples::new(self.points.clone().into(), targets, self.data.weights())
    }

    /// Like [`Self::examples`], with labels to judge even a one-class model by. It tells their notes.
    pub fn judged_examples(
        &self,
        method: Method,
        outliers: &OutlierOptions,
    ) -> Result<Examples<Label>> {
        let (examples, given) = (self.examples(method)?, outliers.given(method)?);
        examples.notes(&self.schema).iter().for_each(console::tell);
        let Some(labels) = self.data.labels().filter(|_| method == Method::OneClass) else {
            return Ok(examples);
        };
        let ordinary = given.or_else(|| ordinary_label(labels)).ok_or_else(|| {
            error!(
                Data,
                "a one-class model is judged against labels, but no label is on most rows",
                hint = "name that of the ordinary rows with --ordinary"
            )
        })?;
        console::note(format_args!("rows with a label other than {ordinary:?} count as outliers"));
        let flags = labels.to_vec().into_iter().map(|label| label == ordinary);
        Examples::new(
            self.points.clone().into(),
            Targets::Ordinary(flags.collect()),
            self.data.weights(),
        )
    }
}

fn usual_method(task: Task) -> Method {
    match task {
        Task::Classify => Method::Svc,
        Task::Regress => Method::Svr,
    }
}
