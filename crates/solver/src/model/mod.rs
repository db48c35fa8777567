//! Fitted models, and their file.

mod any_kind;
mod classifier;
mod core;
mod densities;
mod detector;
mod evaluate;
mod exchange;
mod expansion;
mod file;
mod foreign;
mod format;
mod function;
mod functions;
mod linear;
mod means;
mod method;
mod nodes;
mod regressor;
mod settings;
mod sum;
mod table;
mod tournament;
pub(crate) mod votes;

pub use any_kind::{Head, Model};
pub use classifier::{Classifier, Conventions};
pub(crate) use densities::Densities;
pub use detector::Detector;
pub(crate) use evaluate::{Evaluator, Reduce};
pub use expansion::Expansion;
pub(crate) use expansion::is_same_fingerprint;
pub use file::from_file;
pub use foreign::Imported;
pub use function::Function;
pub(crate) use functions::Functions;
pub(crate) use means::Means;
pub use method::{Method, TargetKind};
pub use nodes::NodeExpansion;
pub use regressor::Regressor;
pub use settings::{FitSettings, PipelineScaler, no_probabilities};
pub use sum::{LearnedPart, LearnedSum};
pub(crate) use table::TableFunctions;
pub use votes::best;

pub(crate) use self::core::Core;
