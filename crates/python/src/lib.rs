//! `rkbs._core`, the private compiled part of the Python package. `rkbs/_core.pyi` gives its types.

mod cells;
mod cluster;
mod embedding;
mod explain;
mod files;
mod fit;
mod formula;
mod function;
mod job;
mod label;
mod model;
mod pictures;
mod points;
mod search;
mod space;
mod spelling;
mod table;
mod targets;
mod text;
mod two_sample;

// The lazy values of PyO3 and NumPy rely on the GIL to be whole at a fork.
#[pyo3::pymodule(gil_used = true)]
mod _core {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::cells::{PyBrief, PyCellFit, reserved, sample_sizes};
    #[pymodule_export]
    use crate::cluster::{PyCoordinator, PyShard, new_shard};
    #[pymodule_export]
    use crate::embedding::{PyEmbedding, parzen_from_embeddings};
    #[pymodule_export]
    use crate::explain::explain;
    #[pymodule_export]
    use crate::files::{read_model, save_model};
    #[pymodule_export]
    use crate::fit::{fit, read_fields};
    #[pymodule_export]
    use crate::job::cores;
    #[pymodule_export]
    use crate::model::PyModel;
    #[pymodule_export]
    use crate::pictures::{plot_curves, plot_explanation};
    #[pymodule_export]
    use crate::points::PyPoints;
    #[pymodule_export]
    use crate::search::{search, spec_with, tied_folds, usual_metric};
    #[pymodule_export]
    use crate::space::PySpace;
    #[pymodule_export]
    use crate::table::{table, times};
    #[pymodule_export]
    use crate::targets::{check_classes, label_classes, label_values};
    #[pymodule_export]
    use crate::text::{as_number, level_key, missing_words, outer_spaces};
    #[pymodule_export]
    use crate::two_sample::{PyWitness, test_on_matrices, two_sample_test};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the `rkbs` program, and gives its exit status.
    #[pyfunction]
    fn program(arguments: Vec<std::ffi::OsString>) -> u8 {
        let status = rkbs_cli::main(arguments.into_iter());
        let is_flushed = std::io::Write::flush(&mut std::io::stdout()).is_ok();
        u8::from(status != std::process::ExitCode::SUCCESS || !is_flushed)
    }

    /// A child that is forked while a lazy value is being filled waits for it for ever. So those of
    /// the SIMD library and of NumPy's arrays are filled on import.
    #[pymodule_init]
    fn fill_lazy_values(module: &Bound<'_, PyModule>) -> PyResult<()> {
        rkbs_kernel::simd::level();
        let array = numpy::PyArray1::from_vec(module.py(), vec![0.0]);
        array.extract::<crate::points::Owned<f64>>().map(drop)
    }
}
