//! Reproducing kernel Banach spaces, and embeddings of samples in them.

mod builtin;
mod custom;
mod discrete;
mod dual;
mod embedding;
mod exponent;
mod family;
mod feature;
pub(crate) mod formulas;
mod measure;
mod nodes;
mod region;
mod request;
mod sum;

use std::sync::Arc;

pub use builtin::AnySpace;
pub use custom::CustomSpace;
pub use discrete::{Discretisation, Estimate, Rows, add_dots};
pub use dual::DualFunction;
pub use embedding::Embedding;
pub use exponent::Exponent;
pub use feature::Feature;
pub use nodes::Nodes;
pub use region::Region;
pub use request::NodeRequest;
pub use sum::{Parts, SumSpace};

use crate::{Point, Points, Result};

/// A Banach space of functions f(x) = Re ∫ u(t) b(x, t) dμ(t), normed by ‖u‖ in L^p(μ).
///
/// Three methods define one: the exponent p, the feature b, and nodes for the measure μ.
/// [`AnySpace`] holds the built-in spaces, [`CustomSpace`] one on nodes of your own, and
/// [`SumSpace`] a sum of any kernels.
pub trait Space: Send + Sync {
    /// The exponents p and q.
    fn exponent(&self) -> Exponent;

    /// The feature b(x, t).
    fn feature(&self) -> Feature;

    /// The measure, or a quadrature rule for it that suits the request.
    fn nodes(&self, request: &NodeRequest) -> Result<Nodes>;

    /// What inputs are divided by before the feature sees them.
    fn scale(&self) -> f64 {
        1.0
    }

    /// Whether different distributions with this many features always have different embeddings,
    /// so that the distance between them is a metric.
    fn is_injective(&self, _features: usize) -> bool {
        false
    }

    /// The reproducing kernel: the dual function of the point `x`, at `y`. It need not be
    /// symmetric or positive definite. Unless overridden, it is computed on the nodes.
    fn kernel(&self, x: &Point, y: &Point) -> Result<f64> {
        let [x, y] = [x, y].map(|point| Points::from(std::slice::from_ref(point)));
        let request = NodeRequest::for_data(&x)?.with_data(&y)?.with_level(2);
        let mut embedding = Embedding::new(&Discretisation::new(self, &request)?);
        embedding.add(&x)?;
        Ok(embedding.dual()?.evaluate(&y)?[0])
    }

    /// Re ∫ Π b(x, t) Π conj b(y, t) dμ(t), over the q/2 points x in `left` and as many y in
    /// `right`, if it has a closed form. That gives exact distances for even q. The points are
    /// already divided by the scale.
    fn moment(&self, _left: &[&[f64]], _right: &[&[f64]]) -> Option<f64> {
        None
    }

    /// The parts of a space that is a sum of kernels.
    #[doc(hidden)]
    fn sum_parts(&self) -> Option<Parts> {
        None
    }

    /// The space as a built-in one, which can be saved and has parameters to tune.
    #[doc(hidden)]
    fn as_builtin(&self) -> Option<&AnySpace> {
        None
    }
}

macro_rules! forward_space {
    ($($pointer:ty),*) => {$(
        impl<S: Space + ?Sized> Space for $pointer {
            fn exponent(&self) -> Exponent {
                (**self).exponent()
            }
            fn feature(&self) -> Feature {
                (**self).feature()
            }
            fn nodes(&self, request: &NodeRequest) -> Result<Nodes> {
                (**self).nodes(request)
            }
            fn scale(&self) -> f64 {
                (**self).scale()
            }
            fn is_injective(&self, features: usize) -> bool {
                (**self).is_injective(features)
            }
            fn kernel(&self, x: &Point, y: &Point) -> Result<f64> {
                (**self).kernel(x, y)
            }
            fn moment(&self, left: &[&[f64]], right: &[&[f64]]) -> Option<f64> {
                (**self).moment(left, right)
            }
            fn sum_parts(&self) -> Option<Parts> {
                (**self).sum_parts()
            }

            fn as_builtin(&self) -> Option<&AnySpace> {
                (**self).as_builtin()
            }
        }
    )*};
}

forward_space!(&S, Box<S>, Arc<S>);
