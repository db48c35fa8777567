//! The table model of many rows, in time linear in them.
//!
//! A [`Layout`] is learned from a sample: the encoding, the kernel, a linear trend, and the cuts between
//! cells. Any machine can then [deal](Layout::deal) rows into [`Load`]s, one for each cell. Some loads
//! are rehearsed, which chooses C, and then each is fitted to what the trend leaves.

mod deal;
mod layout;
mod load;
mod sample;
mod trend;

pub(crate) use deal::Role;
pub use layout::Layout;
pub use load::{Load, Rehearsed};
pub(crate) use sample::sample;
pub use sample::sample_sizes;

/// Past this many rows one exact fit is slow, and cells of so many take its place.
const MOST_EXACT_ROWS: usize = 40_000;
const CELL_ROWS: usize = 6000;

/// The size of the cells for a table of so many rows, unless it is fitted at once.
pub(crate) fn cell_rows(rows: usize, given: Option<usize>) -> Option<usize> {
    given.or((rows > MOST_EXACT_ROWS).then_some(CELL_ROWS)).filter(|&size| size < rows)
}
