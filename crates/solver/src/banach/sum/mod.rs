//! Learning in a sum of kernels, given or chosen from a table.

mod descent;
mod learner;
mod sample;
mod slopes;
mod table;
mod weights;

pub(super) use learner::{SumLearner, mean_weights, solve_bytes};
