//! What an error costs. A fit minimises ½‖f‖² + C Σ weight × loss, with a free offset.

mod dual;
mod kinds;

pub(crate) use dual::{DualRow, Penalty, ROUNDING};
pub(crate) use dual::{best_offset, changes, largest_violation, split_changes};
pub use kinds::Loss;
