//! `rkbs._core`, the private compiled part of the Python package. `rkbs/_core.pyi` gives its types.

mod embedding;
mod fit;
mod job;
mod label;
mod layout;
mod model;
mod points;
mod search;
mod spelling;
mod two_sample;

#[pyo3::pymodule]
mod _core {
    #[pymodule_export]
    use crate::embedding::{PyEmbedding, parzen_from_embeddings};
    #[pymodule_export]
    use crate::fit::fit;
    #[pymodule_export]
    use crate::job::{get_threads, set_threads};
    #[pymodule_export]
    use crate::model::PyModel;
    #[pymodule_export]
    use crate::points::PyPoints;
    #[pymodule_export]
    use crate::search::{kernel_with, search, space_with};
    #[pymodule_export]
    use crate::two_sample::two_sample_test;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// The SIMD library inspects the processor once, under a lock. Doing that under the GIL means
    /// that no fork finds the lock taken.
    #[pymodule_init]
    fn init(_module: &pyo3::Bound<'_, pyo3::types::PyModule>) -> pyo3::PyResult<()> {
        rkbs_kernel::simd::level();
        Ok(())
    }
}
