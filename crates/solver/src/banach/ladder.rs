//! The nodes of one fit, and their refinement.

use rkbs_kernel::conformance::evenly_spaced;
use rkbs_kernel::space::{Discretisation, Feature, NodeRequest, NodeSpace, Space};
use rkbs_kernel::{ErrorKind, Point, Points, Result, SharedKernel, ensure, gram};

use crate::training::narrow_kernel_warning;
use crate::{Warning, WarningKind};

/// A larger first grid gives way to sampled nodes.
const LARGEST_FIRST_GRID: usize = 1 << 13;

/// The most coefficients that a model may have, over all its pairs of classes.
const MOST_COEFFICIENTS: usize = 1 << 26;

/// A user's space may claim to be refinable for ever.
const MOST_LEVELS: u32 = 16;

/// A space with its scale settled, on the nodes of one level after another.
pub(super) struct Ladder {
    pub space: NodeSpace,
    pub nodes: Discretisation,
    /// Set if the refinement had to stop before the result settled.
    pub warning: Option<Warning>,
    request: NodeRequest,
    pairs: usize,
}

impl Ladder {
    pub fn new(space: &NodeSpace, inputs: &Points, pairs: usize, seed: u64) -> Result<Self> {
        let space = space.scaled_to(inputs);
        let request = NodeRequest::for_data(inputs)?
            .with_seed(seed)
            .with_error_estimate(false)
            .with_grid_limit(LARGEST_FIRST_GRID);
        let nodes = Discretisation::new(&*space, &request)?;
        check_size(pairs, &nodes)?;
        Ok(Self { space, nodes, warning: None, request, pairs })
    }

    /// Warns when a Fourier space's scale is far too small for the inputs.
    pub fn narrow_warning(&self, inputs: &Points) -> Option<Warning> {
        // The kernel of a space is evaluated pointwise, and on every feature.
        let is_cheap = inputs.features() <= 256 && *self.nodes.feature() == Feature::FOURIER;
        let space = *self.space.named().filter(|_| is_cheap)?;
        let kernel =
            SharedKernel::new(move |a: &Point, b: &Point| space.kernel(a, b).unwrap_or(0.0));
        let some = inputs.gather(evenly_spaced(inputs.len(), 2000).into_iter());
        let len = some.len();
        narrow_kernel_warning(&*gram::bind(&kernel, &some.into()), len)
    }

    /// Moves to the next finer grid and says so, if the relative `change` that it makes is above
    /// the tolerance and it has at most `most_nodes`. Sampled nodes are part of the model, and stay.
    pub fn climb(
        &mut self,
        tolerance: f64,
        most_nodes: f64,
        change: impl FnOnce(&Discretisation) -> Result<f64>,
    ) -> Result<bool> {
        if !self.nodes.is_refinable() || self.nodes.is_sampled() {
            return Ok(false);
        }
        let request = self.request.clone().with_level(self.request.level() + 1);
        let doubt = match Discretisation::new(&*self.space, &request) {
            Err(error) if error.kind() == ErrorKind::Limit => "are past the limit".into(),
            Err(error) => return Err(error),
            Ok(finer) => {
                let change = change(&finer)?;
                if change <= tolerance {
                    return Ok(false);
                }
                if finer.nodes().len() as f64 <= most_nodes.min(f64::from(1 << 20))
                    && self.pairs * finer.width() <= MOST_COEFFICIENTS
                    && request.level() <= MOST_LEVELS
                {
                    (self.nodes, self.request) = (finer, request);
                    return Ok(true);
                }
                format!("would change it by {change:.1e} of its size, and cost too much")
            }
        };
        let message = format!(
            "the result holds for these {} nodes only, since finer ones {doubt}",
            self.nodes.nodes().len()
        );
        let warning = Warning::new(WarningKind::Nodes, message).hint("bring p nearer to 2");
        self.warning = Some(warning.hint("choose the nodes with nodes="));
        Ok(false)
    }
}

pub(super) fn check_size(pairs: usize, nodes: &Discretisation) -> Result<()> {
    ensure!(
        pairs * nodes.width() <= MOST_COEFFICIENTS,
        Limit,
        "{pairs} pairs of classes on {} nodes are past the limit of {MOST_COEFFICIENTS} \
         coefficients",
        nodes.nodes().len(),
        hint = "ask for fewer with nodes=",
        hint = "use a kernel"
    );
    Ok(())
}
