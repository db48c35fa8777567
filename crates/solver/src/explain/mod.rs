//! Which columns matter to a model, and how its answer moves with them.

mod effect;
mod explainer;
mod importance;
mod probes;
mod reasons;
mod words;

pub use effect::{ColumnValues, Effect};
pub use explainer::{Explainer, Explanation, PartShare};
pub use importance::Importance;
pub use reasons::{Reason, Reasons};
pub use words::Word;
