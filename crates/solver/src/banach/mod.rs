//! Learning in Banach spaces: on the nodes of an integral, or in a sum of kernels.

mod block;
mod curvature;
mod descent;
mod embedder;
mod gap;
mod ladder;
mod learned;
mod machine;
mod on_nodes;
mod parzen;
mod select;
mod stopping;
mod sum;
mod survey;
mod svc;
mod svr;
mod term;

pub(crate) use machine::solve_bytes;
pub use parzen::BanachParzen;
pub use svc::BanachSvc;
pub use svr::BanachSvr;
