//! Turning options and a training file into what the library fits.

use rkbs::Result;
use rkbs::data::Label;
use rkbs::results::ordinary_label;
use rkbs_kernel::error;
use rkbs_solver::{Basis, Examples, Method, Plan, TargetKind, Targets};

use super::{OutlierOptions, TrainOptions, TrainingSet};
use crate::console;

impl TrainOptions {
    /// The plan that these options describe.
    pub fn plan(&self, method: Method, basis: Basis) -> Plan<Label> {
        Plan {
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
