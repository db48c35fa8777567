//! The methods, with the targets and settings that each takes.

use std::fmt;
use std::str::FromStr;

use rkbs_kernel::{Error, Result, Setting, error};
use serde::{Deserialize, Serialize};

/// The way a model was learned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Method {
    /// The support vector classifier with a penalty C.
    Svc,
    /// The ν support vector classifier.
    NuSvc,
    /// Support vector regression with a given epsilon.
    Svr,
    /// ν support vector regression.
    NuSvr,
    /// The one-class SVM.
    OneClass,
    /// The nearest mean embedding.
    Parzen,
    /// The class of highest prior × kernel density.
    ParzenDensity,
}

const METHODS: [(Method, &str); 7] = [
    (Method::Svc, "svc"),
    (Method::NuSvc, "nu-svc"),
    (Method::Svr, "svr"),
    (Method::NuSvr, "nu-svr"),
    (Method::OneClass, "one-class"),
    (Method::Parzen, "parzen"),
    (Method::ParzenDensity, "parzen-density"),
];

/// What a method learns about each row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TargetKind {
    /// A label.
    Classes,
    /// A number.
    Values,
    /// Nothing: it learns where the rows lie.
    None,
}

impl Method {
    /// What the method learns about each row.
    #[doc(hidden)]
    pub fn target_kind(self) -> TargetKind {
        match self {
            Self::Svc | Self::NuSvc | Self::Parzen | Self::ParzenDensity => TargetKind::Classes,
            Self::Svr | Self::NuSvr => TargetKind::Values,
            Self::OneClass => TargetKind::None,
        }
    }

    /// Whether it learns a number for each row.
    pub fn is_regression(self) -> bool {
        self.target_kind() == TargetKind::Values
    }

    pub(crate) fn learns_in_a_space(self) -> bool {
        matches!(self, Self::Svc | Self::Svr | Self::Parzen)
    }

    /// Whether a setting has any effect, with a kernel or in a space.
    pub(crate) fn takes(self, setting: Setting, is_in_a_space: bool) -> bool {
        let is_svm = !matches!(self, Self::Parzen | Self::ParzenDensity);
        match setting {
            Setting::C => matches!(self, Self::Svc | Self::Svr | Self::NuSvr),
            Setting::Loss => matches!(self, Self::Svc | Self::Svr),
            Setting::HardMargin => self == Self::Svc && !is_in_a_space,
            Setting::Nu => matches!(self, Self::NuSvc | Self::NuSvr | Self::OneClass),
            Setting::Epsilon => self == Self::Svr,
            Setting::ClassWeight => matches!(self, Self::Svc | Self::NuSvc | Self::ParzenDensity),
            Setting::Positive | Setting::Threshold => self.target_kind() == TargetKind::Classes,
            Setting::OneVsRest => self == Self::Svc && !is_in_a_space,
            Setting::CellRows => matches!(self, Self::Svc | Self::Svr) && !is_in_a_space,
            Setting::Probability => self != Self::Parzen,
            Setting::Tolerance => is_svm || is_in_a_space,
            Setting::MaxIterations => is_svm,
            Setting::WarmStart => is_svm && !is_in_a_space,
            _ => true,
        }
    }

    pub(crate) fn all() -> impl Iterator<Item = Self> {
        METHODS.iter().map(|entry| entry.0)
    }
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let known = METHODS.iter().find(|entry| entry.1 == text).map(|entry| entry.0);
        let names = METHODS.map(|entry| entry.1).join(", ");
        known.ok_or_else(|| {
            error!(Parameter, "there is no method {text:?}", hint = format!("choose from {names}"))
        })
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(METHODS.iter().find(|entry| entry.0 == *self).map_or("", |entry| entry.1))
    }
}
