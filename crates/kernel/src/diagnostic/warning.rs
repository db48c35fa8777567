//! Doubts about a result, and notes of what was assumed.

use serde::{Deserialize, Serialize};

use super::message::Diagnostic;

/// A doubt about a result or, if its kind [is a note](WarningKind::is_note), something to know.
pub type Warning = Diagnostic<WarningKind>;

/// What a [`Warning`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum WarningKind {
    /// The gap is above the tolerance.
    NotConverged,
    /// A two-sample test cannot reject, or is blind to some differences.
    LowPower,
    /// The kernel is indefinite, so the solution may be a stationary point only.
    Indefinite,
    /// The scale of the features does not suit the kernel.
    Scaling,
    /// The model gives the same value everywhere.
    ConstantModel,
    /// A class has no weight, or a weight has no class.
    Classes,
    /// The rows are too few, or the scores too poor, for sound probabilities.
    Probabilities,
    /// Finer nodes would still change the result by more than the tolerance.
    Nodes,
    /// The kernel differs from its transpose by rounding, and was averaged with it.
    Asymmetric,
    /// A few targets lie far from all others.
    Targets,
    /// A column is likely to have the wrong role, or misspelled levels.
    Columns,
    /// Some candidates of a search failed.
    Candidates,
    /// A note: something was left out, pooled or assumed.
    Assumption,
    /// A note: there are levels, missing values or ranges that training never saw.
    Unseen,
    /// A note: the best value of a search is at an end of its grid.
    OpenEnd,
    /// A note: on held-out rows the model is hardly better than a trivial guess, or it has no score.
    Weak,
}

impl WarningKind {
    /// Whether it tells of something that is often as it should be.
    pub fn is_note(self) -> bool {
        matches!(self, Self::Assumption | Self::Unseen | Self::OpenEnd | Self::Weak)
    }
}
