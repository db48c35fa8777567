//! What the file formats of other programs need: models from their parts, and classes in any order.

use rkbs_kernel::kernels::AnyKernel;
use rkbs_kernel::{Points, Result, Samples, Schema, SharedKernel};

use super::{Classifier, Core, Expansion, FitSettings, Function, Functions, Head, Method, Model};
use crate::Class;
use crate::class::{pair_number, pairs};
use crate::probability::Calibration;

/// An SVM of whose training nothing is known.
#[allow(missing_docs)]
pub struct Imported<L> {
    pub method: Method,
    pub kernel: AnyKernel,
    pub vectors: Points,
    pub features: usize,
    pub schema: Schema,
    pub functions: Vec<Function>,
    pub head: Head<L>,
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
        Model::from_parts(self.head, Core { schema: self.schema, ..core })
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
        self.classes = order.iter().map(|&class| self.classes()[class].clone()).collect();
        if let (Some(decision), [1, 0]) = (&mut self.decision, order) {
            decision.positive = 1 - decision.positive;
            decision.threshold.iter_mut().for_each(|cut| cut.score = -cut.score);
        }
        if let Some(old) = &mut self.calibrations {
            let turned =
                |(pair, sign): (usize, f64)| Calibration { b: sign * old[pair].b, ..old[pair] };
            *old = origins().map(turned).collect();
        }
        self
    }
}
