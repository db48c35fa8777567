//! Solvers and models. The `rkbs` crate is the stable way in.

mod any;
mod banach;
mod class;
pub mod cluster;
mod control;
mod encode;
pub mod explain;
mod folds;
mod model;
mod packing;
mod parzen;
mod probability;
mod report;
mod review;
mod scale;
pub mod selection;
mod smo;
mod svm;
mod threads;
mod training;
pub mod two_sample;

pub use any::{AnyEstimator, Basis, Examples, Searched, Targets};
pub use banach::{BanachParzen, BanachSvc, BanachSvr};
pub use class::{Class, MAX_CLASSES, pairs};
pub use control::{Observer, Progress};
pub use encode::{Encoder, Encoding};
pub use model::{
    Classifier, Conventions, Detector, Expansion, Function, Imported, LearnedPart, LearnedSum,
    Method, Model, NO_PROBABILITIES, NodeExpansion, Regressor, TargetKind, best, from_file,
};
pub use parzen::{Parzen, ParzenDensity};
pub use probability::{Calibration, Marks};
pub use report::{Report, Solve, Status, Warning, WarningKind};
pub use scale::{Scaler, Scaling, feature_ranges};
pub use svm::{NuSvc, NuSvr, OneClassSvm, Svc, Svr, WarmStart};
pub use threads::{Pool, with_threads};
