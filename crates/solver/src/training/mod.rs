//! What every estimator does before it learns: checking, weighting, scaling.

mod classes;
mod diagnose;
mod kernels;
mod options;
mod parallel;
mod record;

pub(crate) use classes::{ClassWeights, Classes, class_weight_methods, fit_methods};
pub(crate) use diagnose::{check_symmetric_kernel, narrow_kernel_warning, uneven_spread_warning};
pub(crate) use kernels::{for_inputs, kernel_with};
pub(crate) use options::{Options, common_methods, solver_methods};
pub(crate) use parallel::run_jobs;
use rkbs_kernel::{Batch, Input, Point, Points, Result, ensure};

use crate::model::{Core, Functions};
use crate::{Method, Report, Scaler, Scaling, Warning};

/// Training inputs, scaled, without the rows of weight zero.
#[derive(Clone)]
pub(crate) struct Training<T> {
    pub inputs: Batch<T>,
    /// Each input's row in the data as given.
    pub rows: Vec<usize>,
    pub weights: Vec<f64>,
    pub scaler: Scaler,
    pub warnings: Vec<Warning>,
}

/// Checks that there are rows, with one label each, and gives every row its weight.
pub(crate) fn row_weights(rows: usize, labels: usize, weights: Option<&[f64]>) -> Result<Vec<f64>> {
    ensure!(rows > 0, Data, "there are no rows to train on");
    ensure!(labels == rows, Data, "there are {labels} labels for {rows} rows");
    let Some(weights) = weights else { return Ok(vec![1.0; rows]) };
    ensure!(weights.len() == rows, Data, "there are {} weights for {rows} rows", weights.len());
    for (row, weight) in weights.iter().enumerate() {
        let sound = weight.is_finite() && *weight >= 0.0;
        ensure!(
            sound,
            Data,
            "weights must be finite and not negative, but row {row} has {weight:?}"
        );
    }
    ensure!(weights.iter().any(|&weight| weight > 0.0), Data, "all weights are zero");
    Ok(weights.to_vec())
}

impl<T: Input> Training<T> {
    /// Takes one weight per input, from [`row_weights`].
    pub fn new(inputs: Batch<T>, mut weights: Vec<f64>, scaling: Scaling) -> Result<Self> {
        let rows: Vec<usize> = (0..inputs.len()).filter(|&row| weights[row] > 0.0).collect();
        weights.retain(|&weight| weight > 0.0);
        let inputs =
            if rows.len() < inputs.len() { inputs.gather(rows.iter().copied()) } else { inputs };
        let scaler = match inputs.points() {
            Some(points) => Scaler::fit(scaling, points)?,
            None => {
                ensure!(
                    scaling == Scaling::None,
                    Parameter,
                    "{scaling} scaling needs numeric features"
                );
                Scaler::default()
            }
        };
        let inputs = inputs.map_points(|points| scaler.transform(points))?;
        let unscaled = inputs.points().filter(|_| scaling == Scaling::None);
        let warnings = Vec::from_iter(unscaled.and_then(uneven_spread_warning));
        Ok(Self { inputs, rows, weights, scaler, warnings })
    }

    /// The caller's own weights of the kept rows, before any class weight.
    pub fn kept_weights(&self, weights: Option<&[f64]>) -> Vec<f64> {
        weights.map_or_else(|| vec![1.0; self.rows.len()], |weights| self.kept(weights))
    }

    /// The entries of a per-row slice that belong to the kept rows.
    pub fn kept<V: Copy>(&self, values: &[V]) -> Vec<V> {
        self.rows.iter().map(|&row| values[row]).collect()
    }
}

impl Training<Point> {
    pub fn points(&self) -> &Points {
        self.inputs.points().expect("a batch of points holds points")
    }
}

impl<T: Input> Core<T> {
    /// The core of a model that learned these functions.
    pub fn new(
        method: Method,
        training: Training<T>,
        functions: Functions<T>,
        report: Report,
    ) -> Self {
        let Training { inputs, scaler, .. } = training;
        let features = match scaler.encoder().columns().len() {
            0 => inputs.features(),
            columns => columns,
        };
        let mut plain = Self::plain(method, features, functions);
        plain.schema.categories = scaler.encoder().categories();
        Self { rows: inputs.len(), report, scaler, ..plain }
    }
}
