//! Refusing a plan before any data is read.

use rkbs_kernel::space::SharedSpace;
use rkbs_kernel::{Error, Input, Result, Setting, ensure, error};

use super::settings::Plan;
use crate::selection::Threshold;
use crate::svm::formulation::Formulation;
use crate::{Basis, Class, Loss, Method};

const LEAST_CELL_ROWS: usize = 10;

impl<L: Class, T: Input> Plan<L, T> {
    /// Refuses a setting that the method would ignore, and a value out of range.
    pub fn check(&self) -> Result<()> {
        self.refuse_unused_settings()?;
        ensure!(
            self.c != Some(f64::INFINITY) || !self.takes(Setting::HardMargin),
            Parameter,
            (Setting::C, " must be finite, but is inf"),
            hint = (Setting::HardMargin, " allows no error")
        );
        self.validate()
    }

    /// Whether the method can learn with the kernel or space.
    pub fn is_possible(&self) -> bool {
        (!self.basis.is_space() || self.method.learns_in_a_space()) && !self.is_smooth_on_nodes()
    }

    fn is_smooth_on_nodes(&self) -> bool {
        self.is_smooth() && matches!(self.basis, Basis::Space(SharedSpace::Nodes(_)))
    }

    fn validate_loss(&self, loss: Loss) -> Result<()> {
        let named = || Setting::Loss.to(loss);
        let (subject, method) = match loss.is_regression() {
            true => ("quantities", Method::Svr),
            false => ("classes", Method::Svc),
        };
        ensure!(
            method == self.method,
            Parameter,
            (named(), format!(" is for {subject}, and so for "), Setting::Method.to(method))
        );
        ensure!(
            loss == Loss::Hinge || !matches!(self.formulation(), Some(Formulation::HardMargin)),
            Parameter,
            (named(), " does not go with ", Setting::HardMargin),
            hint = ("use a large ", Setting::C)
        );
        ensure!(
            !self.is_smooth_on_nodes(),
            Parameter,
            (
                named(),
                " does not apply to a space with nodes, which takes hinge, epsilon or quantile"
            ),
            hint = "use a kernel, or a sum of kernels"
        );
        Ok(())
    }

    /// Refuses a value out of range among the settings that the method takes.
    pub(crate) fn validate(&self) -> Result<()> {
        self.given_loss().map_or(Ok(()), |loss| self.validate_loss(loss))?;
        if !self.is_possible() {
            return Err(self.refusal(Setting::Space, Method::learns_in_a_space));
        }
        self.formulation().map_or(Ok(()), Formulation::validate)?;
        self.threshold.map_or(Ok(()), Threshold::validate)?;
        self.validate_shortcuts()?;
        self.options().validate().and(self.basis.validate())
    }

    /// Refuses what does not go with the ways to a large fit.
    fn validate_shortcuts(&self) -> Result<()> {
        let linear = " needs the linear kernel and a finite C";
        ensure!(self.is_linear() || !self.one_vs_rest, Parameter, (Setting::OneVsRest, linear));
        let rows = self.cell_rows.unwrap_or(LEAST_CELL_ROWS);
        let fault = format!(" must be at least {LEAST_CELL_ROWS}, but is {rows}");
        ensure!(rows >= LEAST_CELL_ROWS, Parameter, (Setting::CellRows, fault));
        let in_cells =
            |setting, is_given| (Setting::CellRows, setting, self.cell_rows.is_some() && is_given);
        for (one, other, clash) in [
            (Setting::OneVsRest, Setting::Probability, self.one_vs_rest && self.probability),
            in_cells(Setting::OneVsRest, self.one_vs_rest),
            in_cells(Setting::HardMargin, self.hard_margin),
            in_cells(Setting::WarmStart, self.warm_start.is_some()),
        ] {
            ensure!(!clash, Parameter, (one, " does not go with ", other));
        }
        Ok(())
    }

    fn refuse_unused_settings(&self) -> Result<()> {
        let given = [
            (Setting::Loss, self.loss.is_some()),
            (Setting::C, self.c.is_some()),
            (Setting::HardMargin, self.hard_margin),
            (Setting::Nu, self.nu.is_some()),
            (Setting::Epsilon, self.epsilon.is_some()),
            (Setting::Positive, self.positive.is_some()),
            (Setting::Threshold, self.threshold.is_some()),
            (Setting::OneVsRest, self.one_vs_rest),
            (Setting::CellRows, self.cell_rows.is_some()),
            (Setting::Probability, self.probability),
            (Setting::ClassWeight, self.balanced || !self.class_weights.is_empty()),
            (Setting::Tolerance, self.tolerance.is_some()),
            (Setting::MaxIterations, self.max_iterations.is_some()),
            (Setting::WarmStart, self.warm_start.is_some()),
        ];
        let unused = given.into_iter().find(|(it, is_given)| *is_given && !self.takes(*it));
        let Some((setting, _)) = unused.filter(|_| self.is_possible()) else { return Ok(()) };
        let takes = |method: Method| method.takes(setting, false);
        let not_in_space = error!(Parameter, (setting, " does not apply to ", Setting::Space));
        Err(match setting {
            _ if !takes(self.method) => self.refusal(setting, takes),
            Setting::Epsilon => {
                let loss = Setting::Loss.to(self.loss.unwrap_or(Loss::AutoEpsilon));
                error!(Parameter, (setting, " does not apply to ", loss))
            }
            Setting::HardMargin => not_in_space.hint(("use a large ", Setting::C)),
            _ => not_in_space,
        })
    }

    fn refusal(&self, setting: Setting, is_taken_by: impl Fn(Method) -> bool) -> Error {
        let takers = Method::all().filter(|&method| is_taken_by(method));
        let takers = Vec::from_iter(takers.map(|method| method.to_string())).join(", ");
        let message = (setting, " does not apply to ", Setting::Method.to(self.method));
        error!(Parameter, message, hint = format!("it is for {takers}"))
    }
}
