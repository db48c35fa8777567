//! Fitted models, and their file.

mod any_kind;
mod classifier;
mod core;
mod detector;
mod evaluate;
mod exchange;
mod expansion;
mod file;
mod format;
mod functions;
mod method;
mod regressor;
mod sum;
pub(crate) mod votes;

pub use any_kind::Model;
pub use classifier::{Classifier, Conventions};
pub use detector::Detector;
pub(crate) use evaluate::Evaluator;
pub(crate) use expansion::is_same_fingerprint;
pub use expansion::{Expansion, Function};
pub(crate) use file::from_file;
pub(crate) use functions::{Functions, Reduce};
pub use method::{Method, TargetKind};
pub use regressor::Regressor;
pub(crate) use sum::PartName;
pub use sum::{LearnedPart, LearnedSum};
pub(crate) use votes::best;

pub(crate) use self::core::Core;

pub(crate) const NO_PROBABILITIES: &str =
    "the model has no probabilities; train it with `probability`";
