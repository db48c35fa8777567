//! What the data decides for an [`AnyEstimator`]: its tolerance, and the layout of a kernel matrix.

use std::borrow::Cow;

use rkbs_kernel::kernels::Precomputed;
use rkbs_kernel::{Points, Result};

use super::examples::{Examples, Targets};
use super::settings::{AnyEstimator, Basis};
use crate::selection::target_unit;
use crate::{Class, Model};

/// An estimator and its examples, made ready for each other.
pub(super) struct Adapted<'a, L: Clone> {
    pub estimator: AnyEstimator<L>,
    /// Owned if they were a plain kernel matrix, whose rows are now numbered.
    pub examples: Cow<'a, Examples<L>>,
}

impl<L: Class> AnyEstimator<L> {
    /// The gap at which a fit on these examples stops. The gap of a kernel regression is in the
    /// targets' unit, so its default is a share of their standard deviation.
    pub fn tolerance_for(&self, examples: &Examples<L>) -> f64 {
        let unit = match (self.tolerance, &self.basis, &examples.targets) {
            // The fit has better words for targets or weights that are not sound.
            (None, Basis::Kernel(_), Targets::Values(y)) => {
                target_unit(y, &examples.weights).unwrap_or(1.0)
            }
            _ => 1.0,
        };
        unit * self.options().tolerance
    }

    pub(super) fn adapted_to<'a>(&self, examples: &'a Examples<L>) -> Result<Adapted<'a, L>> {
        let estimator = Self { tolerance: Some(self.tolerance_for(examples)), ..self.clone() };
        let mut examples = Cow::Borrowed(examples);
        if self.basis.properties().is_precomputed() && is_plain_matrix(&examples.points) {
            examples.to_mut().points = Precomputed::rows(&examples.points)?;
        }
        Ok(Adapted { estimator, examples })
    }
}

impl<L: Class> Adapted<'_, L> {
    /// Makes a model take its inputs as the examples were given.
    pub fn finish(&self, mut model: Model<L>) -> Model<L> {
        if let Cow::Owned(_) = self.examples {
            model.core_mut().take_plain_matrix();
        }
        model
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
