//! What kernels take, and the maps that turn it into points.

use std::any::Any;
use std::sync::Arc;

use crate::{Batch, LinearMap, Point, Points, Result};

/// Anything that a kernel can take: [`Point`], a string, or a type of your own.
pub trait Input: Clone + Send + Sync + 'static {}

impl<T: Clone + Send + Sync + 'static> Input for T {}

/// The input of a node that only kernels on points have.
pub(crate) fn as_point<T: Input>(input: &T) -> &Point {
    (input as &dyn Any).downcast_ref().expect("a built-in kernel takes points")
}

type Features<T> = dyn Fn(&T) -> Vec<f64> + Send + Sync;

/// A map from inputs to points.
#[derive(Clone)]
pub enum InputMap<T> {
    /// A matrix, for inputs that are points.
    Linear(Arc<LinearMap>),
    /// The user's function.
    Own(Arc<Features<T>>),
}

impl<T: Input> InputMap<T> {
    pub(crate) fn image(&self, input: &T) -> Option<Point> {
        match self {
            Self::Linear(map) => {
                map.apply(&std::slice::from_ref(as_point(input)).into()).ok()?.get(0)
            }
            Self::Own(map) => Point::from_slice(&map(input)).ok(),
        }
    }

    pub(crate) fn images(&self, inputs: &Batch<T>) -> Result<Batch> {
        let images = match self {
            Self::Linear(map) => map.apply(inputs.points().expect("a matrix maps points")),
            Self::Own(map) => Points::from_rows(&Vec::from_iter(inputs.items().iter().map(&**map)))
                .map_err(|error| error.context("the feature map")),
        };
        images.map(Batch::from)
    }
}
