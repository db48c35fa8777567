//! Distances between two samples, and permutation tests on them.

mod closed_form;
mod distance;
mod form;
mod metric;
mod mmd;
mod pair;
mod permuted;
mod quadrature;
mod ranks;
mod relabel;
mod result;
mod test;
mod witness;

pub use distance::{Distance, Measurement, Method};
pub use mmd::Mmd;
pub use result::{Part, TwoSampleResult};
pub use test::TwoSampleTest;
pub use witness::Witness;
