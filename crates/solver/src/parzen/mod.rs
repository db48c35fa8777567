//! The Parzen rules for a kernel. Both need one sum of kernel values per class, and no solver.

mod bandwidth;
mod estimators;
mod means;

pub(crate) use estimators::unused_class_weights;
pub use estimators::{Parzen, ParzenDensity};
pub(crate) use means::same_means_warning;
