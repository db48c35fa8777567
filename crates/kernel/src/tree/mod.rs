//! Every kernel as a tree of small values. Each file is one thing that can be done with the tree.

mod adapt;
mod facts;
mod kernel;
mod named;
pub(crate) mod parse;
pub(crate) mod print;
pub(crate) mod scales;
mod values;

pub use adapt::adapted;
pub use kernel::{Kernel, SharedKernel};
pub(crate) use named::Formula;
pub use named::Named;
