//! A function over the plane, under the points that it came from.

use plotters::style::{RGBColor, WHITE};
use rkbs_kernel::{Points, Result, ensure, error};

use super::lines::Lines;
use super::series::Series;
use crate::plot::axis::{Axis, Ruler, extent};
use crate::plot::figure::Plot;
use crate::plot::pen::{
    DISTINCT_MARKERS, FAINT, INK, MARKER_RADIUS, Pen, colour, sequential, tint,
};
use crate::plot::plane::{Plane, Plotted, View, cloud, contour};
use crate::plot::sketch::Sketch;

/// The shades of a surface. The count is even, so that zero lies between two of them.
const BANDS: u8 = 20;
const CURVE_STEPS: u16 = 800;

/// The filled contours of a function, with points on top: a regression surface, or the function
/// that separates two samples. With one feature it is a curve.
#[must_use]
pub struct Field<'a> {
    title: String,
    subtitle: String,
    label: String,
    function: Plotted<'a, f64>,
    view: View,
    signed: bool,
    samples: Vec<Scatter<'a>>,
}

struct Scatter<'a> {
    name: String,
    points: &'a Points,
    targets: Option<&'a [f64]>,
}

impl<'a> Field<'a> {
    /// A function that gives one value for each point, and what those values are called. The
    /// points added by [`sample`](Self::sample) or [`targets`](Self::targets) set the window.
    pub fn new(
        label: impl Into<String>,
        function: impl Fn(&Points) -> Result<Vec<f64>> + 'a,
    ) -> Self {
        let (label, function) = (label.into(), Box::new(function));
        let (subtitle, view, signed, samples) = Default::default();
        Self { title: label.clone(), subtitle, label, function, view, signed, samples }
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

    /// Marks where the function is zero. Positive values take the colour of the first sample, and
    /// negative ones that of the second.
    pub fn signed(self) -> Self {
        Self { signed: true, ..self }
    }

    /// Adds points with a marker of their own.
    pub fn sample(mut self, name: impl Into<String>, points: &'a Points) -> Self {
        self.samples.push(Scatter { name: name.into(), points, targets: None });
        self
    }

    /// Adds points coloured by observed values, on the function's own scale.
    pub fn targets(mut self, points: &'a Points, values: &'a [f64]) -> Self {
        self.samples.push(Scatter { name: "observed".into(), points, targets: Some(values) });
        self
    }

    /// The sample and row of each point to draw. Samples take turns, so that none hides another.
    fn thin(&self) -> Result<Vec<(usize, usize)>> {
        let (samples, most) = (self.samples.len(), DISTINCT_MARKERS);
        ensure!(samples > 0, Parameter, "a field needs a sample or targets to set its window");
        ensure!(samples <= most, Limit, "a field shows at most {most} samples");
        let mut turns = Vec::new();
        for (index, Scatter { points, targets, .. }) in self.samples.iter().enumerate() {
            cloud::check_count(points, targets.map_or(points.len(), <[f64]>::len), "targets")?;
            let rows = cloud::thin(points.len(), cloud::most_points(points) / samples);
            turns.extend(rows.into_iter().enumerate().map(|(turn, row)| (turn, index, row)));
        }
        turns.sort_unstable();
        Ok(turns.into_iter().map(|(_, sample, row)| (sample, row)).collect())
    }

    fn curve(&self, plane: &Plane, drawn: &[(usize, usize)]) -> Result<Sketch> {
        let stride = (plane.side - 1) as f64 / f64::from(CURVE_STEPS);
        let spots = Vec::from_iter((0..=CURVE_STEPS).map(|step| [f64::from(step) * stride, 0.0]));
        let x = Vec::from_iter(spots.iter().map(|&spot| plane.place(spot)[0]));
        let y = plane.evaluate(&self.function, &spots)?;
        let [low, high] = extent(y.iter().copied())?;
        let mut lines = Lines::new(Axis::new(self.view.name(0)), Axis::new(&self.label));
        for (index, Scatter { name, points, targets }) in self.samples.iter().enumerate() {
            // Points with no targets lie in a lane under the curve.
            let lane = low - (high - low) * (index + 1) as f64 / f64::from(BANDS);
            let rows = drawn.iter().filter(|entry| entry.0 == index).map(|entry| entry.1);
            let (x, y): (Vec<_>, Vec<_>) =
                rows.map(|row| (points.row(row).get(0), targets.map_or(lane, |y| y[row]))).unzip();
            lines = lines.series(Series::new(name, &x, &y).dots());
        }
        if self.signed {
            lines = lines.level("zero", 0.0);
        }
        let lines = lines.series(Series::new(&self.label, &x, &y));
        lines.title(&self.title).subtitle(&self.subtitle).into_sketch()
    }

    fn surface(&self, plane: &Plane, drawn: &[(usize, usize)]) -> Result<Sketch> {
        let values = plane.survey(&self.function)?;
        let target = |&(sample, row): &(usize, usize)| Some(self.samples[sample].targets?[row]);
        let all = values.iter().copied().chain(drawn.iter().filter_map(target));
        let mirrored = all.flat_map(|value| [value, if self.signed { -value } else { value }]);
        let ruler = Ruler::round(&self.label, extent(mirrored)?, false);
        let shade = if self.signed { diverging } else { sequential };
        let mut panel = plane.panel(&self.title, &self.subtitle, true);

        // Contours never cross, so painting from the largest inwards leaves every band showing.
        let mut layers = Vec::new();
        for step in 0..BANDS {
            let level = ruler.value(f64::from(step) / f64::from(BANDS));
            let level = if step == 0 { contour::ANY_VALUE } else { level };
            for outline in contour::above(values.iter().copied(), level)? {
                // A hole shows the band below, and among equal holes the lowest comes last.
                let band = if outline.area < 0.0 { -f64::from(step) } else { f64::from(step + 1) };
                layers.push((band, outline));
            }
        }
        layers.sort_by(|a, b| b.1.area.abs().total_cmp(&a.1.area.abs()).then(a.0.total_cmp(&b.0)));
        let [[left, right], [bottom, top]] = plane.rulers.each_ref().map(|ruler| ruler.ends);
        panel.add(Pen::fill(FAINT), [[left, bottom], [right, bottom], [right, top], [left, top]]);
        for (band, outline) in layers {
            let share = (band.abs() - 0.5) / f64::from(BANDS);
            let fill = Pen::fill(if band == 0.0 { FAINT } else { shade(share) });
            panel.add(fill, outline.corners.iter().map(|&at| plane.place(at)));
        }

        let radius = cloud::marker_radius(drawn.len());
        for (point, &at) in drawn.iter().zip(&plane.projection.places) {
            let (shape, fill, edge) = match target(point) {
                Some(value) if value.is_finite() => (0, shade(ruler.share(value)), WHITE),
                Some(_) => (0, FAINT, INK),
                None => (point.0, colour(point.0), WHITE),
            };
            panel.add(Pen::Marker(shape, edge, radius + 3), [at]);
            panel.add(Pen::Marker(shape, fill, radius), [at]);
        }
        for (index, Scatter { name, targets, .. }) in self.samples.iter().enumerate() {
            match targets {
                Some(_) => panel.key(Pen::Ring(radius), "observed, on the same colour scale"),
                None => panel.key(Pen::marker(index, MARKER_RADIUS), name),
            }
        }
        if self.signed {
            let zero = contour::above(values.iter().copied(), 0.0)?;
            plane.stroke(&mut panel, &zero, Pen::Line(INK, 5), "zero");
        }
        if values.iter().any(|value| !value.is_finite()) {
            panel.key(Pen::fill(FAINT), "no finite value");
        }
        panel.colour_bar(ruler, shade);
        Ok(panel)
    }
}

/// From the second sample's colour at 0, through white, to the first sample's at 1.
fn diverging(share: f64) -> RGBColor {
    tint(colour(usize::from(share < 0.5)), 1.6 * (share - 0.5).abs())
}

impl Plot for Field<'_> {
    fn into_sketch(self) -> Result<Sketch> {
        let drawn = self.thin()?;
        let sets = || self.samples.iter().map(|sample| sample.points);
        let features = sets().map(Points::features).max().unwrap_or(0);
        if let Some(odd) = sets().find(|set| !set.is_sparse() && set.features() != features) {
            let odd = odd.features();
            return Err(error!(Data, "one sample has {odd} features, and another {features}"));
        }
        let rows = drawn.iter().map(|&(sample, row)| self.samples[sample].points.row(row));
        let points = Points::collect(rows, features, sets().any(Points::is_sparse));
        let plane = Plane::new(&points, &self.view)?;
        let mut panel =
            if features == 1 { self.curve(&plane, &drawn)? } else { self.surface(&plane, &drawn)? };
        panel.note_thinning(drawn.len(), sets().map(Points::len).sum());
        Ok(panel)
    }
}
