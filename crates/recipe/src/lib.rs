//! The kernel that the table model learns. The `rkbs` crate is the stable way in.
//!
//! | File | Job |
//! |---|---|
//! | `axis.rs` | How a column becomes a curve or a set of levels |
//! | `kernel.rs` | The formula, and its weights |
//! | `start.rs`, `prior.rs` | Where the weights start, and what holds them back |
//! | `learn.rs`, `batches.rs`, `adam.rs` | The descent |
//! | `objective.rs` | The leave-one-out error of a batch, and its slope in the kernel's values |
//! | `gradient.rs` | From that slope to the weights |
//! | `images.rs`, `gram.rs` | The formula again, for blocks of rows |
//! | `local.rs` | What changes when a large table is fitted in cells |
//!
//! The constants of the recipe stand at the top of `axis.rs`, `start.rs`, `prior.rs` and `learn.rs`.

// Micro-kernels index several fixed arrays in step, so that they stay in registers.
#![allow(clippy::needless_range_loop)]

mod adam;
mod axis;
mod batches;
mod gradient;
mod gram;
mod images;
mod kernel;
mod learn;
mod local;
mod objective;
mod parts;
mod placed;
mod prior;
mod start;

pub use axis::{Axis, Field, Reading};
pub use kernel::{AxisWeights, TableKernel, Text, Weights};
pub use learn::Study;
pub use parts::Part;

#[cfg(test)]
mod tests;
