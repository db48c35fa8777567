//! Solvers and models. The `rkbs` crate is the stable way in.

mod any;
mod banach;
mod control;
mod encode;
pub mod libsvm;
mod model;
mod parzen;
mod probability;
mod report;
mod review;
mod scale;
pub mod selection;
mod smo;
mod svm;
mod training;
pub mod two_sample;

pub use any::{AnyEstimator, Basis, Examples, Searched, Targets};
pub use banach::{BanachParzen, BanachSvc, BanachSvr, NodeExpansion};
pub use control::{Observer, Progress, with_threads};
pub use encode::{Encoder, Encoding};
pub use model::{
    Classifier, Conventions, Detector, Expansion, Function, LearnedPart, LearnedSum, Method, Model,
    Regressor, TargetKind,
};
pub use parzen::{Parzen, ParzenDensity};
pub use probability::Calibration;
pub use report::{Report, Solve, Status, Warning, WarningKind};
pub use scale::{Scaler, Scaling};
pub use svm::{NuSvc, NuSvr, OneClassSvm, Svc, Svr};
pub use training::Class;
