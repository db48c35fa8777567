//! Quadrature for the built-in measures: grids in few dimensions, sampled nodes otherwise.

mod grid;
mod integral;
mod legendre;
mod peak;
mod sampled;
mod sobol;
mod tilted;

pub(super) use integral::Integral;
pub(super) use sampled::MAX_SAMPLED;

use super::family::Family;
use super::{Nodes, Region};
use crate::{Points, Result, ensure};

/// The most features for which grids are used.
const GRID_FEATURES: usize = 3;

impl Integral<'_> {
    /// The nodes for the request, or exactly `count` sampled ones.
    pub fn nodes(&self, count: Option<usize>) -> Result<Nodes> {
        let features = self.request.features;
        if self.family == Family::Linear {
            let coordinates = (0..features).map(|feature| feature as f64).collect();
            return Nodes::new(Points::from_vec(coordinates, 1)?, vec![1.0; features]);
        }
        let region = self.request.region().map(|region| region.divided(self.scale)).transpose()?;
        if self.family == Family::Twinpeak {
            check_twinpeak(features, region.as_ref())?;
        }
        if let Some(count) = count {
            return sampled::nodes(self, region.as_ref(), count as f64);
        }
        if let Some(region) = &region
            && features <= GRID_FEATURES
            && let Some(nodes) = grid::nodes(self, region)?
        {
            return Ok(nodes.refinable());
        }
        let count = 1024.0 * 4f64.powf(self.request.level().into());
        let nodes = sampled::nodes(self, region.as_ref(), count)?;
        // With no estimate of the error, nothing could tell when a sample is large enough.
        Ok(if self.request.wants_error_estimate() { nodes.refinable() } else { nodes })
    }
}

fn check_twinpeak(features: usize, region: Option<&Region>) -> Result<()> {
    ensure!(
        features <= GRID_FEATURES,
        Limit,
        "nodes for twinpeak must cover the data, which is practical for up to {GRID_FEATURES} \
         features, not {features}",
        hint = "use rbf"
    );
    ensure!(region.is_some(), Parameter, "twinpeak needs the region in which the data lie");
    Ok(())
}
