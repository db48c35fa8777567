//! A fit as plain data. The typed builders, the programs and Python all fill in one [`Plan`].

mod basis;
pub(crate) mod cell_fit;
mod check;
mod constant;
mod decide;
mod examples;
mod fit;
mod hints;
mod lesson;
mod resolve;
mod settings;
mod table;
mod usual;

pub use basis::Basis;
pub use cell_fit::{CellFit, Verdict};
pub use examples::{Examples, Targets};
pub(crate) use lesson::Lesson;
pub use settings::Plan;
pub(crate) use settings::key;
