//! Line charts.

use rkbs_kernel::{Result, ensure};

use super::series::Series;
use crate::plot::axis::Axis;
use crate::plot::figure::Plot;
use crate::plot::pen::{DISTINCT_MARKERS, GUIDE};
use crate::plot::sketch::Sketch;

/// A line chart, with optional error bands and reference levels.
#[derive(Clone, Debug)]
#[must_use]
pub struct Lines {
    title: String,
    subtitle: String,
    axes: [Axis; 2],
    series: Vec<Series>,
    levels: Vec<(String, f64)>,
}

impl Lines {
    /// An empty chart with the given horizontal and vertical axes.
    pub fn new(across: Axis, up: Axis) -> Self {
        let title = format!("{} against {}", up.label, across.label);
        let (subtitle, series, levels) = Default::default();
        Self { title, subtitle, axes: [across, up], series, levels }
    }

    /// The title of the panel.
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// A smaller line under the title, such as the settings or the accuracy.
    pub fn subtitle(self, subtitle: impl Into<String>) -> Self {
        Self { subtitle: subtitle.into(), ..self }
    }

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
}

impl Plot for Lines {
    fn into_sketch(self) -> Result<Sketch> {
        let Self { series, levels, axes, .. } = &self;
        let (parts, most) = (series.len() + levels.len(), DISTINCT_MARKERS);
        ensure!(!series.is_empty(), Parameter, "a line chart needs a series");
        ensure!(parts <= most, Limit, "a line chart shows at most {most} series and levels");
        series.iter().try_for_each(Series::check)?;
        let places = series.iter().flat_map(|series| &series.x).copied();
        let heights = series.iter().flat_map(Series::heights).chain(levels.iter().map(|it| it.1));
        let rulers = [axes[0].over(places.clone())?, axes[1].over(heights)?];
        let mut panel = Sketch::new(&self.title, &self.subtitle, rulers);

        let (mut drawn, mut left_out) = (0, 0);
        for (position, series) in series.iter().enumerate() {
            let is_shown = |row| axes[0].shows(series.x[row]) && axes[1].shows(series.y[row]);
            drawn += series.draw(&mut panel, position, is_shown);
            left_out += (0..series.x.len()).filter(|&row| !is_shown(row)).count();
        }
        for (name, height) in levels.iter().filter(|level| axes[1].shows(level.1)) {
            panel.add(GUIDE, [f64::NEG_INFINITY, f64::INFINITY].map(|x| [x, *height]));
            panel.key(GUIDE, name);
        }
        panel.note_thinning(drawn, places.count());
        panel.note_left_out(left_out + levels.iter().filter(|it| !axes[1].shows(it.1)).count());
        Ok(panel)
    }
}
