//! Files that are replaced only when whole, and users' text that stays text. The `rkbs` crate is
//! the stable way in.

pub mod file;
pub mod text;
