//! Learning in a sum of kernels.

mod descent;
mod learner;
mod weights;

pub(super) use learner::{SumLearner, mean_weights, solve_bytes};
