//! The commands that cross-validate.

mod compare;
mod folding;
mod heat_map;
mod tune;

pub use compare::Compare;
pub use tune::Tune;
