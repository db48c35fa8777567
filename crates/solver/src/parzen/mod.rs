//! The Parzen rules for a kernel. Both need one sum of kernel values per class, and no solver.

mod density;
mod estimators;
mod means;

pub(crate) use density::Densities;
pub(crate) use estimators::unused_class_weights;
pub use estimators::{Parzen, ParzenDensity};
pub(crate) use means::{Means, same_means_warning};

use crate::training::pairs;

/// For each pair of classes, the later class's value less the earlier's.
fn differences(values: &[f64]) -> impl Iterator<Item = f64> {
    pairs(values.len()).map(|(first, second)| values[second] - values[first])
}
