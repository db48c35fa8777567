//! Turning options and a training file into what the library fits.

use rkbs::Result;
use rkbs::data::Label;
use rkbs_solver::{AnyEstimator, Basis, Examples, Method, TargetKind, Targets};

use super::{TrainOptions, TrainingSet};

impl TrainOptions {
    /// The estimator that these options describe.
    pub fn estimator(&self, basis: &Basis) -> AnyEstimator<Label> {
        AnyEstimator {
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
            scaling: self.scale.unwrap_or_default(),
            cache_mb: Some(self.cache_mb),
            seed: self.seed,
            ..AnyEstimator::new(self.method, basis.clone())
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
        Ok(Examples { points: self.points.clone(), targets, weights: self.weights.clone() })
    }
}
