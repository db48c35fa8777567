//! Learning in Banach spaces: on the nodes of an integral, or in a sum of kernels.

mod block;
mod curvature;
mod descent;
mod embedder;
mod gap;
mod ladder;
mod machine;
mod on_nodes;
mod parzen;
mod select;
mod stopping;
mod sum;
mod survey;

pub(crate) use machine::{learner, solve_bytes};
pub(crate) use parzen::nearest_mean;
pub use parzen::parzen_of_embeddings;
