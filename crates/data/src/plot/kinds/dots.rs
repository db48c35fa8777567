//! Named values on one axis.

use rkbs_kernel::{Result, ensure};

use super::lines::LEVEL;
use crate::plot::canvas::{Canvas, GREY, Marker, Pen, Text};
use crate::plot::frame::number::to_step;
use crate::plot::frame::{Frame, GRID, Heading, Key, SQUARE, Tick, heading_setters};
use crate::plot::{Axis, Plot};

const MAX_DOTS: usize = 200;

/// A dot chart: a row for each name, with a dot, its error bar and its value in figures.
///
/// Dots with the same name share a row, and dots of the same group share a marker.
#[derive(Clone, Debug)]
#[must_use]
pub struct Dots {
    heading: Heading,
    axis: Axis,
    group: String,
    dots: Vec<Dot>,
    error_name: String,
    reference: Option<(String, f64)>,
    least_height: f64,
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
        let (heading, error_name) = (Heading::new(&axis.label), "± spread".into());
        Self {
            heading,
            axis,
            group: String::new(),
            dots: Vec::new(),
            error_name,
            reference: None,
            least_height: 0.0,
        }
    }

    heading_setters!();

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

    /// Spreads a few rows to the height of a line chart, to stand beside one.
    #[doc(hidden)]
    pub fn full_height(self) -> Self {
        Self { least_height: SQUARE[1], ..self }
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
        if !self.value.is_finite() {
            return "no value".into();
        }
        // Three significant digits, or as many more as the error's first digit needs.
        let largest = self.value.abs().max(self.error);
        if self.error == 0.0 {
            return to_step(self.value, largest / 100.0, largest);
        }
        let step = self.error.clamp(largest / 1e5, largest / 100.0);
        format!("{} ± {}", to_step(self.value, step, largest), to_step(self.error, step, largest))
    }
}

impl Plot for Dots {
    fn draw(self) -> Result<Canvas> {
        const DOT_HEIGHT: f64 = 15.0;
        const ROW_SPACE: f64 = 14.0;
        ensure!(!self.dots.is_empty(), Parameter, "a dot chart needs a dot");
        ensure!(self.dots.len() <= MAX_DOTS, Limit, "a dot chart shows at most {MAX_DOTS} dots");
        let ends = self
            .dots
            .iter()
            .flat_map(|dot| [dot.value - dot.error, dot.value, dot.value + dot.error]);
        let scale =
            self.axis.scale(ends.chain(self.reference.iter().map(|reference| reference.1)))?;
        let (names, groups) = (self.distinct(|dot| &dot.name), self.distinct(|dot| &dot.group));
        let dots_height = DOT_HEIGHT * self.dots.len() as f64;
        let row_space = ROW_SPACE.max((self.least_height - dots_height) / names.len() as f64);
        let (width, height) = (SQUARE[0], dots_height + row_space * names.len() as f64);
        let (mut frame, ticks) = (Frame::new([width, height]), scale.ticks(width));
        frame.grid([&ticks, &[]]);
        for (index, group) in groups.iter().enumerate() {
            let name = if group.is_empty() { &self.axis.label } else { group };
            frame.legend.push((Key::Marker(Marker::nth(index)), name.clone()));
        }
        if self.dots.iter().any(|dot| dot.error > 0.0) {
            let colour = if groups.len() == 1 { Marker::nth(0).colour } else { GREY };
            frame.legend.push((Key::Line(Pen::solid(colour, 1.3), None), self.error_name.clone()));
        }
        if let Some((name, value)) = self.reference.as_ref().filter(|line| self.axis.shows(line.1))
        {
            frame.stroke(&[0.0, 1.0].map(|y| [scale.share(*value), y]), LEVEL);
            frame.legend.push((Key::Line(LEVEL, None), name.clone()));
        }

        let (mut rows, mut top) = (Vec::<Tick>::new(), 0.0);
        for name in names {
            frame.canvas.stroke(&[[0.0, top], [width, top]], GRID);
            let mut y = top + (row_space - DOT_HEIGHT) / 2.0;
            for dot in self.dots.iter().filter(|dot| dot.name == *name) {
                y += DOT_HEIGHT;
                frame.canvas.text(Text::new(&dot.figures(), 10.5, GREY).left(), [width + 8.0, y]);
                if !self.axis.shows(dot.value) {
                    continue;
                }
                let marker =
                    Marker::nth(groups.iter().take_while(|&&group| *group != dot.group).count());
                let [low, x, high] =
                    [-dot.error, 0.0, dot.error].map(|by| width * scale.share(dot.value + by));
                if dot.error > 0.0 {
                    let pen = Pen::solid(marker.colour, 1.3);
                    frame.canvas.stroke(&[[low, y], [high, y]], pen);
                    [low, high]
                        .into_iter()
                        .for_each(|x| frame.canvas.stroke(&[[x, y - 3.0], [x, y + 3.0]], pen));
                }
                frame.canvas.edged_marker([x, y], 4.0, marker);
            }
            let bottom = y + (row_space + DOT_HEIGHT) / 2.0;
            rows.push((1.0 - (top + bottom) / 2.0 / height, name.clone()));
            top = bottom;
        }
        frame.axes([&ticks, &rows], [&self.axis.label, ""]);
        frame.note_left_out(self.dots.iter().filter(|dot| !self.axis.shows(dot.value)).count());
        Ok(frame.finish(&self.heading))
    }
}
