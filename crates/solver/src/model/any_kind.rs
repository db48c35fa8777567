//! A classifier, a regressor or a detector.

use std::borrow::Cow;

use rkbs_kernel::{Input, Point, Result};

use super::core::model_methods;
use super::{Classifier, Core, Detector, Regressor};
use crate::Class;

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

impl<L: Class, T: Input> Model<L, T> {
    model_methods!(through core());

    /// Whether its kernel is precomputed, and its [`features`](Self::features) do not count the
    /// serial number of a row. Queries may then have one or not.
    #[doc(hidden)]
    pub fn takes_plain_matrix(&self) -> bool {
        self.core().plain_matrix
    }

    /// Whether it is a classifier or a detector that can give probabilities.
    pub fn has_probabilities(&self) -> bool {
        match self {
            Self::Classifier(model) => model.has_probabilities(),
            Self::Regressor(_) => false,
            Self::Detector(model) => model.has_probabilities(),
        }
    }

    /// Refuses stored parts that are inconsistent.
    pub(crate) fn validate(&mut self) -> Result<()> {
        match self {
            Self::Classifier(model) => model.validate(),
            Self::Regressor(model) => model.validate(),
            Self::Detector(model) => model.validate(),
        }
    }

    /// The same model, taking the features that its encoder makes in place of a table's columns.
    #[doc(hidden)]
    pub fn of_encoded(&self) -> Cow<'_, Self> {
        let encoder = self.scaler().encoder();
        if encoder.is_identity() {
            return Cow::Borrowed(self);
        }
        let mut model = self.clone();
        let core = model.core_mut();
        core.features = encoder.features(core.features);
        core.schema = encoder.schema(&core.schema);
        core.scaler = self.scaler().clone().without_encoder();
        Cow::Owned(model)
    }

    pub(crate) fn core(&self) -> &Core<T> {
        match self {
            Self::Classifier(Classifier { core, .. })
            | Self::Regressor(Regressor { core, .. })
            | Self::Detector(Detector { core, .. }) => core,
        }
    }

    pub(crate) fn core_mut(&mut self) -> &mut Core<T> {
        match self {
            Self::Classifier(Classifier { core, .. })
            | Self::Regressor(Regressor { core, .. })
            | Self::Detector(Detector { core, .. }) => core,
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
