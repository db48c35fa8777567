//! Which of two classes is looked for, and from what score it is given.

use serde::{Deserialize, Serialize};

use crate::selection::Cut;

/// What a classifier of two classes knows beyond its function. Its scores are positive for the
/// later class, whichever is the positive one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Decision {
    /// The position of the positive class.
    pub positive: usize,
    /// Whether it was named, and not taken for being the rarer.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_named: bool,
    /// Without one, the classes meet at a score of zero.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub threshold: Option<Cut>,
}
