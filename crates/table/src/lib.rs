//! Tables of named columns, and the rules that decide their kinds. The `rkbs` crate is the stable
//! way in.

mod column;
mod conventions;
mod kind;
pub mod label;
pub mod matching;
mod table;
pub mod text;
mod times;
mod typing;

pub use column::{Column, spelled_instant};
pub use conventions::Conventions;
pub use kind::amount::may_be_grouped;
pub use kind::{OddWords, number};
pub use rkbs_kernel::Kind;
pub use table::{Table, table_of};
pub use times::times;
pub use typing::{Pattern, Typing};
