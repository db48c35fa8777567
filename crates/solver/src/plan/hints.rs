//! Keeping only the hints that a user can follow. The code that meets a trouble knows neither the
//! method nor its settings, so it gives every hint that might help.

use rkbs_kernel::{Batch, Diagnostic, Domain, Input, Points, Setting};

use super::basis::Basis;
use super::settings::Plan;
use crate::scale::{FeatureSummary, columns};
use crate::{Class, Report, Scaling};

impl<L: Class, T: Input> Plan<L, T> {
    /// The error or warning of a fit on `x`, less the hints that do not apply to it.
    pub(crate) fn pruned<K: Copy>(&self, trouble: Diagnostic<K>, x: &Batch<T>) -> Diagnostic<K> {
        trouble.keeping_hints(|setting| match setting {
            Setting::Scaling => self.could_scale() && x.points().is_some_and(|x| !look_scaled(x)),
            Setting::C | Setting::Nu | Setting::Epsilon => self.takes(setting),
            _ => true,
        })
    }

    pub(crate) fn prune_report(&self, report: &mut Report, x: &Batch<T>) {
        for warning in report.warnings_mut() {
            *warning = self.pruned(warning.clone(), x);
        }
    }

    fn could_scale(&self) -> bool {
        self.scaling.unwrap_or_default() == Scaling::None
            && !matches!(&self.basis, Basis::Kernel(it) if it.known_properties().domain != Domain::Any)
    }
}

/// Whether the caller has scaled the points, to a deviation of 1 or a range of 1 or 2. A fold of
/// such points is a little off.
fn look_scaled(points: &Points) -> bool {
    let mut columns = columns(points);
    columns.retain(|column| column.least < column.most);
    let is_standard =
        |column: &FeatureSummary| (0.8..1.25).contains(&column.deviation(points.len()));
    let is_boxed =
        |column: &FeatureSummary| column.magnitude() < 1.1 && column.most - column.least > 0.8;
    columns.iter().all(is_standard) || columns.iter().all(is_boxed)
}
