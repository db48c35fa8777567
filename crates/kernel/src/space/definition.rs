//! The open trait of the spaces that are integrals over nodes.

use super::{Discretisation, Embedding, Exponent, Feature, NodeRequest, Nodes, OnNodes};
use crate::{Point, Points, Result};

/// A Banach space of functions f(x) = Re ∫ u(t) b(x, t) dμ(t), normed by ‖u‖ in L^p(μ).
///
/// Three methods define one: the exponent p, the feature b, and nodes for the measure μ.
/// [`CustomSpace`](super::CustomSpace) is one on nodes of your own.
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
}

impl<S: Space + ?Sized> OnNodes for S {
    fn definition(&self) -> Result<(Feature, Exponent, f64)> {
        Ok((self.feature(), self.exponent(), self.scale()))
    }

    fn nodes_for(&self, request: &NodeRequest) -> Result<Nodes> {
        self.nodes(request)
    }
}
