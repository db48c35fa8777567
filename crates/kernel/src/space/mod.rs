//! Reproducing kernel Banach spaces, and embeddings of samples in them.

mod any;
mod custom;
mod definition;
mod discrete;
mod dual;
mod embedding;
mod exponent;
mod family;
mod feature;
pub(crate) mod formulas;
mod measure;
mod named;
mod nodes;
mod region;
mod request;
mod shared;
mod sum;

pub use any::AnySpace;
pub use custom::CustomSpace;
pub use definition::Space;
pub use discrete::{Discretisation, Estimate, OnNodes, Strided, add_dots};
pub use dual::DualFunction;
pub use embedding::Embedding;
pub use exponent::Exponent;
pub use feature::Feature;
pub use named::NamedSpace;
pub use nodes::Nodes;
pub use region::Region;
pub use request::NodeRequest;
pub use shared::{IntoSpace, NodeSpace, SharedSpace};
pub use sum::SumSpace;
