//! What surrounds every plot: axes, titles, legend and notes.

mod legend;
pub mod number;
mod scale;

pub use legend::Key;
pub use scale::{Axis, Scale, Tick, check_magnitude};

use super::canvas::{Canvas, FAINT, GREY, INK, Marker, Pen, Spot, Text, rectangle};

/// The size of a plot of the plane. Charts are as tall, so that the two line up.
pub const SQUARE: [f64; 2] = [400.0, 400.0];
pub const WIDE: [f64; 2] = [500.0, 400.0];
pub const BORDER: Pen = Pen::solid(INK, 0.8);
pub const GRID: Pen = Pen::solid(FAINT, 0.7);

pub fn tick_text(content: &str) -> Text {
    Text::new(content, 11.0, INK)
}

pub fn label_text(content: &str) -> Text {
    Text::new(content, 12.5, INK)
}

#[derive(Clone, Debug)]
pub struct Heading {
    pub title: String,
    pub subtitle: String,
}

impl Heading {
    pub fn new(title: &str) -> Self {
        Self { title: title.into(), subtitle: String::new() }
    }
}

/// The setters of a builder that has a `heading`.
macro_rules! heading_setters {
    () => {
        /// The title of the panel.
        pub fn title(mut self, title: impl Into<String>) -> Self {
            self.heading.title = title.into();
            self
        }

        /// A smaller line under the title, such as the settings or the accuracy.
        pub fn subtitle(mut self, subtitle: impl Into<String>) -> Self {
            self.heading.subtitle = subtitle.into();
            self
        }
    };
}
pub(super) use heading_setters;

/// A panel being drawn. Positions inside it are shares, rightwards and upwards, from 0 to 1.
pub struct Frame {
    pub canvas: Canvas,
    pub size: [f64; 2],
    pub legend: Vec<(Key, String)>,
    pub notes: Vec<String>,
}

impl Frame {
    pub fn new(size: [f64; 2]) -> Self {
        Self { canvas: Canvas::default(), size, legend: Vec::new(), notes: Vec::new() }
    }

    pub fn spot(&self, [across, up]: [f64; 2]) -> Spot {
        [across * self.size[0], (1.0 - up) * self.size[1]]
    }

    pub fn spots(&self, shares: &[[f64; 2]]) -> Vec<Spot> {
        shares.iter().map(|&share| self.spot(share)).collect()
    }

    pub fn stroke(&mut self, shares: &[[f64; 2]], pen: Pen) {
        self.canvas.stroke(&self.spots(shares), pen);
    }

    pub fn fill(&mut self, shares: &[[f64; 2]], colour: impl plotters::style::Color) {
        self.canvas.fill(&self.spots(shares), colour);
    }

    /// Faint lines across the plot at the ticks of each axis.
    pub fn grid(&mut self, [across, up]: [&[Tick]; 2]) {
        across.iter().for_each(|&(x, _)| self.stroke(&[[x, 0.0], [x, 1.0]], GRID));
        up.iter().for_each(|&(y, _)| self.stroke(&[[0.0, y], [1.0, y]], GRID));
    }

    /// The border, with ticks and a label below it and on its left.
    pub fn axes(&mut self, [across, up]: [&[Tick]; 2], labels: [&str; 2]) {
        let [width, height] = self.size;
        self.canvas.stroke(&rectangle([0.0; 2], self.size), BORDER);
        for (share, name) in up {
            let y = height * (1.0 - share);
            self.canvas.stroke(&[[-4.0, y], [0.0, y]], BORDER);
            self.canvas.text(tick_text(name).right().fit(280.0), [-7.0, y]);
        }
        let at = [self.canvas.low[0] - 13.0, height / 2.0];
        self.canvas.text(label_text(labels[1]).fit(height).upright(), at);
        for (share, name) in across {
            let x = width * share;
            self.canvas.stroke(&[[x, height], [x, height + 4.0]], BORDER);
            self.canvas.text(tick_text(name), [x, height + 14.0]);
        }
        self.canvas.text(label_text(labels[0]).fit(width), [width / 2.0, height + 33.0]);
    }

    /// Adds classes to the legend, as far as their markers differ.
    pub fn list_classes(&mut self, names: &[String], key: fn(Marker) -> Key) {
        let listed = names.iter().enumerate().take(Marker::DISTINCT);
        self.legend.extend(listed.map(|(class, name)| (key(Marker::nth(class)), name.clone())));
        if names.len() > Marker::DISTINCT {
            self.legend.push((Key::Blank, format!("and {} more", names.len() - Marker::DISTINCT)));
        }
    }

    pub fn note_thinning(&mut self, drawn: usize, total: usize) {
        if drawn < total {
            let (drawn, total) = (number::count(drawn), number::count(total));
            self.notes.push(format!("{drawn} of {total} points are drawn."));
        }
    }

    pub fn note_left_out(&mut self, values: usize) {
        if values > 0 {
            let values = number::count(values);
            self.notes.push(format!("Values with no place on the axes, left out: {values}."));
        }
    }

    pub fn finish(mut self, heading: &Heading) -> Canvas {
        let (middle, room) = (self.size[0] / 2.0, self.size[0] + 40.0);
        self.canvas.high[1] += 5.0;
        self.draw_legend();
        self.canvas.high[1] += 4.0;
        for note in &self.notes {
            for line in Text::new(note, 10.5, GREY).wrap(room) {
                self.canvas.text(line, [middle, self.canvas.high[1] + 8.0]);
            }
        }
        let subtitle = Text::new(&heading.subtitle, 11.5, GREY).wrap(room);
        let title = Text::new(&heading.title, 13.5, INK).bold().wrap(room);
        for (index, line) in title.into_iter().chain(subtitle).rev().enumerate() {
            self.canvas.text(line, [middle, -15.0 - 18.0 * index as f64]);
        }
        self.canvas
    }
}
