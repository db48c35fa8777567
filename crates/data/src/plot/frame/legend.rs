//! The keys to a plot: its legend and its colour bar.

use plotters::style::RGBColor;

use super::{BORDER, Frame, Scale, label_text};
use crate::plot::canvas::{INK, Marker, Pen, Text, rectangle, tint};

/// What stands before a name in the legend.
#[derive(Clone, Copy)]
pub enum Key {
    Marker(Marker),
    /// A marker on the colour of its region.
    Region(Marker),
    Patch(RGBColor),
    Line(Pen, Option<Marker>),
    Ring(Pen),
    Box(Pen),
    Rug(RGBColor),
    Blank,
}

/// The strength of a region's colour, beside that of its markers.
pub const REGION_TINT: f64 = 0.2;

impl Frame {
    /// Sets the legend under the plot in centred rows, where it hides no data.
    pub(super) fn draw_legend(&mut self) {
        const KEY_WIDTH: f64 = 28.0;
        const SPACE: f64 = 14.0;
        let room = self.size[0] + 40.0;
        let longest = if self.legend.len() > 12 { room / 4.0 } else { room - 2.0 * KEY_WIDTH };
        let entries = std::mem::take(&mut self.legend).into_iter().map(|(key, name)| {
            let text = Text::new(&name, 11.5, INK).left().fit(longest);
            (key, KEY_WIDTH + text.width() + SPACE, text)
        });
        let mut entries = entries.peekable();
        while entries.peek().is_some() {
            let (mut row, mut used) = (Vec::new(), 0.0);
            while let Some(entry) =
                entries.next_if(|entry| row.is_empty() || used + entry.1 <= room)
            {
                used += entry.1;
                row.push(entry);
            }
            let (mut x, y) = ((self.size[0] - used + SPACE) / 2.0, self.canvas.high[1] + 13.0);
            for (key, width, text) in row {
                self.draw_key(key, x + 11.0, y);
                self.canvas.text(text, [x + KEY_WIDTH - 1.0, y]);
                x += width;
            }
        }
    }

    fn draw_key(&mut self, key: Key, x: f64, y: f64) {
        let (canvas, patch) =
            (&mut self.canvas, rectangle([x - 10.0, y - 6.5], [x + 10.0, y + 6.5]));
        match key {
            Key::Marker(marker) => canvas.marker([x + 4.0, y], 3.6, marker),
            Key::Region(marker) => {
                canvas.fill(&patch, tint(marker.colour, REGION_TINT));
                canvas.marker([x, y], 3.4, marker);
            }
            Key::Patch(colour) => canvas.fill(&patch, colour),
            Key::Line(pen, marker) => {
                canvas.stroke(&[[x - 11.0, y], [x + 11.0, y]], pen);
                marker.into_iter().for_each(|marker| canvas.edged_marker([x, y], 3.4, marker));
            }
            Key::Ring(pen) => canvas.ring([x + 4.0, y], 4.8, pen),
            Key::Box(pen) => canvas.stroke(&patch, pen),
            Key::Rug(colour) => [-4.0, 1.0, 3.0, 8.0].into_iter().for_each(|shift| {
                canvas
                    .stroke(&[[x + shift, y - 5.0], [x + shift, y + 5.0]], Pen::solid(colour, 0.9));
            }),
            Key::Blank => {}
        }
    }

    /// A bar on the right with the colour of each share of the scale, in so many steps.
    pub fn colour_bar(
        &mut self,
        scale: Scale,
        label: &str,
        steps: usize,
        colour: impl Fn(f64) -> RGBColor,
    ) {
        let (left, right, height) = (self.size[0] + 14.0, self.size[0] + 28.0, self.size[1]);
        // Each step also lies under all later ones, so that no seam shows.
        for step in 0..steps {
            let bottom = height * (1.0 - step as f64 / steps as f64);
            let middle = (step as f64 + 0.5) / steps as f64;
            self.canvas.fill(&rectangle([left, 0.0], [right, bottom]), colour(middle));
        }
        self.canvas.stroke(&rectangle([left, 0.0], [right, height]), BORDER);
        for (share, name) in scale.ticks(height) {
            let y = height * (1.0 - share);
            self.canvas.stroke(&[[right, y], [right + 4.0, y]], BORDER);
            self.canvas.text(super::tick_text(&name).left(), [right + 7.0, y]);
        }
        let at = [self.canvas.high[0] + 14.0, height / 2.0];
        self.canvas.text(label_text(label).fit(height).upright(), at);
    }
}
