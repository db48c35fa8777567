//! One line of a line chart.

use plotters::style::Color;
use rkbs_kernel::{Result, ensure};

use crate::plot::Axis;
use crate::plot::canvas::{INK, Marker, Pen};
use crate::plot::frame::{Frame, Key, Scale};
use crate::plot::plane::cloud;

const MAX_CORNERS: usize = 4000;
/// A line with more points is a curve, and gets only enough markers to tell it from others.
const FEW_POINTS: usize = 30;

/// One line of [`Lines`](super::Lines). A value that is not finite leaves a gap.
#[derive(Clone, Debug)]
#[must_use]
pub struct Series {
    name: String,
    pub(super) x: Vec<f64>,
    y: Vec<f64>,
    band: Option<[Vec<f64>; 2]>,
    pub(super) colour: Option<usize>,
    dashed: bool,
    joined: bool,
    ink: bool,
}

impl Series {
    /// A line through the points (`x[i]`, `y[i]`). An empty name keeps it out of the legend.
    pub fn new(name: impl Into<String>, x: &[f64], y: &[f64]) -> Self {
        let (name, x, y) = (name.into(), x.to_vec(), y.to_vec());
        Self { name, x, y, band: None, colour: None, dashed: false, joined: true, ink: false }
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

    /// A plain black line.
    pub(super) fn in_ink(self) -> Self {
        Self { ink: true, ..self }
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
    pub(super) fn thinned(&self) -> Vec<usize> {
        let count = self.x.len();
        if !self.joined {
            return cloud::thin(count, cloud::MAX_POINTS);
        } else if count <= MAX_CORNERS {
            return (0..count).collect();
        }
        let (stretch, order) = (count.div_ceil(MAX_CORNERS / 2 - 1), |a: &usize, b: &usize| {
            self.y[*a].total_cmp(&self.y[*b])
        });
        let stretches = (0..count).step_by(stretch).map(|start| start..count.min(start + stretch));
        let extremes = stretches.flat_map(|rows| [rows.clone().min_by(order), rows.max_by(order)]);
        let mut rows: Vec<_> = extremes.flatten().chain([0, count - 1]).collect();
        rows.sort_unstable();
        rows.dedup();
        rows
    }

    pub(super) fn shown(&self, row: usize, [across, up]: &[Axis; 2]) -> bool {
        across.shows(self.x[row]) && up.shows(self.y[row])
    }

    pub(super) fn draw_band(&self, frame: &mut Frame, chart: &Chart, marker: Marker) {
        let Some([low, high]) = &self.band else { return };
        let sound =
            |row: usize| self.shown(row, chart.axes) && !low[row].is_nan() && !high[row].is_nan();
        for run in self.thinned().split(|&row| !sound(row)) {
            let lower = run.iter().map(|&row| chart.share(self.x[row], low[row]));
            let upper = run.iter().rev().map(|&row| chart.share(self.x[row], high[row]));
            frame.fill(&lower.chain(upper).collect::<Vec<_>>(), marker.colour.mix(0.18));
        }
    }

    pub(super) fn draw(&self, frame: &mut Frame, chart: &Chart, marker: Marker, position: usize) {
        let marker = if self.ink { marker.coloured(INK) } else { marker };
        let pen = Pen {
            colour: marker.colour,
            width: if self.dashed { 1.4 } else { 1.8 },
            dashed: self.dashed,
        };
        let rows = self.thinned();
        let marked = !self.dashed && !self.ink && (rows.len() <= FEW_POINTS || chart.series > 1);
        let spacing = if rows.len() <= FEW_POINTS { 1 } else { rows.len() / 8 };
        let phase = spacing * (2 * position + 1) / (2 * chart.series);
        let radius = if self.joined { 3.4 } else { cloud::marker_radius(rows.len()) };
        for run in rows.split(|&row| !self.shown(row, chart.axes)) {
            let line: Vec<_> =
                run.iter().map(|&row| chart.share(self.x[row], self.y[row])).collect();
            if self.joined {
                frame.stroke(&line, pen);
            }
            for (at, &share) in line.iter().enumerate() {
                if !self.joined || line.len() == 1 || (marked && at % spacing == phase) {
                    frame.canvas.edged_marker(frame.spot(share), radius, marker);
                }
            }
        }
        if !self.name.is_empty() {
            let key = if self.joined {
                Key::Line(pen, marked.then_some(marker))
            } else {
                Key::Marker(marker)
            };
            frame.legend.push((key, self.name.clone()));
        }
    }
}

/// What the series of one chart share.
pub(super) struct Chart<'a> {
    pub axes: &'a [Axis; 2],
    pub scales: [Scale; 2],
    pub series: usize,
}

impl Chart<'_> {
    fn share(&self, x: f64, y: f64) -> [f64; 2] {
        [self.scales[0].share(x), self.scales[1].share(y)]
    }
}
