//! Classifiers in Banach spaces. Each pair of classes gets one function on shared nodes.

mod block;
mod curvature;
mod descent;
mod expansion;
mod gap;
mod ladder;
mod parzen;
mod select;
mod sums;
mod survey;
mod svc;

pub use expansion::NodeExpansion;
pub use parzen::BanachParzen;
pub use svc::BanachSvc;
pub(crate) use svc::solve_bytes;
