//! A last look at a fit: whether it has learned anything, and whether its advice can be followed.

mod constant;
mod remedies;

use rkbs_kernel::{Batch, Input, Result, SharedKernel};

pub(crate) use self::remedies::Remedies;
use crate::model::Core;
use crate::training::{Classes, Options};
use crate::{Class, Classifier, Detector, Method, Regressor, Warning, WarningKind};

/// Runs a fit on the chosen threads, and reviews its model or its error.
pub(crate) struct Review<'a, T> {
    options: &'a Options,
    x: &'a Batch<T>,
    remedies: Remedies<'a>,
}

impl<'a, T: Input> Review<'a, T> {
    /// For a fit on inputs `x`, which has no kernel if it learns in a space.
    pub fn new(
        method: Method,
        kernel: Option<&SharedKernel<T>>,
        options: &'a Options,
        x: &'a Batch<T>,
    ) -> Self {
        Self { options, x, remedies: Remedies::new(method, kernel, options, x) }
    }

    pub fn classifier<L: Class>(
        &self,
        classes: &Classes<L>,
        fit: impl FnOnce() -> Result<Classifier<L, T>> + Send,
    ) -> Result<Classifier<L, T>> {
        self.run(|| {
            let mut model = fit()?;
            let constant = constant::classifier(&model, self.x, classes);
            model.core.settings.get_or_insert_default().record_class_weights(classes);
            self.finish(&mut model.core, constant);
            Ok(model)
        })
    }

    pub fn regressor(
        &self,
        y: &[f64],
        weights: &[f64],
        fit: impl FnOnce() -> Result<Regressor<T>> + Send,
    ) -> Result<Regressor<T>> {
        self.run(|| {
            let mut model = fit()?;
            let constant = constant::regressor(&model, self.x, y, weights);
            self.finish(&mut model.core, constant);
            Ok(model)
        })
    }

    pub fn detector(
        &self,
        weights: &[f64],
        fit: impl FnOnce() -> Result<Detector<T>> + Send,
    ) -> Result<Detector<T>> {
        self.run(|| {
            let mut model = fit()?;
            let constant = constant::detector(&model, self.x, weights);
            self.finish(&mut model.core, constant);
            Ok(model)
        })
    }

    fn run<M: Send>(&self, fit: impl FnOnce() -> Result<M> + Send) -> Result<M> {
        self.options.control.run(fit).map_err(|error| self.remedies.prune_error(&error))
    }

    fn finish(&self, core: &mut Core<T>, constant: Option<String>) {
        core.record_options(self.options);
        let report = &mut core.report;
        if report.warnings().iter().all(|known| known.kind() != WarningKind::ConstantModel) {
            let warning = constant.map(|message| Warning::new(WarningKind::ConstantModel, message));
            report.warnings_mut().extend(warning);
        }
        self.remedies.prune_report(report);
    }
}
