//! What the data decides for an [`AnyEstimator`]: its defaults, and the layout of a kernel matrix.

use std::borrow::Cow;
use std::sync::Arc;

use rkbs_kernel::conformance::evenly_spaced;
use rkbs_kernel::kernels::Precomputed;
use rkbs_kernel::{Points, Result, SharedKernel};

use super::examples::{Examples, Targets};
use super::settings::{AnyEstimator, Basis};
use crate::selection::{penalty_unit, space_penalties};
use crate::spread::spread;
use crate::{Class, Model, Scaler, Scaling};

/// A regression's default epsilon, as a share of its targets' spread.
const EPSILON_SHARE: f64 = 0.1;
/// The rows that show the size of a kernel's values.
const SAMPLED_ROWS: usize = 1000;

/// An estimator and its examples, made ready for each other.
pub(super) struct Adapted<'a, L: Clone> {
    pub estimator: AnyEstimator<L>,
    /// Owned if they were a plain kernel matrix, whose rows are now numbered.
    pub examples: Cow<'a, Examples<L>>,
}

impl<L: Class> AnyEstimator<L> {
    /// The gap at which a fit on these examples stops. The gap of a kernel regression is in the
    /// targets' unit, so its default is a share of their spread.
    pub fn tolerance_for(&self, examples: &Examples<L>) -> f64 {
        let unit = match (self.tolerance, &self.basis, &examples.targets) {
            (None, Basis::Kernel(_), Targets::Values(y)) => spread(y, &examples.weights),
            _ => 1.0,
        };
        unit * self.options().tolerance
    }

    /// A regression's C, if its targets had a spread of 1.
    fn unit_penalty(&self, points: &Points, scaling: Scaling) -> Result<f64> {
        let sample = points.gather(evenly_spaced(points.len(), SAMPLED_ROWS).into_iter());
        let scaled = Scaler::fit(scaling, &sample)?.transform(&sample)?.into();
        match &self.basis {
            Basis::Kernel(kernel) => {
                penalty_unit(&(Arc::new(kernel.clone()) as SharedKernel), &scaled)
            }
            Basis::Space(space) => Ok(space_penalties(space, &scaled, 1.0)?[1]),
        }
    }

    pub(super) fn adapted_to<'a>(&self, examples: &'a Examples<L>) -> Result<Adapted<'a, L>> {
        let Examples { points, targets, weights } = examples;
        let scaling = self.scaling.unwrap_or_else(|| self.basis.default_scaling(points, false));
        let tolerance = Some(self.tolerance_for(examples));
        let mut estimator = Self { scaling: Some(scaling), tolerance, ..self.clone() };
        if let Targets::Values(y) = targets {
            let spread = spread(y, weights);
            // The fit has better words for rows that are not sound.
            let c = || spread * self.unit_penalty(points, scaling).unwrap_or(1.0);
            estimator.c.get_or_insert_with(c);
            estimator.epsilon.get_or_insert(EPSILON_SHARE * spread);
        }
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
