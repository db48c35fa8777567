//! A classifier, a regressor or a detector.

use rkbs_kernel::{Input, Point, Result, check, ensure};
use serde::{Deserialize, Serialize};

use super::core::model_methods;
use super::{Classifier, Conventions, Core, Decision, Detector, Regressor, TargetKind};
use crate::Class;
use crate::intervals::Intervals;
use crate::probability::{Calibration, Marks};

/// A model of any kind, for when only the file knows which.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Model<L, T: Input = Point> {
    /// It predicts labels.
    Classifier(Classifier<L, T>),
    /// It predicts numbers.
    Regressor(Regressor<T>),
    /// It flags outliers.
    Detector(Detector<T>),
}

/// What each kind of model has beyond its core, as a file holds it.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[allow(missing_docs)]
pub enum Head<L> {
    Classifier {
        classes: Vec<L>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        calibrations: Option<Vec<Calibration>>,
        #[serde(default, skip_serializing_if = "Conventions::are_native")]
        conventions: Conventions,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        decision: Option<Decision>,
    },
    Regressor {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        noise_scale: Option<f64>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        intervals: Option<Intervals>,
    },
    Detector {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        marks: Option<Marks>,
    },
}

impl<L: Class, T: Input> Model<L, T> {
    model_methods!(core in Self::Classifier(Classifier { core, .. })
        | Self::Regressor(Regressor { core, .. })
        | Self::Detector(Detector { core, .. }));

    /// Refuses parts that are inconsistent.
    pub(super) fn from_parts(head: Head<L>, mut core: Core<T>) -> Result<Self> {
        match head {
            Head::Classifier { classes, calibrations, conventions, decision } => {
                let mut model = Classifier { core, classes, calibrations, conventions, decision };
                model.validate().map(|()| model.into())
            }
            Head::Regressor { noise_scale, intervals } => {
                check::non_negative("the noise scale", noise_scale.unwrap_or(0.0))?;
                let is_sound = intervals.iter().all(Intervals::is_sound);
                ensure!(
                    is_sound,
                    Model,
                    "its intervals need rising quantiles and a positive scale"
                );
                core.validate(TargetKind::Values, 1)
                    .map(|()| Regressor { core, noise_scale, intervals }.into())
            }
            Head::Detector { marks } => {
                let is_sound = marks.is_none_or(|marks| marks.0.is_sorted());
                ensure!(is_sound, Model, "the marks of its probabilities do not rise");
                core.validate(TargetKind::None, 1).map(|()| Detector { core, marks }.into())
            }
        }
    }

    pub(super) fn into_parts(self) -> (Head<L>, Core<T>) {
        match self {
            Self::Classifier(Classifier { core, classes, calibrations, conventions, decision }) => {
                (Head::Classifier { classes, calibrations, conventions, decision }, core)
            }
            Self::Regressor(Regressor { core, noise_scale, intervals }) => {
                (Head::Regressor { noise_scale, intervals }, core)
            }
            Self::Detector(Detector { core, marks }) => (Head::Detector { marks }, core),
        }
    }
}

impl<L, T: Input> From<Classifier<L, T>> for Model<L, T> {
    fn from(model: Classifier<L, T>) -> Self {
        Self::Classifier(model)
    }
}

impl<L, T: Input> From<Regressor<T>> for Model<L, T> {
    fn from(model: Regressor<T>) -> Self {
        Self::Regressor(model)
    }
}

impl<L, T: Input> From<Detector<T>> for Model<L, T> {
    fn from(model: Detector<T>) -> Self {
        Self::Detector(model)
    }
}
