//! What a space is told when it is asked for nodes.

use super::Region;
use crate::{Points, Result};

/// What the nodes of a space must serve. Equal requests give equal nodes, in any process.
#[derive(Clone, Debug)]
pub struct NodeRequest {
    pub(super) features: usize,
    pub(super) region: Option<Region>,
    pub(super) data: Vec<Points>,
    pub(super) grid_limit: usize,
    seed: u64,
    level: u32,
    error_estimate: bool,
}

impl NodeRequest {
    /// Nodes for inputs of which only the number of features is known.
    pub fn new(features: usize) -> Self {
        Self {
            features,
            region: None,
            data: Vec::new(),
            grid_limit: 1 << 14,
            seed: 0,
            level: 0,
            error_estimate: true,
        }
    }

    /// Nodes sized for these points.
    pub fn for_data(points: &Points) -> Result<Self> {
        Self::new(0).with_data(points)
    }

    /// Sizes the nodes for these points too. Only the union of all the points matters.
    pub fn with_data(mut self, points: &Points) -> Result<Self> {
        self.data.push(points.clone());
        self.with_region(&Region::around(points)?)
    }

    /// Sizes the nodes for data or queries anywhere in this region too.
    pub fn with_region(mut self, region: &Region) -> Result<Self> {
        self.features = self.features.max(region.features());
        self.region = Some(self.region.as_ref().unwrap_or(region).union(region)?);
        Ok(self)
    }

    /// The seed of sampled nodes. The default is 0.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The level of refinement, from the default of 0. Each has about four times the nodes of
    /// the last.
    pub fn with_level(self, level: u32) -> Self {
        Self { level, ..self }
    }

    /// Whether norms are to come with an error, as they do by default. Without one, a grid has
    /// fewer nodes, and sampled Fourier nodes are spread more evenly and weigh the same.
    pub fn with_error_estimate(self, error_estimate: bool) -> Self {
        Self { error_estimate, ..self }
    }

    /// Samples nodes when the grid of level 0 would have more than this. The default is 16,384.
    pub fn with_grid_limit(self, grid_limit: usize) -> Self {
        Self { grid_limit, ..self }
    }

    /// The number of features of the inputs.
    pub fn features(&self) -> usize {
        self.features
    }

    /// Where the inputs lie, before they are divided by the space's scale.
    pub fn region(&self) -> Option<&Region> {
        self.region.as_ref()
    }

    /// The seed for sampled nodes.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The level of refinement.
    pub fn level(&self) -> u32 {
        self.level
    }

    /// Whether norms are to come with an error.
    pub fn wants_error_estimate(&self) -> bool {
        self.error_estimate
    }
}
