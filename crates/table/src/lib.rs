//! Tables of named columns, and the rules that decide their kinds. The `rkbs` crate is the stable
//! way in.

mod column;
mod conventions;
mod kind;
pub mod label;
pub mod matching;
mod table;
pub mod text;
mod typing;

pub use column::Column;
pub use conventions::Conventions;
pub use kind::{OddWords, number};
pub use rkbs_kernel::Kind;
pub use table::{Table, table_of};
pub use typing::{Pattern, Typing};
