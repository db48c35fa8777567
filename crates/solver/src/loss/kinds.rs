//! The losses, and their names.

use std::fmt;
use std::str::FromStr;

use rkbs_kernel::{Error, Result, Setting, Spec, check, ensure, error};
use serde::{Deserialize, Serialize};

/// What it costs that a function has the value f where the target is y. A class has y = ±1.
///
/// It parses from and prints as a SPEC, such as `squared-hinge`, `huber:delta=2` or `quantile:q=0.9`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
#[non_exhaustive]
pub enum Loss {
    /// max(0, 1 − y f).
    Hinge,
    /// max(0, 1 − y f)².
    SquaredHinge,
    /// ln(1 + exp(−y f)).
    Logistic,
    /// max(0, |y − f| − ε).
    Epsilon(f64),
    /// (y − f)².
    Squared,
    /// (y − f)² within δ, and 2δ |y − f| − δ² beyond.
    Huber(f64),
    /// q (y − f) where that is positive, and otherwise (1 − q) (f − y).
    Quantile(f64),
    /// [`Epsilon`](Self::Epsilon), with the estimator's epsilon or its default.
    AutoEpsilon,
    /// [`Huber`](Self::Huber), with half the spread of the targets as δ.
    AutoHuber,
}

/// What each name means without a parameter.
const BARE: [Loss; 7] = [
    Loss::Hinge,
    Loss::SquaredHinge,
    Loss::Logistic,
    Loss::AutoEpsilon,
    Loss::Squared,
    Loss::AutoHuber,
    Loss::Quantile(0.5),
];

impl Loss {
    /// The error that costs a regression nothing. Other losses have none.
    pub(crate) fn epsilon(self) -> Option<f64> {
        match self {
            Self::Epsilon(epsilon) => Some(epsilon),
            _ => None,
        }
    }

    /// Whether it is a loss of quantities, and not of classes.
    pub fn is_regression(self) -> bool {
        !matches!(self, Self::Hinge | Self::SquaredHinge | Self::Logistic)
    }

    /// Whether it has a slope everywhere. The others are piecewise linear.
    pub(crate) fn is_smooth(self) -> bool {
        !matches!(self, Self::Hinge | Self::Epsilon(_) | Self::AutoEpsilon | Self::Quantile(_))
    }

    /// What a regression pays for y − f.
    pub(crate) fn of_error(self, error: f64) -> f64 {
        match self {
            Self::Epsilon(epsilon) => (error.abs() - epsilon).max(0.0),
            Self::Quantile(q) => (q * error).max((q - 1.0) * error),
            Self::Huber(delta) if error.abs() > delta => delta * (2.0 * error.abs() - delta),
            _ => error * error,
        }
    }

    /// The same loss with one parameter set, if it has one of that name.
    pub(crate) fn with_parameter(self, key: &str, value: f64) -> Option<Self> {
        match (self, key) {
            (Self::Epsilon(_) | Self::AutoEpsilon, "epsilon") => Some(Self::Epsilon(value)),
            (Self::Huber(_) | Self::AutoHuber, "delta") => Some(Self::Huber(value)),
            (Self::Quantile(_), "q") => Some(Self::Quantile(value)),
            _ => None,
        }
    }

    pub(crate) fn validate(self) -> Result<()> {
        match self {
            Self::Epsilon(epsilon) => check::non_negative(Setting::Epsilon, epsilon),
            Self::Huber(delta) => check::positive("delta", delta),
            Self::Quantile(q) => {
                ensure!(
                    q > 0.0 && q < 1.0,
                    Parameter,
                    "q must be above 0 and below 1, but is {q:?}"
                );
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn spec(self) -> Spec {
        match self {
            Self::Hinge => Spec::new("hinge"),
            Self::SquaredHinge => Spec::new("squared-hinge"),
            Self::Logistic => Spec::new("logistic"),
            Self::AutoEpsilon | Self::Epsilon(_) => {
                Spec::new("epsilon").with("epsilon", self.epsilon())
            }
            Self::Squared => Spec::new("squared"),
            Self::AutoHuber => Spec::new("huber"),
            Self::Huber(delta) => Spec::new("huber").with("delta", delta),
            Self::Quantile(q) => Spec::new("quantile").with("q", q),
        }
    }
}

impl FromStr for Loss {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let spec: Spec = text.replace('_', "-").parse()?;
        let name = spec.name();
        let mut loss =
            BARE.into_iter().find(|loss| loss.spec().name() == name).ok_or_else(|| {
                let names = BARE.map(|loss| loss.spec().name().to_owned()).join(", ");
                error!(
                    Parameter,
                    "there is no loss {name:?}",
                    hint = format!("choose from {names}")
                )
            })?;
        for (key, value) in spec.parameters() {
            loss = loss.with_parameter(key, *value).ok_or_else(|| {
                let hint = "those with one are written as epsilon:epsilon=1, huber:delta=1 and quantile:q=0.9";
                error!(Parameter, "the {name} loss has no parameter {key:?}", hint = hint)
            })?;
        }
        loss.validate().map(|()| loss)
    }
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.spec().to_string())
    }
}

impl TryFrom<String> for Loss {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Loss> for String {
    fn from(loss: Loss) -> Self {
        loss.to_string()
    }
}
