//! Programs that take the place of LIBSVM's, with its flags, files and result lines.

mod arguments;
mod data;
mod learner;
pub mod predict;
mod results;
pub mod scale;
pub mod train;
