//! A fitted regression.

use rkbs_kernel::{Input, Point, Result, Row, Samples, Setting, error};

use super::Core;
use super::core::model_methods;
use crate::intervals::Intervals;

/// A fitted function from inputs `T` to numbers.
#[derive(Clone, Debug)]
pub struct Regressor<T: Input = Point> {
    pub(crate) core: Core<T>,
    pub(crate) noise_scale: Option<f64>,
    pub(crate) intervals: Option<Intervals>,
}

impl<T: Input> Regressor<T> {
    model_methods!(core in Self { core, .. });

    /// The value at each input.
    pub fn predict(&self, x: &(impl Samples<T> + ?Sized)) -> Result<Vec<f64>> {
        self.core.values(x.batch())
    }

    /// For each input, the lower and the upper bound that its target lies between with the chance
    /// `level`, such as 0.9. Any but a table model must have been fitted with `probability(true)`.
    pub fn predict_interval(
        &self,
        x: &(impl Samples<T> + ?Sized),
        level: f64,
    ) -> Result<Vec<[f64; 2]>> {
        let was_asked = self.core.settings.as_ref().is_some_and(|settings| settings.probability);
        let intervals = self.intervals.as_ref().ok_or_else(|| {
            match was_asked || self.core.functions.table().is_some() {
                true => error!(Model, "the model had too few rows to learn intervals from"),
                false => error!(
                    Model,
                    "the model has no intervals",
                    hint = ("train it with ", Setting::Probability)
                ),
            }
        })?;
        let (bounds, x) = (intervals.bounds(level)?, x.batch());
        if x.is_empty() {
            return Ok(Vec::new());
        }
        let x = self.core.prepare(x)?;
        let values = self.core.functions.map_rows(&x, 1, &|value, out| out[0] = value[0])?;
        let features = |row| x.points().map_or(Row::dense(&[]), |points| points.row(row));
        Ok(values.into_iter().enumerate().map(|(row, it)| bounds(it, features(row))).collect())
    }

    /// What LIBSVM keeps in place of intervals, if a plain fit had `probability(true)`: the scale s of
    /// errors whose density is exp(−|error| / s) / 2s.
    pub fn noise_scale(&self) -> Option<f64> {
        self.noise_scale
    }
}
