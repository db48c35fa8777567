//! Distances between two samples, and permutation tests on them.

mod closed_form;
mod columns;
mod distance;
mod form;
mod measurement;
mod mmd;
mod pair;
mod permuted;
mod quadrature;
mod ranks;
mod relabel;
mod result;
mod sum;
mod test;
mod witness;

pub use columns::ColumnTest;
pub use distance::{Distance, Mmd};
pub use measurement::{Algorithm, Measurement};
pub use result::{Part, TwoSampleResult};
pub use sum::Summand;
pub use test::TwoSampleTest;
pub use witness::Witness;
