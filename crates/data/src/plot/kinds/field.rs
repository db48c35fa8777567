//! A function over the plane, under the points that it came from.

use rkbs_kernel::{Points, Result, ensure, error};

use super::{Lines, Series};
use crate::plot::canvas::{
    Canvas, FAINT, INK, Marker, Pen, WHITE, diverging, rectangle, sequential,
};
use crate::plot::frame::{Frame, Heading, Key, SQUARE, Scale, heading_setters};
use crate::plot::plane::{Function, Outline, Plane, View, cloud};
use crate::plot::{Axis, Plot};

const ZERO: Pen = Pen::solid(INK, 1.2);

/// The filled contours of a function, with points on top: a regression surface, or the function
/// that separates two samples. With one feature it is a curve.
#[must_use]
pub struct Field<'a> {
    heading: Heading,
    label: String,
    function: Function<'a, f64>,
    view: View,
    signed: bool,
    groups: Vec<Group<'a>>,
}

struct Group<'a> {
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
        Self {
            heading: Heading::new(&label),
            label,
            function,
            view: View::new(),
            signed: false,
            groups: Vec::new(),
        }
    }

    heading_setters!();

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
        self.groups.push(Group { name: name.into(), points, targets: None });
        self
    }

    /// Adds points coloured by observed values, on the function's own scale.
    pub fn targets(mut self, points: &'a Points, values: &'a [f64]) -> Self {
        self.groups.push(Group { name: "observed".into(), points, targets: Some(values) });
        self
    }

    /// The group and row of each point to draw. Groups take turns, so that none hides another.
    fn thin(&self) -> Result<Vec<(usize, usize)>> {
        let (groups, most) = (self.groups.len(), Marker::DISTINCT);
        ensure!(groups > 0, Parameter, "a field needs a sample or targets to set its window");
        ensure!(groups <= most, Limit, "a field shows at most {most} samples");
        let mut turns = Vec::new();
        for (index, Group { points, targets, .. }) in self.groups.iter().enumerate() {
            cloud::check_count(points, targets.map_or(points.len(), <[f64]>::len), "targets")?;
            let rows = cloud::thin(points.len(), cloud::most_points(points) / groups);
            turns.extend(rows.into_iter().enumerate().map(|(turn, row)| (turn, index, row)));
        }
        turns.sort_unstable();
        Ok(turns.into_iter().map(|(_, group, row)| (group, row)).collect())
    }

    fn curve(&self, plane: &Plane, drawn: &[(usize, usize)]) -> Result<Frame> {
        let shares: Vec<_> = (0..=800).map(|step| [f64::from(step) / 800.0, 0.5]).collect();
        let x: Vec<_> = shares.iter().map(|share| plane.scales[0].value(share[0])).collect();
        let curve = Series::new(&self.label, &x, &plane.evaluate(&self.function, &shares)?);
        let mut lines = Lines::new(Axis::new(self.view.name(0)), Axis::new(&self.label));
        for (index, Group { name, points, targets }) in self.groups.iter().enumerate() {
            let rows = drawn.iter().filter(|entry| entry.0 == index).map(|entry| entry.1);
            let x: Vec<_> = rows.clone().map(|row| points.row(row).get(0)).collect();
            lines = match targets {
                Some(y) => lines.series(
                    Series::new(name, &x, &rows.map(|row| y[row]).collect::<Vec<_>>()).dots(),
                ),
                None => lines.rug(name, &x),
            };
        }
        if self.signed {
            lines = lines.level("zero", 0.0);
        }
        lines.series(curve.in_ink()).frame()
    }

    fn surface(&self, plane: &Plane, drawn: &[(usize, usize)]) -> Result<Frame> {
        let (grid, mut frame) = (plane.grid(), Frame::new(SQUARE));
        let values = plane.evaluate(&self.function, &grid.places())?;
        let target = |&(group, row): &(usize, usize)| Some(self.groups[group].targets?[row]);
        let all = values.iter().copied().chain(drawn.iter().filter_map(target));
        let mirrored = all.flat_map(|value| [value, if self.signed { -value } else { value }]);
        let (scale, steps) = Scale::spanning(mirrored)?.in_steps(28.0);
        let colour = if self.signed { diverging } else { sequential };
        let shade = |band: usize| match band {
            0 => FAINT,
            _ => colour((band as f64 - 0.5) / steps as f64),
        };

        // Contours never cross, so painting from the largest inwards leaves every band showing.
        let mut layers = Vec::new();
        for step in 0..steps {
            let level =
                if step == 0 { f64::NEG_INFINITY } else { scale.value(step as f64 / steps as f64) };
            for outline in grid.above(&values, level) {
                let band = step + usize::from(outline.area >= 0.0);
                layers.push((outline.area.signum() * band as f64, band, outline));
            }
        }
        layers.sort_by(|a, b| b.2.area.abs().total_cmp(&a.2.area.abs()).then(a.0.total_cmp(&b.0)));
        frame.fill(&rectangle([0.0; 2], [1.0; 2]), FAINT);
        layers.iter().for_each(|(_, band, outline)| frame.fill(&outline.corners, shade(*band)));

        let radius = cloud::marker_radius(drawn.len());
        for (point, share) in drawn.iter().zip(plane.shares()) {
            let at = frame.spot(share);
            match target(point) {
                Some(value) => {
                    frame.canvas.disc(at, radius + 1.6, WHITE);
                    frame.canvas.disc(at, radius + 0.9, INK);
                    let fill = if value.is_finite() { colour(scale.share(value)) } else { FAINT };
                    frame.canvas.disc(at, radius + 0.3, fill);
                }
                None => frame.canvas.edged_marker(at, radius, Marker::nth(point.0)),
            }
        }
        frame.legend.extend(self.groups.iter().enumerate().map(
            |(index, group)| match group.targets {
                Some(_) => (
                    Key::Ring(Pen::solid(INK, 0.7)),
                    format!("{}, on the same colour scale", group.name),
                ),
                None => (Key::Marker(Marker::nth(index)), group.name.clone()),
            },
        ));
        if self.signed {
            let zero = grid.above(&values, 0.0);
            zero.iter()
                .flat_map(Outline::inner_stretches)
                .for_each(|line| frame.stroke(line, ZERO));
            frame.legend.push((Key::Line(ZERO, None), "zero".into()));
        }
        if values.iter().any(|value| !value.is_finite()) {
            frame.legend.push((Key::Patch(FAINT), "no finite value".into()));
        }
        plane.annotate(&mut frame, true);
        frame.colour_bar(scale, &self.label, steps, colour);
        Ok(frame)
    }
}

impl Plot for Field<'_> {
    fn draw(self) -> Result<Canvas> {
        let drawn = self.thin()?;
        let sets = || self.groups.iter().map(|group| group.points);
        let features = sets().map(Points::features).max().unwrap_or(0);
        if let Some(odd) = sets().find(|set| !set.is_sparse() && set.features() != features) {
            let odd = odd.features();
            return Err(error!(Data, "one sample has {odd} features, and another {features}"));
        }
        let rows = drawn.iter().map(|&(group, row)| self.groups[group].points.row(row));
        let plane = Plane::new(
            &Points::collect(rows, features, sets().any(Points::is_sparse)),
            &self.view,
        )?;
        let mut frame =
            if features == 1 { self.curve(&plane, &drawn)? } else { self.surface(&plane, &drawn)? };
        frame.note_thinning(drawn.len(), sets().map(Points::len).sum());
        Ok(frame.finish(&self.heading))
    }
}
