//! The defaults that follow from the data.

use std::borrow::Cow;

use rkbs_kernel::conformance::evenly_spaced;
use rkbs_kernel::kernels::Precomputed;
use rkbs_kernel::{Batch, Input, Points, Result};

use super::examples::{Examples, Targets};
use super::settings::{C, DELTA, EPSILON, Plan, SMOOTH_TOLERANCE, TOLERANCE};
use crate::loss::Loss;
use crate::spread::spread;
use crate::{Class, Scaler, Scaling};

/// The rows that are scaled to see how large a kernel's values will be.
const SAMPLED_ROWS: usize = 1000;

impl<L: Class, T: Input> Plan<L, T> {
    /// The plan with every default that depends on the data filled in. Resolving it again changes
    /// nothing. A kernel's open width is the exception: each fit takes it from its own scaled rows.
    pub fn resolve(&self, examples: &Examples<L, T>) -> Self {
        let scaling = self.scaling_for(&examples.x, false);
        let mut plan = Self { scaling: Some(scaling), ..self.with_loss_defaults(examples) };
        if self.basis.is_table_space() {
            // It chooses C as it learns.
            let usual = match self.epsilon {
                _ if !self.method.is_regression() => Loss::Logistic,
                Some(epsilon) => Loss::Epsilon(epsilon),
                None => Loss::Squared,
            };
            plan.loss.get_or_insert(usual);
            plan.tolerance.get_or_insert(TOLERANCE);
            return plan;
        }
        let is_complete = self.c.and(self.epsilon).and(self.tolerance).is_some();
        if let (Targets::Values(y), false) = (&examples.targets, is_complete) {
            let spread = spread(y, &examples.weights);
            // The fit has better words for rows that are not sound.
            let unit_penalty = || self.unit_penalty(&examples.x, scaling).unwrap_or(1.0);
            plan.c.get_or_insert_with(|| C * self.penalty_unit(spread) * unit_penalty());
            plan.epsilon.get_or_insert(EPSILON * spread);
            // The gap of a kernel regression is in the targets' unit, and that of a space has none.
            let unit = if self.basis.is_space() { 1.0 } else { spread };
            plan.tolerance.get_or_insert(TOLERANCE * unit);
        }
        plan.tolerance.get_or_insert(TOLERANCE);
        plan
    }

    /// The plan with the width and the tolerance that its loss calls for.
    fn with_loss_defaults(&self, examples: &Examples<L, T>) -> Self {
        let mut plan = self.clone();
        match (self.given_loss(), &examples.targets) {
            (Some(Loss::AutoEpsilon), Targets::Values(y)) => {
                plan.epsilon.get_or_insert_with(|| EPSILON * spread(y, &examples.weights));
            }
            (Some(Loss::AutoHuber), Targets::Values(y)) => {
                plan.loss = Some(Loss::Huber(DELTA * spread(y, &examples.weights)));
            }
            _ => {}
        }
        if self.is_smooth() && !self.basis.is_space() {
            plan.tolerance.get_or_insert(SMOOTH_TOLERANCE);
        }
        plan
    }

    /// The unit of a regression's C, for targets of this spread.
    pub(crate) fn penalty_unit(&self, spread: f64) -> f64 {
        if self.is_smooth() { 1.0 } else { spread }
    }

    /// The scaling of these inputs, in one fit or in a search.
    pub(crate) fn scaling_for(&self, x: &Batch<T>, is_search: bool) -> Scaling {
        let domain = self.basis.properties().domain;
        match (self.scaling, x.points()) {
            // One wild cell would leave a scaled column no digits, and its curves need no scaling.
            (None, _) if self.basis.is_table_space() => Scaling::None,
            (Some(scaling), _) => scaling,
            (None, Some(points)) => {
                Scaling::by_default(self.basis.width(), domain, points, is_search)
            }
            (None, None) => Scaling::None,
        }
    }

    fn unit_penalty(&self, x: &Batch<T>, scaling: Scaling) -> Result<f64> {
        let sample = x.gather(evenly_spaced(x.len(), SAMPLED_ROWS).into_iter());
        let scaled = sample.map_points(|points| Scaler::fit(scaling, points)?.transform(points))?;
        self.basis.unit_penalty(&scaled)
    }

    /// The examples as a fit takes them. They are owned if they were a plain kernel matrix, whose rows
    /// are now numbered.
    pub(crate) fn numbered<'a>(
        &self,
        examples: &'a Examples<L, T>,
    ) -> Result<Cow<'a, Examples<L, T>>> {
        examples.targets.require_for(self.method)?;
        self.ties.check(examples.x.len())?;
        let mut examples = Cow::Borrowed(examples);
        if self.basis.properties().is_precomputed()
            && examples.x.points().is_some_and(is_plain_matrix)
        {
            let x = examples.x.map_points(Precomputed::rows)?;
            examples.to_mut().x = x;
        }
        Ok(examples)
    }
}

/// Numbered rows have a column more than the matrix. They are square only if one is repeated, and
/// then their first column holds serial numbers, where a plain matrix mirrors its first row.
fn is_plain_matrix(points: &Points) -> bool {
    let size = points.len();
    let is_serial = |value: f64| value.fract() == 0.0 && (1.0..size as f64).contains(&value);
    let first_column = || points.rows().map(|row| row.get(0));
    size == points.features()
        && (!first_column().all(is_serial)
            || first_column().enumerate().all(|(row, value)| value == points.row(0).get(row)))
}
