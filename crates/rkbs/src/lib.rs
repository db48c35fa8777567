//! Support vector machines and Parzen classifiers with pluggable kernels, in Hilbert and Banach
//! spaces.
//!
//! ```
//! use rkbs::{Points, Status, Svc, kernel::Rbf};
//!
//! let x = Points::from_rows(&[[0.0, 0.0], [1.0, 1.0], [0.0, 1.0], [1.0, 0.0]])?;
//! let y = ["same", "same", "different", "different"];
//! let model = Svc::new(Rbf::with_sigma(0.5)).c(10.0).fit(&x, &y)?;
//! assert_eq!(model.predict(&x)?, y);
//! assert_eq!(model.report().status(), Status::Converged);
//! # Ok::<(), rkbs::Error>(())
//! ```
//!
//! No feature is on by default.
//!
//! | Feature | Adds |
//! |---|---|
//! | `excel`, `parquet` | Those formats, in [`data::Reader`] |
//! | `plot` | Pictures as PNG and SVG, in `rkbs::plot` |
//! | `linfa-08` | linfa's `Fit` and `Predict`, on the types in `rkbs::linfa` |
//! | `ndarray-016`, `ndarray-017`, `nalgebra-035`, `sprs-011` | [`ToPoints`] for their matrices |

mod convert;
#[cfg(feature = "linfa-08")]
pub mod linfa;
#[cfg(feature = "plot")]
pub mod plot;
pub mod results;

pub use convert::ToPoints;
pub use rkbs_kernel::{DateOrder, Decimal, Reading};
pub use rkbs_kernel::{Diagnostic, Phrase, Setting, Warning, WarningKind};
pub use rkbs_kernel::{
    Error, ErrorKind, Input, Kernel, Point, Points, Positions, Result, Samples, Schema,
};
pub use rkbs_libsvm::LibsvmModel;
pub use rkbs_solver::estimators::{
    BanachParzen, BanachSvc, BanachSvr, Builder, NuSvc, NuSvr, OneClassSvm, Parzen, ParzenDensity,
    Svc, Svr, TableClassifier, TableRegressor,
};
pub use rkbs_solver::{BasisSpec, Calibration, LearnedPart, LearnedSum, NodeExpansion};
pub use rkbs_solver::{
    Class, Classifier, Detector, Expansion, Function, Loss, Method, Model, Regressor,
};
pub use rkbs_solver::{Observer, Progress, with_threads};
pub use rkbs_solver::{Report, Solve, Status, Validated};
pub use rkbs_solver::{Scaler, Scaling};
pub use rkbs_table::{Column, Kind, Table};

/// The built-in kernels, ways to combine them, and a check for your own.
pub mod kernel {
    pub use rkbs_kernel::kernels::{
        AnyKernel, Chi2, FeatureMap, Intersection, Laplacian, Linear, Manhattan, Mapped, Matern,
        Mgf, Polynomial, Precomputed, Product, Profiled, RadialSinc, Rbf, Scaled, Sigmoid, Sinc,
        Sum, Symmetrised, Twinpeak,
    };
    pub use rkbs_kernel::{Definiteness, check_kernel};
}

/// Banach spaces, built in or your own, and embeddings of samples in them.
pub mod space {
    pub use rkbs_kernel::space::{
        AnySpace, CustomSpace, Discretisation, DualFunction, Embedding, Estimate, Exponent,
        Feature, IntoSpace, NamedSpace, NodeRequest, Nodes, Region, Space, SumSpace,
    };
}

/// Distances between samples, and permutation tests of whether they share a distribution.
pub mod two_sample {
    pub use rkbs_solver::two_sample::{
        Algorithm, ColumnTest, Distance, Measurement, Mmd, Part, Summand, TwoSampleResult,
        TwoSampleTest, Witness,
    };
}

/// Reading, writing and generating data.
pub mod data {
    pub use rkbs_data::generate::Generator;
    pub use rkbs_data::{Chunks, Dataset, Label, Labels, Reader, Source, Task, Writer};
}

/// Judging and choosing models: folds, metrics, cross-validation and grid search.
pub mod selection {
    pub use rkbs_solver::selection::{
        Candidate, Confusion, CrossValidation, Cut, Estimator, FoldScore, Folds, GridSearch,
        Metric, Residuals, Scores, Threshold, Tuned, auc, average_precision, log_loss,
    };
}

/// Which columns matter to a model, and how its answer moves with them.
pub mod explain {
    pub use rkbs_solver::explain::{
        ColumnValues, Effect, Explainer, Explanation, Importance, PartShare, Reason, Reasons, Word,
    };
}
