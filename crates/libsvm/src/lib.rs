//! LIBSVM's model and range files, and the rules by which it predicts. The `rkbs` crate is the
//! stable way in.

mod convert;
mod correlation;
mod model;
mod ranges;
mod read;
mod text;
mod write;

pub use correlation::Correlation;
pub use model::LibsvmModel;
pub use ranges::{Range, Ranges};
pub use text::is_unended;
