//! Kernels on features that the user computes.

use std::sync::Arc;

use super::Linear;
use crate::gram::{self, Gram, OnImages};
use crate::{Batch, Definiteness, Input, Kernel, Point, Points, Result, SharedKernel};

/// kernel(map(a), map(b)), for a map from any input to a vector of finite values.
///
/// An estimator maps each training input once, and evaluates blocks as fast as for plain points.
#[derive(Clone)]
pub struct FeatureMap<T: Input = Point> {
    map: Arc<Map<T>>,
    kernel: SharedKernel,
}

type Map<T> = dyn Fn(&T) -> Vec<f64> + Send + Sync;

impl<T: Input> FeatureMap<T> {
    /// The dot product of the mapped inputs.
    pub fn new(map: impl Fn(&T) -> Vec<f64> + Send + Sync + 'static) -> Self {
        Self { map: Arc::new(map), kernel: Arc::new(Linear) }
    }

    /// Applies another kernel than the dot product to the mapped inputs.
    pub fn kernel(self, kernel: impl Kernel) -> Self {
        Self { kernel: Arc::new(kernel), ..self }
    }

    fn images(&self, inputs: &Batch<T>) -> Result<Batch> {
        let rows: Vec<Vec<f64>> = inputs.items().iter().map(&*self.map).collect();
        let points = Points::from_rows(&rows).map_err(|error| error.context("the feature map"))?;
        Ok(points.into())
    }

    fn on_images(&self, a: &T, b: &T, value: impl Fn(&Point, &Point) -> f64) -> f64 {
        match [a, b].map(|input| Point::from_slice(&(self.map)(input))) {
            [Ok(a), Ok(b)] => value(&a, &b),
            _ => f64::NAN,
        }
    }
}

impl<T: Input> Kernel<T> for FeatureMap<T> {
    fn eval(&self, a: &T, b: &T) -> f64 {
        self.on_images(a, b, |a, b| self.kernel.eval(a, b))
    }

    fn log_eval(&self, a: &T, b: &T) -> f64 {
        self.on_images(a, b, |a, b| self.kernel.log_eval(a, b))
    }

    fn definiteness(&self, _features: usize) -> Definiteness {
        // The images' width is unknown here, so only a claim for every width carries over.
        let claim = self.kernel.definiteness(1);
        let holds_always = claim == self.kernel.definiteness(Points::MAX_FEATURES);
        if holds_always { claim } else { Definiteness::Unknown }
    }

    fn validate(&self) -> Result<()> {
        self.kernel.validate()
    }

    fn adapt(&self, training: &Batch<T>) -> Result<Option<SharedKernel<T>>> {
        let kernel = crate::adapted(&self.kernel, &self.images(training)?)?;
        Ok(Some(Arc::new(Self { map: self.map.clone(), kernel })))
    }

    fn tuned(&self, sources: &Batch<T>) -> Option<Box<dyn Gram>> {
        let inner = gram::bind(&self.kernel, &self.images(sources).ok()?);
        let this = self.clone();
        Some(Box::new(OnImages { inner, images: Box::new(move |inputs| this.images(inputs)) }))
    }
}
