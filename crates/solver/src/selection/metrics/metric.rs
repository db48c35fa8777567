//! The choice of a metric by name.

use std::fmt;
use std::str::FromStr;

use rkbs_kernel::{Error, Result, Setting, ensure, error};
use serde::{Deserialize, Serialize};

/// What cross-validation measures on the rows that it holds out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Metric {
    /// The share of right labels.
    Accuracy,
    /// The mean recall of the classes.
    BalancedAccuracy,
    /// With two classes, the F1 score of the positive one. With more, the mean over the classes.
    F1,
    /// The [area under the ROC curve](super::auc) of the classifier's scores.
    Auc,
    /// The mean squared error of a regression. Lower is better.
    Mse,
    /// The share of the targets' variance that a regression explains.
    R2,
    /// Matthews' [correlation](super::Confusion::mcc) between true and predicted labels.
    Mcc,
    /// The [average precision](super::average_precision) of the classifier's scores.
    AveragePrecision,
    /// The [log loss](super::log_loss) of the classifier's probabilities, which every fit then
    /// prepares. Lower is better.
    LogLoss,
    /// The mean absolute error of a regression. Lower is better.
    Mae,
    /// The root of the mean squared error. Lower is better.
    Rmse,
    /// The mean quantile loss, at the q of the model's own loss or else at a half. Lower is better.
    Pinball,
}

/// What a metric asks of a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Evidence {
    Labels,
    Scores,
    Probabilities,
    Values,
}

const NAMES: [(Metric, &str); 12] = [
    (Metric::Accuracy, "accuracy"),
    (Metric::BalancedAccuracy, "balanced-accuracy"),
    (Metric::F1, "f1"),
    (Metric::Mcc, "mcc"),
    (Metric::Auc, "auc"),
    (Metric::AveragePrecision, "average-precision"),
    (Metric::LogLoss, "log-loss"),
    (Metric::Mse, "mse"),
    (Metric::Rmse, "rmse"),
    (Metric::Mae, "mae"),
    (Metric::Pinball, "pinball"),
    (Metric::R2, "r2"),
];

impl Metric {
    /// Whether it judges numbers, not labels.
    pub fn is_for_regression(self) -> bool {
        self.evidence() == Evidence::Values
    }

    /// Whether lower is better.
    pub fn is_loss(self) -> bool {
        matches!(self, Self::LogLoss | Self::Mse | Self::Rmse | Self::Mae | Self::Pinball)
    }

    /// Every metric.
    pub fn all() -> impl Iterator<Item = Self> {
        NAMES.iter().map(|entry| entry.0)
    }

    pub(crate) fn evidence(self) -> Evidence {
        match self {
            Self::Accuracy | Self::BalancedAccuracy | Self::F1 | Self::Mcc => Evidence::Labels,
            Self::Auc | Self::AveragePrecision => Evidence::Scores,
            Self::LogLoss => Evidence::Probabilities,
            Self::Mse | Self::Rmse | Self::Mae | Self::R2 | Self::Pinball => Evidence::Values,
        }
    }

    /// A detector's probabilities only rank its scores, so they have no loss worth knowing.
    pub(crate) fn suits_detector(self) -> bool {
        matches!(self.evidence(), Evidence::Labels | Evidence::Scores)
    }

    /// Refuses the metric unless it suits the subject, and names those that do.
    pub(crate) fn require(self, subject: &str, suits: impl Fn(Self) -> bool) -> Result<()> {
        let others = Self::all().filter(|&other| suits(other)).map(|other| other.to_string());
        let others = Vec::from_iter(others).join(", ");
        ensure!(
            suits(self),
            Parameter,
            (Setting::Metric.to(self), format!(" cannot judge {subject}")),
            hint = format!("use one of {others}")
        );
        Ok(())
    }

    /// Whether `score` is better than `other` by more than rounding.
    pub fn prefers(self, score: f64, other: f64) -> bool {
        let gain = if self.is_loss() { other - score } else { score - other };
        gain > 1e-12 * score.abs()
    }
}

impl FromStr for Metric {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let name = text.to_lowercase().replace('_', "-").replace("roc-auc", "auc");
        let known = NAMES.iter().find(|entry| entry.1 == name).map(|entry| entry.0);
        let names = NAMES.map(|entry| entry.1).join(", ");
        known.ok_or_else(|| {
            error!(Parameter, "there is no metric {text:?}", hint = format!("choose from {names}"))
        })
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(NAMES.iter().find(|entry| entry.0 == *self).map_or("", |entry| entry.1))
    }
}
