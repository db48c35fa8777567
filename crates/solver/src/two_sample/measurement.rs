//! A distance, and the ways to compute it.

use rkbs_kernel::space::Estimate;
use serde::Serialize;

/// How a distance is computed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Algorithm {
    /// The closed form where it is cheap and accurate, and otherwise quadrature.
    #[default]
    Auto,
    /// The exact sum over all q-tuples of rows, for even q. It is refused when too costly.
    ClosedForm,
    /// A sum over nodes, for any q, in time linear in the rows.
    Quadrature,
}

/// A distance between two samples, and how it was found.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Measurement {
    distance: f64,
    error: f64,
    nodes: Option<usize>,
    pub(super) unbiased_square: Option<f64>,
}

impl Measurement {
    /// One by quadrature on so many nodes, or else in closed form.
    pub(super) fn new(estimate: Estimate, nodes: Option<usize>) -> Self {
        Self { distance: estimate.value, error: estimate.error, nodes, unbiased_square: None }
    }

    /// The norm of the difference of the samples' mean embeddings. It is not squared, and as an
    /// estimate of the distance between their distributions it is biased upwards.
    pub fn distance(&self) -> f64 {
        self.distance
    }

    /// The absolute error of computing the distance: rounding for a closed form, one standard
    /// error for sampled nodes, and the change from a coarser grid otherwise.
    pub fn error(&self) -> f64 {
        self.error
    }

    /// For an MMD of at least two rows a side, the unbiased estimate of the squared distance. It
    /// may be negative.
    pub fn unbiased_square(&self) -> Option<f64> {
        self.unbiased_square
    }

    /// The number of nodes, if quadrature was used.
    pub fn nodes(&self) -> Option<usize> {
        self.nodes
    }
}
