//! The choice of a metric by name.

use std::fmt;
use std::str::FromStr;

use rkbs_kernel::{Error, Result, error};

/// What cross-validation measures on the rows that it holds out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Metric {
    /// The share of right labels.
    Accuracy,
    /// The mean recall of the classes.
    BalancedAccuracy,
    /// With two classes, the F1 score of the last label. With more, the mean over the classes.
    F1,
    /// The [area under the ROC curve](super::auc) of the classifier's scores.
    Auc,
    /// The mean squared error of a regression. Lower is better.
    Mse,
    /// The share of the targets' variance that a regression explains.
    R2,
}

const NAMES: [(Metric, &str); 6] = [
    (Metric::Accuracy, "accuracy"),
    (Metric::BalancedAccuracy, "balanced-accuracy"),
    (Metric::F1, "f1"),
    (Metric::Auc, "auc"),
    (Metric::Mse, "mse"),
    (Metric::R2, "r2"),
];

impl Metric {
    /// Whether it judges numbers, not labels.
    pub fn is_for_regression(self) -> bool {
        matches!(self, Self::Mse | Self::R2)
    }

    /// Whether `score` is better than `other` by more than rounding.
    #[doc(hidden)]
    pub fn prefers(self, score: f64, other: f64) -> bool {
        let gain = if self == Self::Mse { other - score } else { score - other };
        gain > 1e-12 * score.abs()
    }
}

impl FromStr for Metric {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let name = text.to_lowercase().replace('_', "-").replace("roc-auc", "auc");
        let known = NAMES.iter().find(|entry| entry.1 == name).map(|entry| entry.0);
        let names = NAMES.map(|entry| entry.1).join(", ");
        known.ok_or_else(|| error!(Parameter, "there is no metric {text:?}; choose from {names}"))
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(NAMES.iter().find(|entry| entry.0 == *self).map_or("", |entry| entry.1))
    }
}
