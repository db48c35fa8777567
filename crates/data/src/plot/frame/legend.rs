//! The keys to a plot: its legend and its colour bar.

use plotters::style::RGBColor;

use super::{BORDER, Frame, Scale, label_text};
use crate::plot::canvas::{INK, Marker, Pen, Text, rectangle};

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

impl Key {
    fn width(self) -> f64 {
        match self {
            Self::Blank => 0.0,
            Self::Marker(_) | Self::Ring(_) => 10.0,
            _ => 22.0,
        }
    }
}

impl Frame {
    /// Sets the legend under the plot in rows, where it hides no data.
    pub(super) fn draw_legend(&mut self) {
        const GAP: f64 = 5.0;
        const SPACE: f64 = 16.0;
        let room = self.size[0] + 40.0;
        let long = self.legend.len() > 12;
        let longest = if long { room / 3.0 } else { room } - 44.0;
        let entries = std::mem::take(&mut self.legend).into_iter().map(|(key, name)| {
            let text = Text::new(&name, 11.5, INK).left().fit(longest);
            (key, key.width() + GAP + text.width() + SPACE, text)
        });
        let mut entries: Vec<_> = entries.collect();
        // Many classes are easier to look up in columns.
        let is_class = |key: Key| long && matches!(key, Key::Marker(_) | Key::Region(_));
        let column = entries
            .iter()
            .filter(|entry| is_class(entry.0))
            .map(|entry| entry.1)
            .fold(0.0, f64::max);
        entries.iter_mut().filter(|entry| is_class(entry.0)).for_each(|entry| entry.1 = column);
        let (mut entries, mut left) = (entries.into_iter().peekable(), None);
        while entries.peek().is_some() {
            let (mut row, mut used) = (Vec::new(), 0.0);
            while let Some(entry) =
                entries.next_if(|entry| row.is_empty() || used + entry.1 <= room)
            {
                used += entry.1;
                row.push(entry);
            }
            let centred = (self.size[0] - used + SPACE) / 2.0;
            let mut x = if long { *left.get_or_insert(centred) } else { centred };
            let y = self.canvas.high[1] + 11.5;
            for (key, width, text) in row {
                self.draw_key(key, x + key.width() / 2.0, y);
                self.canvas.text(text, [x + key.width() + GAP, y]);
                x += width;
            }
        }
    }

    fn draw_key(&mut self, key: Key, x: f64, y: f64) {
        let (canvas, patch) =
            (&mut self.canvas, rectangle([x - 10.0, y - 6.5], [x + 10.0, y + 6.5]));
        match key {
            Key::Marker(marker) => canvas.marker([x, y], 3.6, marker),
            Key::Region(marker) => {
                canvas.fill(&patch, marker.region_colour());
                canvas.marker([x, y], 3.4, marker);
            }
            Key::Patch(colour) => canvas.fill(&patch, colour),
            Key::Line(pen, marker) => {
                canvas.stroke(&[[x - 11.0, y], [x + 11.0, y]], pen);
                marker.into_iter().for_each(|marker| canvas.edged_marker([x, y], 3.4, marker));
            }
            Key::Ring(pen) => canvas.ring([x, y], 4.8, pen),
            Key::Box(pen) => canvas.stroke(&patch, pen),
            Key::Rug(colour) => [-8.0, -2.0, 1.0, 8.0].into_iter().for_each(|shift| {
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
