//! From scores to probabilities.

mod coupling;
mod marks;
mod noise;
mod sigmoid;
mod softmax;

pub(crate) use coupling::couple;
pub use marks::Marks;
pub(crate) use noise::laplace_scale;
pub use sigmoid::Calibration;
pub(crate) use sigmoid::Scored;
pub(crate) use softmax::softmax;
