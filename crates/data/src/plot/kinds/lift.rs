//! Points in three dimensions, cut by a plane.

use std::fmt::Display;

use nalgebra::Vector3;
use plotters::style::Color;
use rkbs_kernel::{Points, Result, ensure};

use crate::plot::axis::Axis;
use crate::plot::figure::Plot;
use crate::plot::pen::{GREY, Mark, Pen};
use crate::plot::plane::{View, cloud};
use crate::plot::sketch::{PITCH, Sketch, YAW};

/// The feature along each of plotters' axes, of which the second is the height.
const FEATURES: [usize; 3] = [0, 2, 1];

/// A place in the unit cube.
type Corner = Vector3<f64>;

/// Labelled points of three features in a box, with the plane that separates them.
#[derive(Clone, Debug)]
#[must_use]
pub struct Lift<'a, L> {
    title: String,
    subtitle: String,
    points: &'a Points,
    labels: &'a [L],
    view: View,
    plane: Option<([f64; 3], f64)>,
}

impl<'a, L: Ord + Display> Lift<'a, L> {
    /// Points that are already lifted. The third feature is the height.
    pub fn new(points: &'a Points, labels: &'a [L]) -> Self {
        let (subtitle, view, plane) = Default::default();
        Self { title: "Lifted points".into(), subtitle, points, labels, view, plane }
    }

    /// The title of the panel.
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// A smaller line under the title, such as the settings or the accuracy.
    pub fn subtitle(self, subtitle: impl Into<String>) -> Self {
        Self { subtitle: subtitle.into(), ..self }
    }

    /// The names of the three axes.
    pub fn names(self, names: [&str; 3]) -> Self {
        Self { view: View::new().names(&names), ..self }
    }

    /// Draws the plane where ⟨`normal`, x⟩ + `offset` is zero.
    pub fn plane(self, normal: [f64; 3], offset: f64) -> Self {
        Self { plane: Some((normal, offset)), ..self }
    }
}

impl<L: Ord + Display> Plot for Lift<'_, L> {
    fn into_sketch(self) -> Result<Sketch> {
        let Self { points, labels, .. } = self;
        let features = points.features();
        ensure!(features == 3, Data, "a lift needs points of 3 features, but they have {features}");
        ensure!(!points.is_empty(), Data, "there are no points to plot");
        points.require_numbers()?;
        let rows = cloud::thin_classes(points, labels)?;
        let classes = cloud::classes(rows.iter().map(|&row| &labels[row]))?;
        let [across, up, depth] = FEATURES.map(|feature| {
            let values = rows.iter().map(|&row| points.row(row).get(feature));
            Axis::new(self.view.name(feature)).over(values)
        });
        let mut rulers = [across?, up?, depth?];
        // The depth is foreshortened, which leaves room for every other tick.
        rulers[2].ticks = rulers[2].ticks.iter().step_by(2).cloned().collect();
        let place = |at: Corner| [0, 1, 2].map(|k| rulers[k].value(at[k]));

        let (normal, offset) = self.plane.unwrap_or(([0.0; 3], 1.0));
        let side =
            |at: Corner| offset + (0..3).map(|k| normal[FEATURES[k]] * place(at)[k]).sum::<f64>();
        let sound = cube().all(|corner| (4.0 * side(corner)).is_finite());
        ensure!(sound, Parameter, "the plane {normal:?}, {offset:?} is not finite at the points");
        let eye = Corner::new(YAW.sin(), PITCH.tan(), YAW.cos());
        let facing = (side(eye) - side(Corner::zeros())).signum();

        // What is far is drawn first: the points beyond the plane, the plane, then the others.
        let (mut marks, radius) = (Vec::new(), cloud::marker_radius(rows.len()));
        for &row in &rows {
            let at = Corner::from_fn(|k, _| rulers[k].share(points.row(row).get(FEATURES[k])));
            let pen = Pen::marker(classes.partition_point(|&class| *class < labels[row]), radius);
            marks.push(((side(at) * facing).signum(), eye.dot(&at), pen, vec![at]));
        }
        let (outline, sheet) = (section(side), Pen::Fill(GREY.mix(0.3)));
        let mut panel = Sketch::new(&self.title, &self.subtitle, [0, 1].map(|k| rulers[k].clone()));
        panel.key_classes(&Vec::from_iter(classes.iter().map(ToString::to_string)));
        if !outline.is_empty() {
            marks.push((0.0, 0.0, sheet, outline));
            panel.key(sheet, "separating plane");
        } else if self.plane.is_some() {
            panel.notes.push("The plane lies outside the box.".into());
        }
        marks.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let marks = marks.into_iter().map(|(_, _, pen, corners)| {
            Mark(pen, corners.into_iter().map(|at| place(at).into()).collect())
        });
        panel.depth = Some((rulers[2].clone(), marks.collect()));
        panel.note_thinning(rows.len(), points.len());
        Ok(panel)
    }
}

fn cube() -> impl Iterator<Item = Corner> {
    (0..8).map(|bits: i32| Corner::from_fn(|axis, _| f64::from(bits >> axis & 1)))
}

/// The outline of where an affine function is zero in the cube.
fn section(side: impl Fn(Corner) -> f64) -> Vec<Corner> {
    let edges = cube().flat_map(|a| (0..3).map(move |axis| (a, a.sup(&Corner::ith(axis, 1.0)))));
    let cut = edges.filter(|&(a, b)| (side(a) > 0.0) != (side(b) > 0.0));
    let mut corners = Vec::from_iter(cut.map(|(a, b)| a.lerp(&b, side(a) / (side(a) - side(b)))));
    // They are put in order as seen along the axis that the plane faces most.
    let centre = corners.iter().sum::<Corner>() / corners.len() as f64;
    let axis = Corner::from_fn(|k, _| side(Corner::ith(k, 1.0)) - side(Corner::zeros())).iamax();
    let angle = |at: &Corner| (at - centre)[(axis + 1) % 3].atan2((at - centre)[(axis + 2) % 3]);
    corners.sort_by(|a, b| angle(a).total_cmp(&angle(b)));
    corners
}
