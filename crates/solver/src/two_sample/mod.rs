//! Distances between two samples, and permutation tests on them.

/// The builder methods of a struct with a `control` field, given the unit of its progress.
macro_rules! control_methods {
    ($unit:literal) => {
        /// Limits the threads. The default, 0, uses rayon's pool. No digit depends on it.
        pub fn threads(mut self, threads: usize) -> Self {
            self.control.threads = threads;
            self
        }

        #[doc = concat!("Sets who hears of progress, in ", $unit, ", and may cancel.")]
        pub fn observer(mut self, observer: impl $crate::Observer) -> Self {
            self.control.observer = Some(std::sync::Arc::new(observer));
            self
        }
    };
}

mod closed_form;
mod columns;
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
mod sum;
mod test;
mod witness;

pub use columns::ColumnTest;
pub use distance::{Algorithm, Distance, Measurement};
pub use mmd::Mmd;
pub use result::{Part, TwoSampleResult};
pub use sum::Summand;
pub use test::TwoSampleTest;
pub use witness::Witness;
