//! The Parzen rules for a kernel. Both need one sum of kernel values per class, and no solver.

mod bandwidth;
mod means;
mod rules;

pub(crate) use means::same_means_warning;
pub(crate) use rules::{densities, nearest_mean, unused_class_weights};
