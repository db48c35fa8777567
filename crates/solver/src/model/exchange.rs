//! What a model needs on its way between Python and a file.

use rkbs_kernel::{Result, ensure};

use super::classifier::Head;
use super::{Classifier, Conventions, Functions, Means, Model, PipelineScaler};
use crate::Class;

#[doc(hidden)]
impl<L: Class> Model<L> {
    /// The same model with other labels for its classes, in the same order.
    pub fn with_labels<M: Class>(
        &self,
        classes: Vec<M>,
        conventions: Conventions,
    ) -> Result<Model<M>> {
        Ok(match self {
            Self::Classifier(Classifier { core, head }) => {
                let head = Head { classes, conventions, calibrations: head.calibrations.clone() };
                let mut model = Classifier { core: core.clone(), head };
                model.validate()?;
                model.into()
            }
            Self::Regressor(model) => model.clone().into(),
            Self::Detector(model) => model.clone().into(),
        })
    }

    /// Those of a classifier.
    pub fn conventions(&self) -> Conventions {
        if let Self::Classifier(model) = self {
            model.head.conventions
        } else {
            Conventions::default()
        }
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
        if let Functions::Expansion(expansion) | Functions::Means(Means { expansion, .. }) =
            &mut core.functions
        {
            expansion.make_precomputed();
            core.features = rows + 1;
        }
        self
    }

    /// Makes a model with a precomputed kernel take rows that have no serial number.
    pub fn with_plain_matrix(mut self) -> Self {
        self.core_mut().take_plain_matrix();
        self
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
