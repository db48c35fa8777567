//! The errors of a regression.

use rkbs_kernel::{Result, ensure};

use super::Metric;
use super::weighing::scoring_weights;

/// The errors of a regression, to which predictions can be added in any number of chunks.
///
/// Every ratio is NaN while there are no rows.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Residuals {
    total: f64,
    squared_error: f64,
    absolute_error: f64,
    mean: f64,
    /// Σ weight × (truth − mean)², kept by Welford's update.
    scatter: f64,
}

impl Residuals {
    /// The errors of these predictions. [`Default`] starts with none.
    pub fn new(truth: &[f64], predicted: &[f64]) -> Result<Self> {
        let mut residuals = Self::default();
        residuals.add(truth, predicted)?;
        Ok(residuals)
    }

    /// Counts more rows.
    pub fn add(&mut self, truth: &[f64], predicted: &[f64]) -> Result<()> {
        self.add_weighted(truth, predicted, &vec![1.0; truth.len()])
    }

    /// Counts more rows, each as often as its weight says.
    pub fn add_weighted(
        &mut self,
        truth: &[f64],
        predicted: &[f64],
        weights: &[f64],
    ) -> Result<()> {
        let weights = scoring_weights(truth.len(), predicted.len(), Some(weights))?;
        let is_finite = truth.iter().chain(predicted).all(|value| value.is_finite());
        ensure!(is_finite, Data, "targets and predictions must be finite");
        let rows = truth.iter().zip(predicted).zip(weights);
        for ((truth, predicted), weight) in rows.filter(|row| row.1 > 0.0) {
            self.total += weight;
            self.squared_error += weight * (truth - predicted).powi(2);
            self.absolute_error += weight * (truth - predicted).abs();
            let offset = truth - self.mean;
            self.mean += offset * (weight / self.total);
            self.scatter += weight * offset * (truth - self.mean);
        }
        Ok(())
    }

    /// The sum of the rows' weights.
    pub fn total(&self) -> f64 {
        self.total
    }

    /// The mean squared error.
    pub fn mse(&self) -> f64 {
        self.squared_error / self.total
    }

    /// The root of the mean squared error.
    pub fn rmse(&self) -> f64 {
        self.mse().sqrt()
    }

    /// The mean absolute error.
    pub fn mae(&self) -> f64 {
        self.absolute_error / self.total
    }

    /// A metric of regression, or NaN for any other.
    pub fn score(&self, metric: Metric) -> f64 {
        match metric {
            Metric::Rmse => self.rmse(),
            Metric::Mae => self.mae(),
            Metric::R2 => self.r2(),
            Metric::Mse => self.mse(),
            _ => f64::NAN,
        }
    }

    /// The variance of the true values, which is the error of predicting their mean.
    pub fn variance(&self) -> f64 {
        self.scatter / self.total
    }

    /// 1 − mse / variance. For constant true values it is 1 if there is no error, and else 0.
    pub fn r2(&self) -> f64 {
        match self.variance() == 0.0 {
            true => f64::from(self.squared_error == 0.0),
            false => 1.0 - self.squared_error / self.scatter,
        }
    }
}
