//! The programs of rkbs. Their command lines are stable; this library is not.

mod commands;
mod console;
pub mod libsvm;
mod model;
mod options;

pub use commands::{command, main};
