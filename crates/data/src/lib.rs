//! Readers, generators and plots. The `rkbs` crate is the stable way in.

pub mod generate;
mod label;
mod limits;
#[cfg(feature = "plot")]
pub mod plot;
mod read;
mod write;

pub use label::{Label, Labels, Task};
pub use read::{Chunks, Dataset, Reader, Source};
pub use write::Writer;
