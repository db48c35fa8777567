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

mod coordinator;
mod kernel_sum;
mod messages;
mod pair;
mod part;
mod shard;

pub use coordinator::{Census, Coordinator};
pub use messages::{Offer, Orders, Setup};
pub use shard::Shard;
