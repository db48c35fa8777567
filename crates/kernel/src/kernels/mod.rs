//! The built-in kernels as the types that users name. Each stands for a tree.

mod any;
mod banach;
mod built_in;
mod combined;
mod distance;
mod dot;
mod histogram;
mod mapped;
mod precomputed;
mod profiled;

pub use any::AnyKernel;
pub use banach::{Mgf, Twinpeak};
pub use combined::{Product, Scaled, Sum, Symmetrised};
pub use distance::{Laplacian, Manhattan, Matern, RadialSinc, Rbf, Sinc};
pub use dot::{Linear, Polynomial, Sigmoid};
pub use histogram::{Chi2, Intersection};
pub use mapped::{FeatureMap, Mapped};
pub use precomputed::Precomputed;
pub use profiled::Profiled;

pub use crate::tree::scales::spread;
