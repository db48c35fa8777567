//! Writing tables whose cells have types, so that text needs no guard to stay text.

mod excel;
mod parquet;

use std::io::Write;
use std::path::Path;

use rkbs::Result;

/// A format with typed cells.
#[derive(Clone, Copy)]
pub enum Format {
    Excel,
    Parquet,
}

/// A column's name, and whether it holds numbers or else text.
pub(super) struct Heading {
    pub name: String,
    pub is_numeric: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Cell<'a> {
    Missing,
    Number(f64),
    Text(&'a str),
}

/// A table that is being written.
pub(super) trait Table {
    /// Adds a row, whose cells are of the types that the headings said.
    fn push(&mut self, row: &[Cell], out: &mut dyn Write) -> Result<()>;

    fn finish(self: Box<Self>, out: &mut dyn Write) -> Result<()>;
}

impl Format {
    /// The format that a file's name promises, if it is one of these.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "xlsx" => Some(Self::Excel),
            "parquet" => Some(Self::Parquet),
            _ => None,
        }
    }

    pub(super) fn start(self, headings: &[Heading]) -> Result<Box<dyn Table>> {
        Ok(match self {
            Self::Excel => Box::new(excel::Sheet::new(headings)?),
            Self::Parquet => Box::new(parquet::Groups::new(headings)?),
        })
    }
}
