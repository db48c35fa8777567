//! Support vector machines in Hilbert spaces: thin formulations over the two solvers.

pub(crate) mod calibrate;
mod cells;
pub(crate) mod fit;
pub(crate) mod formulation;
mod hard_margin;
mod held_out;
pub(crate) mod learned;
pub(crate) mod machine;
pub(crate) mod tasks;
pub(crate) mod warm_start;

pub(crate) use held_out::{misses, score_fold};
