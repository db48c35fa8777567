//! Readers, generators and plots. The `rkbs` crate is the stable way in.

pub mod generate;
