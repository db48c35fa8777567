//! The function that separates two samples.

use std::fmt;
use std::sync::Arc;

use rkbs_kernel::{Batch, Input, Point, Result, Samples, ensure};

use crate::Scaler;

type Function<T> = dyn Fn(&Batch<T>) -> Result<Vec<f64>> + Send + Sync;

/// The function of norm one whose means on two samples lie furthest apart, shifted so that they
/// are plus and minus half the distance. It is positive where the first sample is the denser.
#[derive(Clone)]
pub struct Witness<T = Point> {
    /// The dual function of the difference of the means, whose norm is the distance.
    function: Arc<Function<T>>,
    distance: f64,
    middle: f64,
    features: usize,
}

impl<T: Input> Witness<T> {
    pub(super) fn new(
        distance: f64,
        middle: f64,
        features: usize,
        function: impl Fn(&Batch<T>) -> Result<Vec<f64>> + Send + Sync + 'static,
    ) -> Self {
        let function = move |x: &Batch<T>| x.require_numbers().and_then(|()| function(x));
        Self { function: Arc::new(function), distance, middle, features }
    }

    /// The same function, of inputs that the scaler has yet to see.
    pub(super) fn after(self, scaler: Arc<Scaler>) -> Self {
        let features = match scaler.encoder().columns().len() {
            0 => self.features,
            columns => columns,
        };
        let scaled = self.function;
        let function = move |x: &Batch<T>| scaled(&x.map_points(|x| scaler.transform(x))?);
        Self { function: Arc::new(function), features, ..self }
    }

    /// The function at each input. It is zero everywhere if the samples do not differ.
    pub fn scores(&self, inputs: &(impl Samples<T> + ?Sized)) -> Result<Vec<f64>> {
        let (inputs, features) = (inputs.batch(), self.features);
        let found = inputs.points().filter(|x| !x.is_sparse()).map_or(features, |x| x.features());
        ensure!(
            found == features,
            Data,
            "the inputs have {found} features, the samples {features}"
        );
        if self.distance == 0.0 || inputs.is_empty() {
            return Ok(vec![0.0; inputs.len()]);
        }
        let values = (self.function)(&inputs)?;
        Ok(values.iter().map(|value| (value - self.middle) / self.distance).collect())
    }

    /// The distance between the samples.
    pub fn distance(&self) -> f64 {
        self.distance
    }
}

impl<T> fmt::Debug for Witness<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Witness").field("distance", &self.distance).finish_non_exhaustive()
    }
}
