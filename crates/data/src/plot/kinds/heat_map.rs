//! A score over a grid of two parameters.

use plotters::style::WHITE;
use rkbs_kernel::{Result, ensure};

use crate::plot::axis::{Ruler, SIDE, extent};
use crate::plot::figure::Plot;
use crate::plot::pen::{FAINT, INK, Pen, colour, sequential};
use crate::plot::sketch::Sketch;
use crate::plot::text::{PLAIN, SMALL, number};

/// A table of coloured cells, with their values in figures where those fit.
#[derive(Clone, Debug)]
#[must_use]
pub struct HeatMap {
    title: String,
    subtitle: String,
    label: String,
    values: Vec<f64>,
    sides: [(String, Vec<f64>); 2],
    best: Option<usize>,
}

impl HeatMap {
    /// The most rows, and the most columns.
    pub const MAX_SIDE: usize = 100;

    /// The values row after row, starting with the bottom one, and what they are called. A value
    /// that is not finite is drawn grey.
    pub fn new(label: impl Into<String>, values: &[f64]) -> Self {
        let (label, (subtitle, sides, best)) = (label.into(), Default::default());
        Self { title: label.clone(), subtitle, label, values: values.to_vec(), sides, best }
    }

    /// The title of the panel.
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// A smaller line under the title, such as the settings or the accuracy.
    pub fn subtitle(self, subtitle: impl Into<String>) -> Self {
        Self { subtitle: subtitle.into(), ..self }
    }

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

    fn ruler(&self, side: usize) -> Ruler {
        let (name, values) = &self.sides[side];
        let names = Vec::from_iter(values.iter().map(|&value| number(value, 4)));
        let widest = names.iter().filter(|_| side == 0).map(|name| PLAIN.width(name)).max();
        Ruler::lanes(name, names, widest.unwrap_or(PLAIN.0) + PLAIN.0 / 2)
    }
}

impl Plot for HeatMap {
    fn into_sketch(self) -> Result<Sketch> {
        let [columns, rows] = [0, 1].map(|side| self.sides[side].1.len().max(1));
        let (count, most) = (self.values.len(), Self::MAX_SIDE);
        ensure!(columns.max(rows) <= most, Limit, "a heat map has at most {most} rows and columns");
        let is_full = count == rows * columns;
        ensure!(is_full, Data, "{count} values do not fill {rows} rows of {columns} columns");
        let ruler = Ruler::round(&self.label, extent(self.values.iter().copied())?, false);
        let mut panel = Sketch::new(&self.title, &self.subtitle, [self.ruler(0), self.ruler(1)]);
        let outline = |cell: usize, size: f64| {
            let [x, y] = [cell % columns, cell / columns].map(|at| at as f64);
            [[x, y], [x + size, y], [x + size, y + size], [x, y + size], [x, y]]
        };
        let digits = if ruler.share(0.0).abs() > 20.0 { 4 } else { 3 };
        for (cell, &value) in self.values.iter().enumerate() {
            let share = ruler.share(value);
            let fill = if value.is_finite() { sequential(share) } else { FAINT };
            // Reaching under the next cells leaves no seams.
            panel.add(Pen::fill(fill), outline(cell, 1.2));
            let ink = if share < 0.55 { WHITE } else { INK };
            let text = (outline(cell, 0.5)[2], number(value, digits), ink);
            panel.texts.extend(value.is_finite().then_some(text));
        }
        let widest = panel.texts.iter().map(|text| SMALL.width(&text.1)).max().unwrap_or(0);
        if (widest * columns as i32).max(PLAIN.0 * rows as i32) > SIDE * 9 / 10 {
            panel.texts.clear();
        }
        if let Some(best) = self.best {
            ensure!(best < count, Parameter, "the best cell, {best}, is not among {count} values");
            let pen = Pen::Line(colour(1), 10);
            panel.add(pen, outline(best, 1.0));
            let sides = self.sides.iter().zip([best % columns, best / columns]);
            let settings = String::from_iter(sides.filter_map(|((name, values), at)| {
                Some(format!(", {name} = {}", number(*values.get(at)?, 4)))
            }));
            panel.key(pen, &format!("best: {}{settings}", number(self.values[best], 4)));
        }
        if self.values.iter().any(|value| !value.is_finite()) {
            panel.key(Pen::fill(FAINT), "no value");
        }
        panel.colour_bar(ruler, sequential);
        Ok(panel)
    }
}
