//! Sums of kernels, with the terms that have work in common evaluated together.
//!
//! Widths of one distance share an exponential, one-column terms need none, and dot products on
//! chosen columns merge into one.

mod columns;
mod sum;
mod terms;

pub(super) use columns::ColumnSum;
pub(super) use sum::{Blend, PowerSum, least_root, squared};
pub(super) use terms::{ColumnTerm, Place, Terms};
