//! A score over a grid of two parameters.

use rkbs_kernel::{Result, ensure};

use crate::plot::Plot;
use crate::plot::canvas::{Canvas, FAINT, INK, Marker, Pen, Text, WHITE, rectangle, sequential};
use crate::plot::frame::number::{number, to_step};
use crate::plot::frame::{Frame, Heading, Key, Scale, Tick, WIDE, heading_setters, tick_text};

const MAX_SIDE: usize = 100;

/// A table of coloured cells, with their values in figures where those fit.
#[derive(Clone, Debug)]
#[must_use]
pub struct HeatMap {
    heading: Heading,
    label: String,
    values: Vec<f64>,
    sides: [(String, Vec<f64>); 2],
    best: Option<usize>,
}

impl HeatMap {
    /// The values row after row, starting with the bottom one, and what they are called. A value
    /// that is not finite is drawn grey.
    pub fn new(label: impl Into<String>, values: &[f64]) -> Self {
        let label = label.into();
        Self {
            heading: Heading::new(&label),
            label,
            values: values.to_vec(),
            sides: Default::default(),
            best: None,
        }
    }

    heading_setters!();

    /// The parameter that changes along a row, with its value in each column.
    pub fn columns(mut self, name: impl Into<String>, values: &[f64]) -> Self {
        self.sides[0] = (name.into(), values.to_vec());
        self
    }

    /// The parameter that changes from row to row, with its value in each. Without it there is one row.
    pub fn rows(mut self, name: impl Into<String>, values: &[f64]) -> Self {
        self.sides[1] = (name.into(), values.to_vec());
        self
    }

    /// Marks the best cell, by its position among the values.
    pub fn best(self, position: usize) -> Self {
        Self { best: Some(position), ..self }
    }

    /// As many of a side's values as have room.
    fn ticks(&self, side: usize) -> Vec<Tick> {
        let names: Vec<_> = self.sides[side].1.iter().map(|&value| number(value, 4)).collect();
        let widest = names.iter().map(|name| tick_text(name).width()).fold(0.0, f64::max);
        let (count, needed) = (names.len() as f64, if side == 0 { widest + 8.0 } else { 15.0 });
        let spaced =
            names.into_iter().enumerate().step_by((needed * count / WIDE[side]) as usize + 1);
        spaced.map(|(at, name)| ((at as f64 + 0.5) / count, name)).collect()
    }
}

impl Plot for HeatMap {
    fn draw(self) -> Result<Canvas> {
        let [columns, rows] = [0, 1].map(|side| self.sides[side].1.len().max(1));
        let count = self.values.len();
        ensure!(
            columns.max(rows) <= MAX_SIDE,
            Limit,
            "a heat map has at most {MAX_SIDE} rows and columns"
        );
        ensure!(
            count == rows * columns,
            Data,
            "{count} values do not fill {rows} rows of {columns} columns"
        );
        let scale = Scale::spanning(self.values.iter().copied())?;
        let mut frame = Frame::new(WIDE);
        let place = |cell: usize, within: f64| {
            [
                ((cell % columns) as f64 + within) / columns as f64,
                ((cell / columns) as f64 + within) / rows as f64,
            ]
        };
        let largest = scale.low.abs().max(scale.high.abs());
        let figures = |value: f64| {
            to_step(
                value,
                (scale.span() / 100.0).min(largest / 100.0).max(largest / 5000.0),
                largest,
            )
        };
        let mut texts = Vec::new();
        for (cell, &value) in self.values.iter().enumerate() {
            let share = scale.share(value);
            // Reaching under the next cells leaves no seams.
            let far = place(cell, 1.2).map(|share| share.min(1.0));
            frame.fill(
                &rectangle(place(cell, 0.0), far),
                if value.is_finite() { sequential(share) } else { FAINT },
            );
            if value.is_finite() {
                texts.push((
                    Text::new(&figures(value), 10.5, if share < 0.55 { WHITE } else { INK }),
                    cell,
                ));
            }
        }
        let fits = |text: &Text| text.width() + 6.0 < WIDE[0] / columns as f64 && rows <= 25;
        if texts.iter().all(|(text, _)| fits(text)) {
            texts
                .into_iter()
                .for_each(|(text, cell)| frame.canvas.text(text, frame.spot(place(cell, 0.5))));
        }
        frame.axes([&self.ticks(0), &self.ticks(1)], [&self.sides[0].0, &self.sides[1].0]);
        if let Some(best) = self.best {
            ensure!(
                best < count,
                Parameter,
                "the best cell, {best}, is not among the {count} values"
            );
            let (outline, pen) = (
                rectangle(place(best, 0.0), place(best, 1.0)),
                Pen::solid(Marker::nth(1).colour, 2.4),
            );
            frame.stroke(&outline, Pen::solid(WHITE, 4.6));
            frame.stroke(&outline, pen);
            let sides = self.sides.iter().zip([best % columns, best / columns]);
            let settings = sides.filter_map(|((name, values), at)| {
                Some(format!(", {name} = {}", number(*values.get(at)?, 4)))
            });
            frame.legend.push((
                Key::Box(pen),
                format!("best: {}{}", number(self.values[best], 4), settings.collect::<String>()),
            ));
        }
        if self.values.iter().any(|value| !value.is_finite()) {
            frame.legend.push((Key::Patch(FAINT), "no value".into()));
        }
        frame.colour_bar(scale, &self.label, 100, sequential);
        Ok(frame.finish(&self.heading))
    }
}
