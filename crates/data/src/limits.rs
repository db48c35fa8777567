//! The sizes past which a file is refused.

use rkbs_kernel::Points;

/// The longest line, or quoted cell that runs over several lines.
pub(crate) const MAX_LINE_BYTES: usize = 64 << 20;
/// The longest label.
pub(crate) const MAX_LABEL_BYTES: usize = 1024;
/// The most columns of a table.
pub(crate) const MAX_COLUMNS: usize = 2_000_000;
/// The largest svmlight index.
pub(crate) const MAX_INDEX: u32 = (Points::MAX_FEATURES - 1) as u32;
/// Compressed data may grow to this many bytes, plus [`MAX_EXPANSION`] times its own size.
pub(crate) const FREE_EXPANSION_BYTES: u64 = 128 << 20;
/// Real data shrinks some 3 to 50 times; a decompression bomb, a thousand times and more.
pub(crate) const MAX_EXPANSION: u64 = 400;
/// The most memory that an xz stream may ask for. `xz -9` needs 65 MiB.
pub(crate) const MAX_XZ_KIB: u32 = 256 << 10;
/// A sheet's rows may span this many cells, plus [`MAX_SHEET_EMPTINESS`] for each filled one.
#[cfg(feature = "excel")]
pub(crate) const FREE_SHEET_CELLS: u64 = 1 << 20;
/// A table that is emptier than this has a stray cell far to its side.
#[cfg(feature = "excel")]
pub(crate) const MAX_SHEET_EMPTINESS: u64 = 100;

/// Whether a chunk of this size can take another row.
pub(crate) fn has_room(rows: usize, values: usize) -> bool {
    const CHUNK_ROWS: usize = 1 << 14;
    const CHUNK_VALUES: usize = 1 << 19;
    rows < CHUNK_ROWS && values < CHUNK_VALUES
}
