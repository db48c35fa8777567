//! Points sized and coloured by weight.

use rkbs_kernel::{Points, Result, error};

use crate::plot::Plot;
use crate::plot::canvas::{Canvas, INK, Marker, Pen, sequential};
use crate::plot::frame::{Frame, Heading, Key, SQUARE, Scale, heading_setters};
use crate::plot::plane::{Plane, View, cloud};

/// A scatter plot in which heavier points are larger and darker, such as the frequencies that a
/// Banach SVM has learned. With one feature the weight is also the height.
#[derive(Clone, Debug)]
#[must_use]
pub struct Weights<'a> {
    heading: Heading,
    label: String,
    points: &'a Points,
    weights: &'a [f64],
    view: View,
}

impl<'a> Weights<'a> {
    /// What the weights are called, the points, and one weight from zero up for each.
    pub fn new(label: impl Into<String>, points: &'a Points, weights: &'a [f64]) -> Self {
        let label = label.into();
        Self { heading: Heading::new(&label), label, points, weights, view: View::new() }
    }

    heading_setters!();

    /// Chooses the plane, and names the features.
    pub fn view(self, view: View) -> Self {
        Self { view, ..self }
    }
}

impl Plot for Weights<'_> {
    fn draw(self) -> Result<Canvas> {
        let Self { weights, points, .. } = self;
        cloud::check_count(points, weights.len(), "weights")?;
        if let Some(row) = weights.iter().position(|weight| !(0.0..f64::INFINITY).contains(weight))
        {
            return Err(error!(
                Data,
                "weight {row} is {}; it must be finite and not negative", weights[row]
            ));
        }
        let mut rows = cloud::thin(weights.len(), weights.len());
        rows.sort_by(|&a, &b| weights[a].total_cmp(&weights[b]));
        let rows = &rows[rows.len().saturating_sub(cloud::most_points(points))..];
        let plane = Plane::new(&points.select(rows)?, &self.view)?;
        let heaviest = weights.iter().copied().fold(0.0, f64::max);
        let scale = Scale::spanning([0.0, if heaviest > 0.0 { heaviest } else { 1.0 }])?;
        let colour = |share: f64| sequential(0.92 * (1.0 - share));

        let (mut frame, mut ticks, stems) =
            (Frame::new(SQUARE), plane.ticks(), points.features() == 1);
        if stems {
            ticks[1] = scale.padded().ticks(SQUARE[1]);
        }
        frame.grid([&ticks[0], &ticks[1]]);
        for (&row, mut at) in rows.iter().zip(plane.shares()) {
            let share = scale.share(weights[row]);
            if stems {
                at[1] = scale.padded().share(weights[row]);
                frame.stroke(
                    &[[at[0], scale.padded().share(0.0)], at],
                    Pen::solid(colour(share), 0.7),
                );
            }
            let radius = 1.2 + if stems { 2.5 } else { 6.0 } * share.sqrt();
            frame.canvas.edged_marker(
                frame.spot(at),
                radius,
                Marker::nth(0).coloured(colour(share)),
            );
        }
        if stems {
            frame.axes([&ticks[0], &ticks[1]], [&self.view.name(0), &self.label]);
        } else {
            plane.annotate(&mut frame, false);
            frame.colour_bar(scale, &self.label, 100, colour);
        }
        frame
            .legend
            .push((Key::Ring(Pen::solid(INK, 0.7)), format!("size grows with {}", self.label)));
        frame.note_thinning(rows.len(), weights.len());
        frame.notes.extend((rows.len() < weights.len()).then(|| "They are the heaviest.".into()));
        Ok(frame.finish(&self.heading))
    }
}
