//! Named values on one axis.

use rkbs_kernel::{Result, ensure};

use crate::plot::axis::{Axis, Ruler, SIDE};
use crate::plot::figure::Plot;
use crate::plot::pen::{GREY, GUIDE, MARKER_RADIUS, Pen, colour};
use crate::plot::sketch::Sketch;
use crate::plot::text::{PLAIN, number};

const MAX_DOTS: usize = 200;

/// A dot chart: a row for each name, with a dot, its error bar and its value in figures.
///
/// Dots with the same name share a row, and dots of the same group share a marker.
#[derive(Clone, Debug)]
#[must_use]
pub struct Dots {
    title: String,
    subtitle: String,
    axis: Axis,
    group: String,
    dots: Vec<Dot>,
    error_name: String,
    reference: Option<(String, f64)>,
}

#[derive(Clone, Debug)]
struct Dot {
    name: String,
    group: String,
    value: f64,
    error: f64,
}

impl Dots {
    /// An empty chart along the given axis.
    pub fn new(axis: Axis) -> Self {
        let (subtitle, group, dots, reference) = Default::default();
        let (title, error_name) = (axis.label.clone(), "± spread".into());
        Self { title, subtitle, axis, group, dots, error_name, reference }
    }

    /// The title of the panel.
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// A smaller line under the title, such as the settings or the accuracy.
    pub fn subtitle(self, subtitle: impl Into<String>) -> Self {
        Self { subtitle: subtitle.into(), ..self }
    }

    /// Puts the dots that follow in the named group.
    pub fn group(self, group: impl Into<String>) -> Self {
        Self { group: group.into(), ..self }
    }

    /// Adds a dot with a bar of ± `error`, or with none if that is zero or not finite.
    pub fn dot(mut self, name: impl Into<String>, value: f64, error: f64) -> Self {
        let error = if error.is_finite() { error.abs() } else { 0.0 };
        self.dots.push(Dot { name: name.into(), group: self.group.clone(), value, error });
        self
    }

    /// Says in the legend what the error bars show.
    pub fn error_name(self, name: impl Into<String>) -> Self {
        Self { error_name: name.into(), ..self }
    }

    /// Adds a dashed line, such as a peer's speed at a ratio of 1.
    pub fn reference(self, name: impl Into<String>, value: f64) -> Self {
        Self { reference: Some((name.into(), value)), ..self }
    }

    /// The values of a field in the order in which they first appear.
    fn distinct(&self, field: fn(&Dot) -> &String) -> Vec<&String> {
        let is_first = |&(at, dot): &(usize, &Dot)| {
            self.dots[..at].iter().all(|other| field(other) != field(dot))
        };
        self.dots.iter().enumerate().filter(is_first).map(|(_, dot)| field(dot)).collect()
    }
}

impl Dot {
    fn figures(&self) -> String {
        match self.error {
            _ if !self.value.is_finite() => "no value".into(),
            0.0 => number(self.value, 3),
            error => format!("{} ± {}", number(self.value, 4), number(error, 2)),
        }
    }
}

impl Plot for Dots {
    fn into_sketch(self) -> Result<Sketch> {
        ensure!(!self.dots.is_empty(), Parameter, "a dot chart needs a dot");
        ensure!(self.dots.len() <= MAX_DOTS, Limit, "a dot chart shows at most {MAX_DOTS} dots");
        let bar = |dot: &Dot| [dot.value - dot.error, dot.value + dot.error];
        let values = self.dots.iter().flat_map(|dot| bar(dot).into_iter().chain([dot.value]));
        let across = self.axis.over(values.chain(self.reference.iter().map(|line| line.1)))?;

        // Each dot takes a line, counted downwards, and one stays empty between two names.
        let (mut placed, mut rows, mut lines) = (Vec::new(), Vec::new(), 0.0);
        for name in self.distinct(|dot| &dot.name) {
            let first = lines + 1.0;
            for dot in self.dots.iter().filter(|dot| dot.name == *name) {
                lines += 1.0;
                placed.push((lines, dot));
            }
            rows.push(((first + lines) / 2.0, name.clone()));
            lines += 1.0;
        }
        let up = Ruler::named("", [lines, 0.0], rows.into_iter());
        let figures = placed.iter().map(|&(y, dot)| (y, dot.figures()));
        let mut panel = Sketch::new(&self.title, &self.subtitle, [across, up]);
        panel.side = Some((Ruler::named("", [lines, 0.0], figures), Vec::new()));
        panel.chart_height = SIDE.max(PLAIN.0 * lines as i32);

        for (index, group) in self.distinct(|dot| &dot.group).into_iter().enumerate() {
            let is_drawn = |dot: &Dot| dot.group == *group && self.axis.shows(dot.value);
            for &(y, dot) in placed.iter().filter(|it| is_drawn(it.1)) {
                panel.add(Pen::Line(colour(index), 5), bar(dot).map(|x| [x, y]));
                panel.add(Pen::marker(index, MARKER_RADIUS), [[dot.value, y]]);
            }
            panel.key(Pen::marker(index, MARKER_RADIUS), group);
        }
        if self.dots.iter().any(|dot| dot.error > 0.0) {
            panel.key(Pen::Line(GREY, 5), &self.error_name);
        }
        if let Some((name, value)) = self.reference.filter(|line| self.axis.shows(line.1)) {
            panel.add(GUIDE, [[value, 0.0], [value, lines]]);
            panel.key(GUIDE, &name);
        }
        panel.note_left_out(self.dots.iter().filter(|dot| !self.axis.shows(dot.value)).count());
        Ok(panel)
    }
}
