//! Line charts.

use rkbs_kernel::{Result, ensure};

use super::series::{Chart, Series};
use crate::plot::canvas::{Canvas, GREY, Marker, Pen};
use crate::plot::frame::{Frame, Heading, Key, WIDE, heading_setters};
use crate::plot::plane::cloud;
use crate::plot::{Axis, Plot};

pub(super) const LEVEL: Pen = Pen::dashed(GREY, 1.0);

/// A line chart, with optional error bands, reference levels and rugs.
#[derive(Clone, Debug)]
#[must_use]
pub struct Lines {
    heading: Heading,
    axes: [Axis; 2],
    series: Vec<Series>,
    levels: Vec<(String, f64)>,
    rugs: Vec<(String, Vec<f64>)>,
}

impl Lines {
    /// An empty chart with the given horizontal and vertical axes.
    pub fn new(across: Axis, up: Axis) -> Self {
        let heading = Heading::new(&format!("{} against {}", up.label, across.label));
        Self {
            heading,
            axes: [across, up],
            series: Vec::new(),
            levels: Vec::new(),
            rugs: Vec::new(),
        }
    }

    heading_setters!();

    /// Adds a line, in the next colour.
    pub fn series(mut self, series: Series) -> Self {
        self.series.push(series);
        self
    }

    /// Adds a dashed horizontal line, such as a test's level.
    pub fn level(mut self, name: impl Into<String>, height: f64) -> Self {
        self.levels.push((name.into(), height));
        self
    }

    /// Marks a sample's values along the bottom, in a lane of its own. The first rug has the colour
    /// of the first series, and so on.
    pub fn rug(mut self, name: impl Into<String>, values: &[f64]) -> Self {
        self.rugs.push((name.into(), values.to_vec()));
        self
    }

    pub(super) fn frame(&self) -> Result<Frame> {
        let (parts, most) =
            (self.series.len() + self.levels.len() + self.rugs.len(), Marker::DISTINCT);
        ensure!(!self.series.is_empty(), Parameter, "a line chart needs a series");
        ensure!(parts <= most, Limit, "a line chart shows at most {most} series, levels and rugs");
        self.series.iter().try_for_each(Series::check)?;
        let [across, up] = &self.axes;
        let places =
            self.series.iter().map(|series| &series.x).chain(self.rugs.iter().map(|rug| &rug.1));
        let heights = self
            .series
            .iter()
            .flat_map(Series::heights)
            .chain(self.levels.iter().map(|level| level.1));
        let mut scales = [across.scale(places.clone().flatten().copied())?, up.scale(heights)?];
        let lane = 0.2 / self.rugs.len().max(6) as f64;
        scales[1].low -= scales[1].span() * (1.0 / (1.0 - lane * self.rugs.len() as f64) - 1.0);

        let mut frame = Frame::new(WIDE);
        let mut ticks = [0, 1].map(|k| scales[k].ticks(WIDE[k]));
        ticks[1].retain(|tick| tick.0 >= lane * self.rugs.len() as f64);
        frame.grid([&ticks[0], &ticks[1]]);
        let chart = Chart { axes: &self.axes, scales, series: self.series.len() };
        let marker =
            |position: usize| Marker::nth(self.series[position].colour.unwrap_or(position));
        for (position, series) in self.series.iter().enumerate() {
            series.draw_band(&mut frame, &chart, marker(position));
        }
        let (mut drawn, mut left_out) = (0, 0);
        for (position, series) in self.series.iter().enumerate() {
            series.draw(&mut frame, &chart, marker(position), position);
            drawn += series.thinned().len();
            left_out += (0..series.x.len()).filter(|&row| !series.shown(row, &self.axes)).count();
        }
        for (position, (name, values)) in self.rugs.iter().enumerate() {
            let (colour, top) =
                (Marker::nth(position).colour, 0.005 + lane * (self.rugs.len() - position) as f64);
            let rows = cloud::thin(values.len(), cloud::MAX_POINTS / self.rugs.len());
            for value in rows.iter().map(|&row| values[row]).filter(|&value| across.shows(value)) {
                let x = scales[0].share(value);
                frame.stroke(&[[x, top - 0.8 * lane], [x, top]], Pen::solid(colour, 0.6));
            }
            drawn += rows.len();
            left_out += values.iter().filter(|&&value| !across.shows(value)).count();
            frame.legend.push((Key::Rug(colour), name.clone()));
        }
        for (name, height) in &self.levels {
            if up.shows(*height) {
                let y = scales[1].share(*height);
                frame.stroke(&[[0.0, y], [1.0, y]], LEVEL);
                frame.legend.push((Key::Line(LEVEL, None), name.clone()));
            } else {
                left_out += 1;
            }
        }
        frame.axes([&ticks[0], &ticks[1]], [&across.label, &up.label]);
        frame.note_thinning(drawn, places.map(Vec::len).sum());
        frame.note_left_out(left_out);
        Ok(frame)
    }
}

impl Plot for Lines {
    fn draw(self) -> Result<Canvas> {
        Ok(self.frame()?.finish(&self.heading))
    }
}
