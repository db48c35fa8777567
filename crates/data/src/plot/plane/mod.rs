//! A window on a plane through the data, and a model's values over it.

pub mod cloud;
mod components;
mod contour;
mod view;

use rkbs_kernel::{Points, Result, SparseBuilder, ensure};

pub use contour::{Grid, Outline};
pub use view::View;

use super::frame::{Frame, SQUARE, Scale, Tick};
use view::Projection;

/// A model: one answer for each point.
pub type Function<'a, T> = Box<dyn Fn(&Points) -> Result<Vec<T>> + 'a>;

/// The most values that a model is handed at once.
const BATCH_VALUES: usize = 4_000_000;

pub struct Plane {
    projection: Projection,
    pub scales: [Scale; 2],
    features: usize,
    sparse: bool,
}

impl Plane {
    pub fn new(points: &Points, view: &View) -> Result<Self> {
        points.require_numbers()?;
        let projection = view.project(points)?;
        let scale = |k: usize| Scale::spanning(projection.places.iter().map(|place| place[k]));
        let mut scales = [scale(0)?.padded(), scale(1)?.padded()];
        // Ranges that are much alike become equal, so that circles look round.
        let [across, up] = scales.map(Scale::span);
        if across.max(up) < 1.3 * across.min(up) {
            scales = scales.map(|scale| scale.with_span(across.max(up)));
        }
        Ok(Self { projection, scales, features: points.features(), sparse: points.is_sparse() })
    }

    /// Where each point lies in the window.
    pub fn shares(&self) -> Vec<[f64; 2]> {
        let share = |place: &[f64; 2]| [0, 1].map(|k| self.scales[k].share(place[k]));
        self.projection.places.iter().map(share).collect()
    }

    /// Nodes 2.5 pixels apart, or fewer where each is a long vector.
    pub fn grid(&self) -> Grid {
        let length = if self.sparse { self.projection.used.len() } else { self.features };
        Grid { side: (20_000_000 / length).isqrt().clamp(24, 161) }
    }

    /// Asks a model about places in the window, with points held as the data is.
    pub fn evaluate<T>(&self, model: &Function<'_, T>, shares: &[[f64; 2]]) -> Result<Vec<T>> {
        let Projection { used, origin, directions, .. } = &self.projection;
        let length = if self.sparse { used.len() } else { self.features };
        let mut answers = Vec::with_capacity(shares.len());
        for batch in shares.chunks(BATCH_VALUES.div_ceil(length)) {
            let mut builder = SparseBuilder::default();
            for share in batch {
                let [a, b] = [0, 1].map(|k| self.scales[k].value(share[k]));
                for (at, &feature) in used.iter().enumerate() {
                    builder.push(
                        feature as u32,
                        origin[at] + a * directions[0][at] + b * directions[1][at],
                    );
                }
                builder.end_row();
            }
            let points = builder.finish(self.features)?;
            let given = model(&if self.sparse { points } else { points.to_dense() })?;
            let (got, asked) = (given.len(), batch.len());
            ensure!(
                got == asked,
                Data,
                "the plotted function gave {got} values for {asked} points"
            );
            answers.extend(given);
        }
        Ok(answers)
    }

    pub fn ticks(&self) -> [Vec<Tick>; 2] {
        [0, 1].map(|k| self.scales[k].ticks(SQUARE[k]))
    }

    /// Draws the axes, and says which plane this is.
    pub fn annotate(&self, frame: &mut Frame, with_model: bool) {
        let Projection { labels, note, model_note, .. } = &self.projection;
        let [across, up] = self.ticks();
        frame.axes([&across, &up], [&labels[0], &labels[1]]);
        frame.notes.extend(note.clone());
        frame.notes.extend(model_note.filter(|_| with_model).map(String::from));
    }
}
