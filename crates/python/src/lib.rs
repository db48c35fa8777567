//! `rkbs._core`, the private compiled part of the Python package. `rkbs/_core.pyi` gives its types.

mod embedding;
mod fit;
mod job;
mod label;
mod layout;
mod model;
mod points;
mod search;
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
}
