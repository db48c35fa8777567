//! The settings that a model was fitted with.

use rkbs_kernel::{Error, Setting, error};
use serde::{Deserialize, Serialize};

use crate::{Loss, Scaling};

/// The values that a fit used, with every default filled in. A setting that had no effect is absent,
/// and so is all that depends on the machine.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[allow(missing_docs)]
pub struct FitSettings {
    /// Absent if it is the hinge or the epsilon loss of a plain SVM.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub loss: Option<Loss>,
    pub c: Option<f64>,
    pub hard_margin: bool,
    pub nu: Option<f64>,
    pub epsilon: Option<f64>,
    /// The factor on the rows of each of the model's classes, unless all are 1.
    pub class_weights: Vec<f64>,
    /// Whether those factors came from balancing the classes, and from nothing else.
    pub balanced: bool,
    /// Whether a factor of zero kept a class of the data out of the model.
    pub omits_classes: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub one_vs_rest: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offset_feature: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cell_rows: Option<usize>,
    pub probability: bool,
    pub tolerance: Option<f64>,
    pub max_iterations: Option<u64>,
    pub seed: Option<u64>,
    pub scaling: Scaling,
    /// What the rows went through, in turn, before the fit and its own scaling.
    pub pipeline: Vec<PipelineScaler>,
}

/// A scaler of scikit-learn, with its parameters under their own names.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase", deny_unknown_fields)]
#[allow(missing_docs)]
pub enum PipelineScaler {
    Standard { with_mean: bool, with_std: bool },
    MinMax { feature_range: [f64; 2] },
}

impl PipelineScaler {
    pub(super) fn scaling(self) -> Scaling {
        match self {
            Self::Standard { .. } => Scaling::Standard,
            Self::MinMax { .. } => Scaling::MinMax,
        }
    }
}

/// The refusal of a model that was trained without probabilities.
pub fn no_probabilities() -> Error {
    error!(Model, "the model has no probabilities", hint = ("train it with ", Setting::Probability))
}
