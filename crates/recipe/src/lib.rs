//! The kernel that the table model learns. The `rkbs` crate is the stable way in.
//!
//! | File | Job |
//! |---|---|
//! | `axis.rs` | How a column becomes a curve or a set of levels |
//! | `kernel.rs` | The formula, and its weights |
//! | `learn.rs` | The recipe: where the weights start, their prior, and the descent |
//! | `objective.rs` | The leave-one-out error of a batch, and its slope in the kernel's values |
//! | `gradient.rs` | From that slope to the weights |
//! | `images.rs`, `gram.rs` | The formula again, for blocks of rows |

// Micro-kernels index several fixed arrays in step, so that they stay in registers.
#![allow(clippy::needless_range_loop)]

mod axis;
mod gradient;
mod gram;
mod images;
mod kernel;
mod learn;
mod objective;
mod parts;

pub use axis::{Axis, Field, Reading};
pub use kernel::{AxisWeights, TableKernel, Text, Weights};
pub use learn::Study;
pub use parts::Part;

/// TEMPORARY
pub fn knob(name: &str, default: f64) -> f64 {
    std::env::var(name).ok().and_then(|it| it.parse().ok()).unwrap_or(default)
}
