//! Writing the settings of a fit into its model.

use rkbs_kernel::Input;

use super::{Classes, Options};
use crate::FitSettings;
use crate::model::Core;

impl<T: Input> Core<T> {
    /// Records the options that had an effect.
    pub fn record_options(&mut self, options: &Options) {
        let functions = &self.functions;
        let is_in_a_space = functions.expansion().is_none_or(|expansion| expansion.sum.is_some());
        let takes = |setting| self.method.takes(setting, is_in_a_space);
        self.settings = Some(FitSettings {
            probability: options.probability,
            tolerance: takes("tolerance").then_some(options.tolerance),
            max_iterations: options.max_iterations.filter(|_| takes("max_iterations")),
            seed: (is_in_a_space || options.probability).then_some(options.seed),
            scaling: self.scaler.scaling(),
            ..self.settings.take().unwrap_or_default()
        });
    }
}

impl FitSettings {
    pub(crate) fn record_class_weights<L>(&mut self, classes: &Classes<L>) {
        if classes.factors.iter().any(|&factor| factor != 1.0) {
            self.class_weights.clone_from(&classes.factors);
        }
        self.balanced = classes.are_only_balanced;
        self.omits_classes = classes.are_some_omitted;
    }
}
