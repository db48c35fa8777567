//! One estimator for every method, which the programs and the Python package fill in.

mod adapt;
mod dispatch;
mod examples;
mod jobs;
mod settings;

pub use examples::{Examples, Targets};
pub use jobs::Searched;
pub use settings::{AnyEstimator, Basis};
