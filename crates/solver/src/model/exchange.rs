//! What the programs, Python and the files of LIBSVM need of a model, and users do not.

use std::borrow::Cow;

use rkbs_kernel::{Result, ensure};

use super::{
    Classifier, Conventions, Decision, FitSettings, Functions, Head, Means, Model, PipelineScaler,
};
use crate::{Class, Marks};

#[doc(hidden)]
impl<L: Class> Model<L> {
    /// The same model with other labels for its classes, in the same order.
    pub fn with_labels<M: Class>(
        &self,
        classes: Vec<M>,
        conventions: Conventions,
    ) -> Result<Model<M>> {
        Ok(match self {
            Self::Classifier(Classifier { core, calibrations, decision, .. }) => {
                let head = Head::Classifier {
                    classes,
                    conventions,
                    calibrations: calibrations.clone(),
                    decision: *decision,
                };
                Model::from_parts(head, core.clone())?
            }
            Self::Regressor(model) => model.clone().into(),
            Self::Detector(model) => model.clone().into(),
        })
    }

    /// Those of a classifier.
    pub fn conventions(&self) -> Conventions {
        if let Self::Classifier(model) = self { model.conventions } else { Conventions::default() }
    }

    /// That of a classifier of two classes, if its file tells.
    pub fn decision(&self) -> Option<Decision> {
        if let Self::Classifier(model) = self { model.decision } else { None }
    }

    /// Those of a detector that has probabilities.
    pub fn marks(&self) -> Option<Marks> {
        if let Self::Detector(model) = self { model.marks } else { None }
    }

    /// The settings of the fit, if they are known.
    pub fn settings(&self) -> Option<&FitSettings> {
        self.core().settings.as_ref()
    }

    /// Whether its kernel is precomputed, and its [`features`](Self::features) do not count the
    /// serial number of a row. Queries may then have one or not.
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

    /// The same model, taking the features that its encoder makes in place of a table's columns.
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

    /// The model that first turns each column into (value − shift) / divisor.
    pub fn after_scaling(
        mut self,
        scaler: PipelineScaler,
        shifts: &[f64],
        divisors: &[f64],
    ) -> Result<Self> {
        let core = self.core_mut();
        let columns = core.features;
        ensure!(
            [shifts.len(), divisors.len()] == [columns; 2],
            Data,
            "the scaler has {} columns, but the model takes {columns}",
            shifts.len()
        );
        core.scaler = core.scaler.after(scaler.scaling(), shifts, divisors)?;
        core.scaler.validate(columns)?;
        if let Some(settings) = &mut core.settings {
            settings.pipeline.insert(0, scaler);
        }
        Ok(self)
    }

    /// Turns a model whose inputs were the serial numbers of this many rows into one that takes
    /// the rows of a precomputed kernel.
    pub fn into_precomputed(mut self, rows: usize) -> Self {
        let core = self.core_mut();
        if let Functions::Expansion(expansion)
        | Functions::Means(Means { expansion, .. })
        | Functions::Densities(super::Densities { expansion }) = &mut core.functions
        {
            expansion.make_precomputed();
            (core.features, core.background) = (rows + 1, None);
        }
        self
    }

    /// Makes a model with a precomputed kernel take rows that have no serial number.
    pub fn with_plain_matrix(mut self) -> Self {
        self.core_mut().take_plain_matrix();
        self
    }

    /// Whether it is linear and keeps only its weights, and then whether those are of each class against
    /// the rest.
    pub fn keeps_weights(&self) -> Option<bool> {
        self.core().functions.weights().map(|weights| weights.by_class)
    }

    /// Whether its kernel was learned from a table's columns.
    pub fn is_table_model(&self) -> bool {
        self.core().functions.table().is_some()
    }

    /// For a table model, its kernel and functions as its file holds them.
    pub fn table_functions(&self) -> Option<&impl serde::Serialize> {
        self.core().functions.table()
    }

    /// For a table model, the constant in the value of each pair of classes.
    pub fn table_offsets(&self) -> Option<Vec<f64>> {
        self.core().functions.table().map(|table| table.offsets())
    }

    /// For a rule of the nearest mean, the distance between the means of each pair of classes.
    pub fn mean_distances(&self) -> Option<&[f64]> {
        if let Functions::Means(means) = &self.core().functions {
            Some(&means.distances)
        } else {
            None
        }
    }
}
