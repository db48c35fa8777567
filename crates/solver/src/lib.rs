//! Solvers and models. The `rkbs` crate is the stable way in.

mod control;
pub mod two_sample;

pub use control::{Observer, Progress, with_threads};
