//! Points sized and coloured by weight.

use rkbs_kernel::{Points, Result, error};

use crate::plot::axis::{Axis, Ruler, extent};
use crate::plot::figure::Plot;
use crate::plot::pen::{Pen, sequential};
use crate::plot::plane::{Plane, View, cloud};
use crate::plot::sketch::Sketch;

/// A scatter plot in which heavier points are larger and darker, such as the frequencies that a
/// Banach SVM has learned. With one feature the weight is also the height.
#[derive(Clone, Debug)]
#[must_use]
pub struct Weights<'a> {
    title: String,
    subtitle: String,
    label: String,
    points: &'a Points,
    weights: &'a [f64],
    view: View,
}

impl<'a> Weights<'a> {
    /// What the weights are called, the points, and one weight from zero up for each.
    pub fn new(label: impl Into<String>, points: &'a Points, weights: &'a [f64]) -> Self {
        let (label, (subtitle, view)) = (label.into(), Default::default());
        Self { title: label.clone(), subtitle, label, points, weights, view }
    }

    /// The title of the panel.
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// A smaller line under the title, such as the settings or the accuracy.
    pub fn subtitle(self, subtitle: impl Into<String>) -> Self {
        Self { subtitle: subtitle.into(), ..self }
    }

    /// Chooses the plane, and names the features.
    pub fn view(self, view: View) -> Self {
        Self { view, ..self }
    }
}

impl Plot for Weights<'_> {
    fn into_sketch(self) -> Result<Sketch> {
        let Self { weights, points, .. } = self;
        cloud::check_count(points, weights.len(), "weights")?;
        let mut numbered = weights.iter().enumerate();
        if let Some((row, odd)) = numbered.find(|it| !(0.0..f64::INFINITY).contains(it.1)) {
            return Err(error!(Data, "weight {row} is {odd}, but must be finite and not negative"));
        }
        let mut rows = cloud::thin(weights.len(), weights.len());
        rows.sort_by(|&a, &b| weights[a].total_cmp(&weights[b]));
        let rows = &rows[rows.len().saturating_sub(cloud::most_points(points))..];
        let mut plane = Plane::new(&points.select(rows)?, &self.view)?;
        let [_, heaviest] = extent(weights.iter().copied().chain([0.0]))?;
        let ruler = Ruler::round(&self.label, [0.0, heaviest], false);
        if points.features() == 1 {
            plane.rulers[1] = Axis::new(&self.label).over(ruler.ends.into_iter())?;
            rows.iter().zip(&mut plane.projection.places).for_each(|(&i, at)| at[1] = weights[i]);
        }

        let mut panel = plane.panel(&self.title, &self.subtitle, false);
        let shade = |share: f64| sequential(0.92 * (1.0 - share));
        for (&row, &at) in rows.iter().zip(&plane.projection.places) {
            let share = ruler.share(weights[row]);
            panel.add(Pen::Marker(0, shade(share), 5 + (22.0 * share.sqrt()) as u32), [at]);
        }
        panel.colour_bar(ruler, shade);
        panel.note_thinning(rows.len(), weights.len());
        panel.notes.extend((rows.len() < weights.len()).then(|| "They are the heaviest.".into()));
        Ok(panel)
    }
}
