//! The built-in kernels, one family to a file.

mod any;
mod banach;
mod combined;
mod dot;
mod encoded;
mod expression;
mod feature_map;
mod histogram;
mod manhattan;
mod mapped;
mod matern;
mod parse;
mod precomputed;
mod rbf;
mod shaped;
mod sinc;

pub use any::AnyKernel;
pub use banach::{Mgf, Twinpeak};
pub(crate) use combined::weighted_sum;
pub use combined::{Product, Scaled, Sum, Symmetrised, scaled};
pub use dot::{Linear, Polynomial, Sigmoid};
pub use encoded::on_features;
pub use feature_map::FeatureMap;
pub use histogram::{Chi2, Intersection};
pub use manhattan::Manhattan;
pub use mapped::Mapped;
pub use matern::{Laplacian, Matern};
pub use precomputed::Precomputed;
pub use rbf::Rbf;
pub use shaped::{sampled_metrics, spread};
pub use sinc::{RadialSinc, Sinc};
