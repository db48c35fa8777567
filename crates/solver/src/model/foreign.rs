//! What the file formats of other programs need: models from their parts, and classes in any order.

use rkbs_kernel::kernels::AnyKernel;
use rkbs_kernel::{Points, Result, Samples, Schema, SharedKernel};

use super::{
    Classifier, Core, Detector, Expansion, FitSettings, Function, Functions, Method, Model,
    Regressor, TargetKind,
};
use crate::Class;
use crate::class::{pair_number, pairs};
use crate::probability::{Calibration, Marks};

/// An SVM of whose training nothing is known. Each kind of model ignores the fields of the others.
#[allow(missing_docs)]
pub struct Imported<L> {
    pub method: Method,
    pub kernel: AnyKernel,
    pub vectors: Points,
    pub features: usize,
    pub schema: Schema,
    pub functions: Vec<Function>,
    pub classes: Vec<L>,
    pub calibrations: Option<Vec<Calibration>>,
    pub noise_scale: Option<f64>,
    pub marks: Option<Marks>,
}

impl<L: Class> Imported<L> {
    /// The model, unless the parts are inconsistent.
    pub fn into_model(self) -> Result<Model<L>> {
        let rows = Vec::from_iter(0..self.vectors.len());
        let expansion = Expansion::new(
            SharedKernel::new(self.kernel),
            &self.vectors.batch(),
            &rows,
            self.functions,
        );
        let core = Core::plain(self.method, self.features, Functions::Expansion(expansion));
        let core = Core { schema: self.schema, ..core };
        let mut model: Model<L> = match self.method.target_kind() {
            TargetKind::Classes => {
                Classifier::new(core, self.classes).calibrated(self.calibrations).into()
            }
            TargetKind::Values => Regressor::new(core, self.noise_scale).into(),
            TargetKind::None => Detector::new(core, self.marks).into(),
        };
        model.validate().map(|()| model)
    }
}

impl<L: Class> Classifier<L> {
    /// An SVM with its old class `order[k]` in place `k`. A pair whose classes change sides changes
    /// its sign.
    #[doc(hidden)]
    pub fn reordered(mut self, order: &[usize]) -> Self {
        let origin =
            |(first, second): (usize, usize)| pair_number(order.len(), order[first], order[second]);
        let origins = || pairs(order.len()).map(origin);
        if let Some(expansion) = self.expansion() {
            let function = |(pair, sign): (usize, f64)| {
                let Function { support, coefficients, offset } = &expansion.functions()[pair];
                let coefficients = coefficients.iter().map(|value| sign * value).collect();
                Function { support: support.clone(), coefficients, offset: sign * offset }
            };
            self.core.functions = Functions::Expansion(Expansion::new(
                expansion.shared_kernel().clone(),
                expansion.support(),
                expansion.support_rows(),
                origins().map(function).collect(),
            ));
        }
        self.core.report.rearrange(origins().map(|origin| origin.0));
        if let Some(FitSettings { class_weights, .. }) = &mut self.core.settings {
            *class_weights =
                order.iter().filter_map(|&class| class_weights.get(class).copied()).collect();
        }
        self.head.classes = order.iter().map(|&class| self.classes()[class].clone()).collect();
        let calibrations = self.calibrations().map(|old| {
            origins()
                .map(|(pair, sign)| Calibration::new(old[pair].a, sign * old[pair].b))
                .collect()
        });
        self.calibrated(calibrations)
    }
}
