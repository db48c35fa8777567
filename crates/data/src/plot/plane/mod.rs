//! A window on a plane through the data, and a model's values over it.

pub mod cloud;
mod components;
pub mod contour;
mod view;

use rkbs_kernel::{Points, Result, SparseBuilder, ensure};

pub use view::View;

use super::axis::{Axis, Ruler};
use super::pen::Pen;
use super::sketch::Sketch;
use contour::Outline;
use view::Projection;

/// A model: one answer for each point.
pub type Plotted<'a, T> = Box<dyn Fn(&Points) -> Result<Vec<T>> + 'a>;

/// The most values that a model is handed at once.
const BATCH_VALUES: usize = 4_000_000;

pub struct Plane {
    pub projection: Projection,
    pub rulers: [Ruler; 2],
    /// The nodes along each side, at which a model is asked.
    pub side: usize,
    features: usize,
    sparse: bool,
}

impl Plane {
    pub fn new(points: &Points, view: &View) -> Result<Self> {
        points.require_numbers()?;
        let projection = view.project(points)?;
        let Projection { labels, places, used, .. } = &projection;
        let ruler = |k: usize| Axis::new(&labels[k]).over(places.iter().map(|place| place[k]));
        let mut rulers = [ruler(0)?, ruler(1)?];
        // Ranges that are much alike become equal, so that circles look round.
        let [across, up] = rulers.each_ref().map(|ruler| ruler.ends[1] - ruler.ends[0]);
        if across.max(up) < 1.3 * across.min(up) {
            let ends = |middle: f64| [-0.5, 0.5].map(|half| middle + half * across.max(up));
            rulers = rulers.map(|ruler| Ruler::round(&ruler.label, ends(ruler.value(0.5)), false));
        }
        // Nodes are 2.5 pixels apart, or fewer where each is a long vector.
        let (features, sparse) = (points.features(), points.is_sparse());
        let side = (20_000_000 / if sparse { used.len() } else { features }).isqrt().clamp(24, 161);
        Ok(Self { projection, rulers, side, features, sparse })
    }

    /// An empty panel that says which plane this is.
    pub fn panel(&self, title: &str, subtitle: &str, with_model: bool) -> Sketch {
        let mut panel = Sketch::new(title, subtitle, self.rulers.clone());
        panel.notes.extend(self.projection.notes.iter().take(1 + usize::from(with_model)).cloned());
        panel
    }

    /// The place of a node, or of a spot between nodes.
    pub fn place(&self, node: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|k| self.rulers[k].value(node[k] / (self.side - 1) as f64))
    }

    pub fn is_inside(&self, node: &[f64; 2]) -> bool {
        node.iter().all(|at| (0.0..=(self.side - 1) as f64).contains(at))
    }

    /// Draws the parts of outlines that lie in the window, and names them if there are any.
    pub fn stroke(&self, panel: &mut Sketch, outlines: &[Outline], pen: Pen, name: &str) {
        let parts = outlines.iter().flat_map(|it| it.corners.split(|at| !self.is_inside(at)));
        let parts = Vec::from_iter(parts.filter(|part| part.len() > 1));
        parts.iter().for_each(|part| panel.add(pen, part.iter().map(|&at| self.place(at))));
        panel.key(pen, if parts.is_empty() { "" } else { name });
    }

    /// A model's answer at every node.
    pub fn survey<T>(&self, model: &Plotted<'_, T>) -> Result<Vec<T>> {
        let node = |index: usize| [index % self.side, index / self.side].map(|at| at as f64);
        self.evaluate(model, &Vec::from_iter((0..self.side.pow(2)).map(node)))
    }

    /// Asks a model about spots among the nodes, with points held as the data is.
    pub fn evaluate<T>(&self, model: &Plotted<'_, T>, spots: &[[f64; 2]]) -> Result<Vec<T>> {
        let Projection { used, origin, directions: [across, up], .. } = &self.projection;
        let length = if self.sparse { used.len() } else { self.features };
        let mut answers = Vec::with_capacity(spots.len());
        for batch in spots.chunks(BATCH_VALUES.div_ceil(length)) {
            let mut builder = SparseBuilder::default();
            for [a, b] in batch.iter().map(|&spot| self.place(spot)) {
                for (at, &feature) in used.iter().enumerate() {
                    builder.push(feature as u32, origin[at] + a * across[at] + b * up[at]);
                }
                builder.end_row();
            }
            let points = builder.finish(self.features)?;
            let given = model(&if self.sparse { points } else { points.to_dense() })?;
            let (got, sent) = (given.len(), batch.len());
            ensure!(got == sent, Data, "the plotted function gave {got} values for {sent} points");
            answers.extend(given);
        }
        Ok(answers)
    }
}
