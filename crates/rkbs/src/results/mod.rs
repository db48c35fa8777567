//! What a model is and how good it is. Each result serialises as the `rkbs` program prints it.

mod description;
mod ordinary;
mod quality;
mod weights;

pub use description::{ColumnUse, Description};
pub use ordinary::ordinary_label;
pub use quality::{ClassQuality, Predicted, Quality, Scored, Scorer};
pub use weights::{LinearFunction, Weight, linear_functions};
