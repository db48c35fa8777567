//! Spaces on fixed nodes, and the arithmetic on them.

mod apply;
mod discretisation;
mod inputs;
mod linear;
mod norm;
mod panel;
mod product;

pub use discretisation::{Discretisation, OnNodes};
pub use norm::Estimate;
pub use product::{Strided, add_dots};
