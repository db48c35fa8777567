//! Block evaluation: the one path by which estimators reach kernel values.
//!
//! A [`Gram`] is a kernel bound to its first arguments, the *sources*. Second arguments, the
//! *targets*, are packed into [`Panel`]s with one target to a SIMD lane. A panel fills a small tile
//! that stays in the first-level cache while it passes through the profile and is summed.
//!
//! A value depends on its source, its target and the `Gram` alone, never on the panel it lies in.
//! That is why threads, caches and batch sizes change no digit.

mod adapters;
mod binary;
mod bind;
mod blend;
mod dense;
mod interface;
mod lattice;
mod layout;
mod low_rank;
mod metric;
mod packed;
mod parts;
mod pointwise;
mod profile;
mod profiled;
mod shape;
mod sparse;
mod sums;
mod triangle;
mod vectors;

pub use bind::bind;
pub(crate) use bind::tuned;
pub use interface::{
    Factored, Filler, GROUP, Gram, Panel, Rounding, Targets, is_worth_threads, padded,
};
pub use low_rank::LowRank;
pub use metric::Metric;
pub use packed::{Packed, block, block_times};
pub use parts::PartProducts;
pub use profile::Profile;
pub(crate) use profiled::ProfiledGram;
pub use shape::Shape;
pub use sums::{Precision, Sums, add_rows, add_runs};
pub use triangle::Triangle;

#[cfg(test)]
mod tests;
