//! What every estimator does before it learns: checking, weighting, scaling.

mod classes;
mod diagnose;
mod options;
mod parallel;

use std::any::Any;

pub(crate) use classes::{ClassWeights, Classes};
pub(crate) use diagnose::{check_symmetric_kernel, narrow_kernel_warning, uneven_spread_warning};
pub(crate) use options::Options;
pub(crate) use parallel::run_jobs;
use rkbs_kernel::{Batch, Input, Point, Points, Result, Schema, ensure};

use crate::control::Control;
use crate::model::{Core, Functions};
use crate::{Method, Scaler, Scaling, Warning};

/// Training inputs, scaled, without the rows of weight zero.
#[derive(Clone)]
pub(crate) struct Training<T> {
    pub inputs: Batch<T>,
    /// Each input's row in the data as given.
    pub rows: Vec<usize>,
    pub weights: Vec<f64>,
    pub schema: Schema,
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
        let schema = inputs.points().and_then(Points::schema).cloned().unwrap_or_default();
        let inputs = inputs.map_points(|points| scaler.transform(points))?;
        let unscaled = inputs.points().filter(|_| scaling == Scaling::None);
        let warnings = Vec::from_iter(unscaled.and_then(uneven_spread_warning));
        Ok(Self { inputs, rows, weights, schema, scaler, warnings })
    }

    /// The same, if the inputs are points.
    pub fn of_points(&self) -> Option<&Training<Point>> {
        (self as &dyn Any).downcast_ref()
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
    /// The core of a model that learned these functions. It has no report yet.
    pub fn new(method: Method, training: &Training<T>, functions: Functions<T>) -> Self {
        let Training { inputs, scaler, .. } = training;
        let features = match scaler.encoder().columns().len() {
            0 => inputs.features(),
            columns => columns,
        };
        let mut plain = Self::plain(method, features, functions);
        plain.schema = training.schema.clone();
        plain.schema.categories = scaler.encoder().categories();
        Self { rows: inputs.len(), scaler: scaler.clone(), ..plain }
    }

    /// The value of its one function at each training input.
    pub fn training_values(&self, inputs: &Batch<T>, control: &Control) -> Result<Vec<f64>> {
        const ROWS_PER_WATCH: usize = 4096;
        let mut values = Vec::with_capacity(inputs.len());
        for first in (0..inputs.len()).step_by(ROWS_PER_WATCH) {
            control.report(1, 1, None)?;
            let some = inputs.gather(first..inputs.len().min(first + ROWS_PER_WATCH));
            values.extend(self.functions.map_rows(&some, 1, &|value, out| out[0] = value[0])?);
        }
        Ok(values)
    }
}
