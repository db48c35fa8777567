//! One line of a line chart.

use plotters::style::Color;
use rkbs_kernel::{Result, ensure};

use crate::plot::pen::{MARKER_RADIUS, Pen, colour};
use crate::plot::plane::cloud;
use crate::plot::sketch::Sketch;

const MAX_CORNERS: usize = 4000;
/// A line with more points is a curve, and gets no markers.
const FEW_POINTS: usize = 30;

/// One line of [`Lines`](super::Lines). A value that is not finite leaves a gap.
#[derive(Clone, Debug)]
#[must_use]
pub struct Series {
    name: String,
    pub(super) x: Vec<f64>,
    pub(super) y: Vec<f64>,
    band: Option<[Vec<f64>; 2]>,
    colour: Option<usize>,
    dashed: bool,
    joined: bool,
}

impl Series {
    /// A line through the points (`x[i]`, `y[i]`). An empty name keeps it out of the legend.
    pub fn new(name: impl Into<String>, x: &[f64], y: &[f64]) -> Self {
        let (name, x, y) = (name.into(), x.to_vec(), y.to_vec());
        Self { name, x, y, band: None, colour: None, dashed: false, joined: true }
    }

    /// Shades between a low and a high value at each point.
    pub fn band(self, low: &[f64], high: &[f64]) -> Self {
        Self { band: Some([low.to_vec(), high.to_vec()]), ..self }
    }

    /// Makes the line dashed.
    pub fn dashed(self) -> Self {
        Self { dashed: true, ..self }
    }

    /// Draws the points without a line.
    pub fn dots(self) -> Self {
        Self { joined: false, ..self }
    }

    /// Takes the colour and marker of the series at this position, as for a bound beside its estimate.
    pub fn colour(self, position: usize) -> Self {
        Self { colour: Some(position), ..self }
    }

    pub(super) fn check(&self) -> Result<()> {
        for values in self.band.iter().flatten().chain([&self.y]) {
            let (name, got, wanted) = (&self.name, values.len(), self.x.len());
            ensure!(got == wanted, Data, "series {name:?} has {got} values for {wanted} places");
        }
        Ok(())
    }

    pub(super) fn heights(&self) -> impl Iterator<Item = f64> {
        self.band.iter().flatten().chain([&self.y]).flatten().copied()
    }

    /// The points to draw. A long line keeps the extremes of each stretch, and so its peaks.
    fn thinned(&self) -> Vec<usize> {
        let count = self.x.len();
        if !self.joined {
            return cloud::thin(count, cloud::MAX_POINTS);
        } else if count <= MAX_CORNERS {
            return (0..count).collect();
        }
        let stretch = count.div_ceil(MAX_CORNERS / 2 - 1);
        let order = |a: &usize, b: &usize| self.y[*a].total_cmp(&self.y[*b]);
        let stretches = (0..count).step_by(stretch).map(|start| start..count.min(start + stretch));
        let extremes = stretches.flat_map(|rows| [rows.clone().min_by(order), rows.max_by(order)]);
        let mut rows: Vec<_> = extremes.flatten().chain([0, count - 1]).collect();
        rows.sort_unstable();
        rows.dedup();
        rows
    }

    /// Draws the series as the one at this position, and says how many of its points that took.
    pub(super) fn draw(
        &self,
        panel: &mut Sketch,
        position: usize,
        is_shown: impl Fn(usize) -> bool,
    ) -> usize {
        let (index, rows) = (self.colour.unwrap_or(position), self.thinned());
        if let Some([low, high]) = &self.band {
            for run in rows.split(|&row| !is_shown(row) || low[row].is_nan() || high[row].is_nan())
            {
                let lower = run.iter().map(|&row| [self.x[row], low[row]]);
                let upper = run.iter().rev().map(|&row| [self.x[row], high[row]]);
                panel.add(Pen::Fill(colour(index).mix(0.18)), lower.chain(upper));
            }
        }
        let pen = match (self.joined, self.dashed) {
            (false, _) => Pen::marker(index, cloud::marker_radius(rows.len())),
            (true, false) => Pen::Line(colour(index), 7),
            (true, true) => Pen::Dashes(colour(index), 5),
        };
        for run in rows.split(|&row| !is_shown(row)) {
            let points = run.iter().map(|&row| [self.x[row], self.y[row]]);
            panel.add(pen, points.clone());
            if self.joined && (run.len() == 1 || (!self.dashed && rows.len() <= FEW_POINTS)) {
                panel.add(Pen::marker(index, MARKER_RADIUS), points);
            }
        }
        panel.key(pen, &self.name);
        rows.len()
    }
}
