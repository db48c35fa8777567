//! One C-SVC or ε-SVR across machines. This is the arithmetic; the caller moves the messages.
//!
//! Nearly all the work of a large fit is keeping the function's value at each row up to date, and
//! that splits by rows. So a fit goes in rounds:
//!
//! 1. Each [`Shard`] applies the [`Orders`] to its values, and makes an [`Offer`] of its free rows
//!    and of some that violate optimality.
//! 2. The [`Coordinator`] solves for the offered rows, with all others held fixed, and orders the
//!    changes.
//!
//! Most rounds work in `f32`, on the rows that are near violating. When those are optimal, a
//! *check* brings every row up to date, in `f64` unless a rounding bound shows that it is idle.
//! Only a check ends the fit.
//!
//! The table model needs no rounds, since its cells are fitted apart. Its steps are those of a [`Brief`].

mod coordinator;
mod kernel_sum;
mod messages;
mod pair;
mod part;
mod shard;
mod table;

pub use coordinator::{Census, Coordinator};
pub use messages::{Offer, Orders, Setup};
pub use shard::Shard;
pub use table::{Brief, is_reserved};

pub use crate::cells::SAMPLE_ROWS;
pub use crate::model::Piece;
pub use crate::table_model::cells::{Layout, Load, Rehearsed, sample_sizes};
