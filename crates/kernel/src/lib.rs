//! Points, kernels and their block evaluation. The `rkbs` crate is the stable way in.

pub mod check;
mod error;
mod points;
mod schema;

pub use error::{Error, ErrorKind, Result};
pub use points::{Batch, Point, Points, Row, Samples, SparseBuilder};
pub use schema::Schema;
