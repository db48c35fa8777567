//! Keeping only the remedies that a user can follow.
//!
//! The code that meets a trouble knows neither the method nor its settings. So it ends its message
//! with a semicolon and every remedy that might help, each a clause between commas.

use rkbs_kernel::spelling::respell;
use rkbs_kernel::{Batch, Domain, Error, Input, Points, SharedKernel};

use crate::scale::{Column, columns};
use crate::training::Options;
use crate::{Method, Report, Scaling, Warning};

/// What one fit leaves its user to change.
pub(crate) struct Remedies<'a> {
    method: Method,
    /// The inputs, if the fit could have scaled them and did not.
    unscaled: Option<&'a Points>,
}

impl<'a> Remedies<'a> {
    pub fn new<T: Input>(
        method: Method,
        kernel: Option<&SharedKernel<T>>,
        options: &Options,
        x: &'a Batch<T>,
    ) -> Self {
        let may_scale = kernel.is_none_or(|kernel| kernel.known_properties().domain == Domain::Any);
        let unscaled = x.points().filter(|_| may_scale && options.scaling == Scaling::None);
        Self { method, unscaled }
    }

    pub fn prune_error(&self, error: &Error) -> Error {
        Error::new(error.kind(), self.prune(&error.to_string()))
    }

    pub fn prune_report(&self, report: &mut Report) {
        for warning in report.warnings_mut() {
            *warning = Warning::new(warning.kind(), self.prune(&warning.to_string()));
        }
    }

    fn prune(&self, message: &str) -> String {
        let Some((cause, remedies)) = message.rsplit_once("; ") else { return message.into() };
        let all = remedies.split(", ").map(|remedy| remedy.trim_start_matches("or "));
        let is_open = |remedy: &&str| {
            respell(remedy, |setting| (!self.offers(setting)).then(String::new)) == *remedy
        };
        match &Vec::from_iter(all.clone().filter(is_open))[..] {
            kept if kept.len() == all.count() => message.into(),
            [] => cause.into(),
            [only] => format!("{cause}; {only}"),
            [first @ .., last] => format!("{cause}; {}, or {last}", first.join(", ")),
        }
    }

    fn offers(&self, setting: &str) -> bool {
        match setting.split_once('=').map_or(setting, |(name, _)| name) {
            "scaling" => self.unscaled.is_some_and(|points| !look_scaled(points)),
            name @ ("c" | "nu" | "epsilon") => self.method.takes(name, false),
            _ => true,
        }
    }
}

/// Whether the caller has scaled the points, to a deviation of 1 or a range of 1 or 2. A fold of
/// such points is a little off.
fn look_scaled(points: &Points) -> bool {
    let mut columns = columns(points);
    columns.retain(|column| column.least < column.most);
    let is_standard = |column: &Column| (0.8..1.25).contains(&column.deviation(points.len()));
    let is_boxed = |column: &Column| column.magnitude() < 1.1 && column.most - column.least > 0.8;
    columns.iter().all(is_standard) || columns.iter().all(is_boxed)
}
