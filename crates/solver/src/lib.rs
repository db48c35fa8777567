//! Solvers and models. The `rkbs` crate is the stable way in.

mod banach;
mod basis_spec;
mod cells;
mod class;
pub mod cluster;
mod control;
mod copies;
mod encode;
pub mod estimators;
pub mod explain;
mod folds;
mod intervals;
mod linear;
mod loss;
mod memory;
mod model;
mod newton;
pub mod notes;
mod packing;
mod parzen;
mod plan;
mod probability;
mod report;

mod scale;
pub mod selection;
mod smo;
mod spread;
mod svm;
mod table_model;
mod threads;
mod ties;
mod training;
pub mod two_sample;
mod validated;

pub use banach::parzen_of_embeddings;
pub use basis_spec::BasisSpec;
pub use class::{Class, MAX_CLASSES, pairs};
pub use control::{Observer, Progress};
pub use encode::{Encoder, Encoding};
pub use estimators::*;
pub use loss::Loss;
pub use model::{
    Classifier, Conventions, Detector, Expansion, FitSettings, Function, Head, Imported,
    LearnedPart, LearnedSum, Method, Model, NodeExpansion, PipelineScaler, Regressor, TargetKind,
    best, from_file, no_probabilities,
};
pub use plan::{Basis, CellFit, Examples, Plan, Targets, Verdict};
pub use probability::{Calibration, Marks};
pub use report::{Report, Solve, Status};
pub use rkbs_kernel::{Warning, WarningKind};
pub use scale::{Scaler, Scaling, feature_ranges};
pub use svm::warm_start::WarmStart;
pub use threads::{Pool, with_threads};
pub use ties::Ties;
pub use validated::Validated;
