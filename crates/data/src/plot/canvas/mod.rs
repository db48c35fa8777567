//! Marks at fractional positions, kept until the figure knows its size and format.

mod output;
mod path;
mod style;
mod text;

use plotters::style::{Color, RGBAColor, RGBColor};

pub use output::{Sheet, png, svg};
pub use style::{FAINT, GREY, INK, Marker, Pen, WHITE, diverging, sequential, tint};
pub use text::Text;

/// A position in CSS pixels, rightwards and downwards.
pub type Spot = [f64; 2];

#[derive(Clone)]
enum Mark {
    Fill(Vec<Spot>, RGBAColor),
    Stroke(Vec<Spot>, Pen),
    Disc(Spot, f64, RGBColor),
    Ring(Spot, f64, Pen),
    Text(Spot, Text),
}

/// A drawing that grows to hold its marks.
#[derive(Clone, Default)]
pub struct Canvas {
    marks: Vec<Mark>,
    pub(super) low: Spot,
    pub(super) high: Spot,
}

impl Canvas {
    fn cover(&mut self, at: Spot, reach: [f64; 2]) {
        self.low = [0, 1].map(|k| self.low[k].min(at[k] - reach[k]));
        self.high = [0, 1].map(|k| self.high[k].max(at[k] + reach[k]));
    }

    pub(super) fn fill(&mut self, outline: &[Spot], colour: impl Color) {
        let outline = path::simplify(outline);
        if outline.len() > 2 {
            outline.iter().for_each(|&at| self.cover(at, [0.0; 2]));
            self.marks.push(Mark::Fill(outline, colour.to_rgba()));
        }
    }

    pub(super) fn stroke(&mut self, line: &[Spot], pen: Pen) {
        let line = path::simplify(line);
        line.iter().for_each(|&at| self.cover(at, [pen.width; 2]));
        self.marks.extend((line.len() > 1).then_some(Mark::Stroke(line, pen)));
    }

    pub(super) fn disc(&mut self, at: Spot, radius: f64, colour: RGBColor) {
        self.cover(at, [radius; 2]);
        self.marks.push(Mark::Disc(at, radius, colour));
    }

    pub(super) fn ring(&mut self, at: Spot, radius: f64, pen: Pen) {
        self.cover(at, [radius + pen.width; 2]);
        self.marks.push(Mark::Ring(at, radius, pen));
    }

    pub(super) fn marker(&mut self, at: Spot, radius: f64, marker: Marker) {
        match marker.outline() {
            None => self.disc(at, radius, marker.colour),
            Some(outline) => {
                let place = |[x, y]: Spot| [at[0] + radius * x, at[1] + radius * y];
                self.fill(&outline.into_iter().map(place).collect::<Vec<_>>(), marker.colour);
            }
        }
    }

    /// A marker with a white edge, which stands out from any background.
    pub(super) fn edged_marker(&mut self, at: Spot, radius: f64, marker: Marker) {
        self.marker(at, radius + 0.8, marker.coloured(WHITE));
        self.marker(at, radius, marker);
    }

    /// Sets text with its middle at the height of `at`.
    pub(super) fn text(&mut self, text: Text, at: Spot) {
        if !text.content.is_empty() {
            let (centre, reach) = text.extent(at);
            self.cover(centre, reach);
            self.marks.push(Mark::Text(at, text));
        }
    }
}

/// The closed outline of the rectangle with two given opposite corners.
pub fn rectangle(a: Spot, b: Spot) -> [Spot; 5] {
    [a, [b[0], a[1]], b, [a[0], b[1]], a]
}

/// The point at a share of the way from `a` to `b`.
pub fn between<const N: usize>(a: [f64; N], b: [f64; N], share: f64) -> [f64; N] {
    std::array::from_fn(|k| a[k] + share * (b[k] - a[k]))
}
