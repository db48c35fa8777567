//! Refusing a plan before any data is read.

use rkbs_kernel::{Input, Result, ensure, error};

use super::settings::Plan;
use crate::svm::formulation::Formulation;
use crate::{Class, Method};

impl<L: Class, T: Input> Plan<L, T> {
    /// Refuses a setting that the method would ignore, and a value out of range.
    pub fn check(&self) -> Result<()> {
        self.refuse_unused_settings()?;
        ensure!(
            self.c != Some(f64::INFINITY) || !self.takes("hard_margin"),
            Parameter,
            "`c` must be finite, but is inf; `hard_margin` allows no error"
        );
        self.validate()
    }

    /// Whether the method can learn with the kernel or space.
    pub fn is_possible(&self) -> bool {
        !self.basis.is_space() || self.method.learns_in_a_space()
    }

    /// Refuses a value out of range among the settings that the method takes.
    pub(crate) fn validate(&self) -> Result<()> {
        if !self.is_possible() {
            return Err(self.refusal("space", Method::learns_in_a_space));
        }
        self.formulation().map_or(Ok(()), Formulation::validate)?;
        self.options().validate().and(self.basis.validate())
    }

    fn refuse_unused_settings(&self) -> Result<()> {
        let given = [
            ("c", self.c.is_some()),
            ("hard_margin", self.hard_margin),
            ("nu", self.nu.is_some()),
            ("epsilon", self.epsilon.is_some()),
            ("probability", self.probability),
            ("class_weight", self.balanced || !self.class_weights.is_empty()),
            ("tolerance", self.tolerance.is_some()),
            ("max_iterations", self.max_iterations.is_some()),
            ("warm_start", self.warm_start.is_some()),
        ];
        let unused =
            given.into_iter().find(|&(setting, is_given)| is_given && !self.takes(setting));
        match unused.filter(|_| self.is_possible()) {
            Some((setting, _)) if self.method.takes(setting, false) => {
                let remedy = if setting == "hard_margin" { "; use a large `c`" } else { "" };
                Err(error!(Parameter, "`{setting}` does not apply to `space`{remedy}"))
            }
            Some((setting, _)) => Err(self.refusal(setting, |method| method.takes(setting, false))),
            None => Ok(()),
        }
    }

    fn refusal(&self, setting: &str, is_taken_by: impl Fn(Method) -> bool) -> rkbs_kernel::Error {
        let takers = Method::all().filter(|&method| is_taken_by(method));
        let takers = Vec::from_iter(takers.map(|method| method.to_string())).join(", ");
        let method = self.method;
        error!(Parameter, "`{setting}` does not apply to `method={method}`; it is for {takers}")
    }
}
