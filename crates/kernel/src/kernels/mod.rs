//! The built-in kernels, one family to a file.

mod any;
mod banach;
mod combined;
mod dot;
mod feature_map;
mod matern;
mod parse;
mod precomputed;
mod rbf;
mod shaped;
mod sinc;

pub use any::AnyKernel;
pub use banach::{Mgf, Twinpeak};
pub use combined::{Product, Scaled, Sum, Symmetrised};
pub use dot::{Linear, Polynomial, Sigmoid};
pub use feature_map::FeatureMap;
pub use matern::{Laplacian, Matern};
pub use precomputed::Precomputed;
pub use rbf::Rbf;
pub use shaped::spread;
pub use sinc::{RadialSinc, Sinc};
