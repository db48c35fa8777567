//! How the columns of a table become features, with one module for each kind.

mod category;
mod cells;
mod date;
mod encoder;
mod encoding;
mod number;
mod text;

pub(crate) use cells::{kind_of, number_or_word};
pub(crate) use date::written_date;
pub use encoder::Encoder;
pub use encoding::Encoding;
