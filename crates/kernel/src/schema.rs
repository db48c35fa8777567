//! What the columns of the training data meant.

use serde::{Deserialize, Serialize};

/// How the columns of a training file became features. A model keeps it, so that later files are
/// read the same way.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Schema {
    /// The name of each feature, if the data had names.
    pub feature_names: Option<Vec<String>>,
    /// The name of the label column, if it had one.
    pub label_name: Option<String>,
    /// Whether svmlight index 0 is the first feature. Otherwise index 1 is.
    pub zero_based: bool,
}

impl Schema {
    /// A feature's name, or if the data had none `x1`, `x2` and so on, by its svmlight index.
    #[doc(hidden)]
    pub fn name_of(&self, feature: usize) -> String {
        let name = self.feature_names.as_ref().and_then(|names| names.get(feature));
        name.cloned().unwrap_or_else(|| format!("x{}", feature + usize::from(!self.zero_based)))
    }
}
