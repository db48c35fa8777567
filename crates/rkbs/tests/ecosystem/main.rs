//! The bridges to ndarray, nalgebra, sprs and linfa.

mod conversions;
mod wrappers;
