//! What a user should know about a fit, a search or a prediction. A model file holds none of it.

mod fit;
mod novelties;
mod search;
mod words;

pub use novelties::Novelties;
pub use words::{number, parameters};
