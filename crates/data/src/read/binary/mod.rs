//! Excel workbooks and Parquet files.
//!
//! Each row becomes the line that a CSV file would have, so one set of rules judges them all.

#[cfg(any(feature = "excel", feature = "parquet"))]
mod cell;
#[cfg(feature = "excel")]
mod excel;
#[cfg(any(feature = "excel", feature = "parquet"))]
mod guard;
#[cfg(feature = "parquet")]
mod parquet;

use std::fs::File;

use rkbs_kernel::{Result, error};

use super::lines::LineSource;
use super::notes::Notes;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Format {
    Excel,
    Parquet,
}

/// The table of such a file.
#[cfg_attr(not(any(feature = "excel", feature = "parquet")), allow(dead_code))]
pub(super) struct Grid {
    /// Its rows, with commas between the cells.
    pub lines: Box<dyn LineSource>,
    /// The columns that hold lists or records, and their names. Their cells are left empty.
    pub nested: Vec<(usize, String)>,
}

impl Format {
    /// The format of a file that starts with these bytes.
    pub fn of(start: &[u8]) -> Option<Self> {
        match start {
            [b'P', b'K', 3, 4, ..] => Some(Self::Excel),
            // The fifth byte tells it from a header such as `PAR1,PAR2`.
            [b'P', b'A', b'R', b'1', 0x15, ..] => Some(Self::Parquet),
            _ => None,
        }
    }

    #[cfg_attr(not(feature = "excel"), allow(unused_variables))]
    pub fn open(self, file: File, sheet: Option<&str>, notes: &mut Notes) -> Result<Grid> {
        let (content, feature) = match self {
            Self::Excel => ("a zip archive, such as an Excel workbook", "excel"),
            Self::Parquet => ("a Parquet file", "parquet"),
        };
        match self {
            #[cfg(feature = "excel")]
            Self::Excel => excel::open(file, sheet, notes),
            #[cfg(feature = "parquet")]
            Self::Parquet => parquet::open(file),
            #[allow(unreachable_patterns)]
            _ => Err(error!(
                Data,
                "this is {content}",
                hint = format!("turn on the Cargo feature {feature}, or save its table as CSV")
            )),
        }
    }
}
