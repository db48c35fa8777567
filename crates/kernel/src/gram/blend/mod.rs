//! Sums of kernels, with the terms that have work in common evaluated together.
//!
//! Widths of one distance share an exponential, one-column terms need none, and dot products on
//! chosen columns merge into one.

mod columns;
mod parts;
mod sum;
mod terms;

pub use parts::PartProducts;
pub(crate) use sum::bind_sum;
pub use terms::COLUMN_REACH;
