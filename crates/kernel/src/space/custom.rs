//! A space on the user's own nodes.

use super::{Exponent, Feature, NodeRequest, Nodes, Space};
use crate::Result;

/// A space from any feature and any nodes with weights.
///
/// To pair your own feature with a measure that is refined as needed, implement [`Space`].
#[derive(Clone, Debug)]
pub struct CustomSpace {
    feature: Feature,
    nodes: Nodes,
    exponent: Exponent,
}

impl CustomSpace {
    /// The space of the feature, with the nodes as its measure.
    pub fn new(feature: Feature, nodes: Nodes, exponent: Exponent) -> Self {
        Self { feature, nodes, exponent }
    }
}

impl Space for CustomSpace {
    fn exponent(&self) -> Exponent {
        self.exponent
    }

    fn feature(&self) -> Feature {
        self.feature.clone()
    }

    fn nodes(&self, _: &NodeRequest) -> Result<Nodes> {
        Ok(Nodes { refinable: false, ..self.nodes.clone() })
    }
}
