//! Points, kernels and their block evaluation. The `rkbs` crate is the stable way in.

// Micro-kernels index several fixed arrays in step, so that they stay in registers.
#![allow(clippy::needless_range_loop)]

pub mod algebra;
pub mod check;
pub mod conformance;
pub mod diagnostic;
pub mod gram;
mod input;
pub mod kernels;
mod linear_map;
pub mod numbers;
mod points;
mod properties;
mod schema;
pub mod simd;
pub mod space;
pub mod spec;
pub mod text;
mod tree;

pub use conformance::check_kernel;
pub use diagnostic::{
    Diagnostic, Error, ErrorKind, Phrase, Result, Setting, Warning, WarningKind, standardise,
};
pub use input::{Input, InputMap};
pub use linear_map::{LinearMap, MapEntry};
pub use points::{Batch, Cell, Levels, Point, Points, Row, Samples, SparseBuilder};
pub use properties::{Definiteness, Domain, Properties, Scale, ScaleKind, Width};
pub use schema::{DateOrder, Decimal, Kind, Positions, Reading, Schema};
pub use spec::Spec;
pub use tree::{Kernel, Named, SharedKernel, adapted};
