//! Points in three dimensions, cut by a plane.

use std::fmt::Display;

use nalgebra::Vector3;
use plotters::style::{Color, RGBColor};
use rkbs_kernel::{Points, Result, ensure};

use crate::plot::canvas::{Canvas, GREY, Marker, Pen, Spot, between, tint};
use crate::plot::frame::{
    BORDER, Frame, GRID, Heading, Key, Scale, heading_setters, label_text, tick_text,
};
use crate::plot::plane::cloud::{self, Classes};
use crate::plot::{Plot, View};

/// Where a unit step along each axis goes on the page, for an eye a little above the floor.
const STEPS: [Spot; 3] = [[250.0, 42.0], [180.0, -58.0], [0.0, -300.0]];
const ORIGIN: Spot = [0.0, 358.0];
const SIZE: [f64; 2] = [430.0, 400.0];
const SHEET: RGBColor = RGBColor(120, 130, 140);

/// A place in the unit cube.
type Corner = [f64; 3];

/// Labelled points of three features in a box, with the plane that separates them.
#[derive(Clone, Debug)]
#[must_use]
pub struct Lift<'a, L> {
    heading: Heading,
    points: &'a Points,
    labels: &'a [L],
    view: View,
    plane: Option<([f64; 3], f64)>,
}

impl<'a, L: Ord + Display> Lift<'a, L> {
    /// Points that are already lifted. The third feature is the height.
    pub fn new(points: &'a Points, labels: &'a [L]) -> Self {
        Self {
            heading: Heading::new("Lifted points"),
            points,
            labels,
            view: View::new(),
            plane: None,
        }
    }

    heading_setters!();

    /// The names of the three axes.
    pub fn names(self, names: [&str; 3]) -> Self {
        Self { view: View::new().names(&names), ..self }
    }

    /// Draws the plane where ⟨`normal`, x⟩ + `offset` is zero.
    pub fn plane(self, normal: [f64; 3], offset: f64) -> Self {
        Self { plane: Some((normal, offset)), ..self }
    }

    /// The floor and the two far walls, with their ticks and names.
    fn draw_box(&self, canvas: &mut Canvas, scales: [Scale; 3]) {
        let far: Corner = [0.0, 1.0, 0.0];
        let with = |mut corner: Corner, axis: usize, share: f64| {
            corner[axis] = share;
            corner
        };
        let across = |corner: Corner, axis: usize| with(corner, axis, 1.0 - far[axis]);
        for (a, b) in [(0, 1), (1, 2), (2, 0)] {
            let wall =
                [far, across(far, a), across(across(far, a), b), across(far, b), far].map(spot);
            canvas.fill(&wall, tint(GREY, 0.04));
            canvas.stroke(&wall, Pen::solid(tint(GREY, 0.45), 0.7));
        }
        // Each axis is marked along one near edge, and its text is set outwards from there.
        let edges =
            [([0.0; 3], [-0.45, 0.9]), ([1.0, 0.0, 0.0], [0.6, 0.8]), ([0.0; 3], [-1.0, 0.0])];
        for (axis, (start, outwards)) in edges.into_iter().enumerate() {
            let beside = |share: f64, gap: f64| {
                let at = spot(with(start, axis, share));
                [at[0] + gap * outwards[0], at[1] + gap * outwards[1]]
            };
            for (share, name) in scales[axis].ticks(STEPS[axis][0].hypot(STEPS[axis][1]) * 1.2) {
                let foot = with(far, axis, share);
                canvas.stroke(
                    &[across(foot, (axis + 1) % 3), foot, across(foot, (axis + 2) % 3)].map(spot),
                    GRID,
                );
                canvas.stroke(&[beside(share, 0.0), beside(share, 4.0)], BORDER);
                match axis {
                    2 => canvas.text(tick_text(&name).right(), beside(share, 7.0)),
                    _ => canvas.text(tick_text(&name), beside(share, 16.0)),
                }
            }
            canvas.stroke(&[beside(0.0, 0.0), beside(1.0, 0.0)], BORDER);
            let name = label_text(&self.view.name(axis));
            match axis {
                2 => canvas.text(name.fit(300.0).upright(), beside(0.5, 13.0 - canvas.low[0])),
                _ => canvas.text(name.fit(130.0), beside(0.5, 46.0)),
            }
        }
    }
}

impl<L: Ord + Display> Plot for Lift<'_, L> {
    fn draw(self) -> Result<Canvas> {
        let features = self.points.features();
        ensure!(features == 3, Data, "a lift needs points of 3 features, but they have {features}");
        ensure!(!self.points.is_empty(), Data, "there are no points to plot");
        let rows = cloud::thin_classes(self.points, self.labels)?;
        let classes = Classes::new(rows.iter().map(|&row| &self.labels[row]))?;
        let scale = |axis| Scale::spanning(rows.iter().map(|&row| self.points.row(row).get(axis)));
        let scales = [scale(0)?.padded(), scale(1)?.padded(), scale(2)?.padded()];
        let mut frame = Frame::new(SIZE);
        self.draw_box(&mut frame.canvas, scales);
        frame.list_classes(&classes.names(), Key::Marker);

        let (normal, offset) = self.plane.unwrap_or(([0.0; 3], 1.0));
        let side =
            |at: Corner| offset + (0..3).map(|k| normal[k] * scales[k].value(at[k])).sum::<f64>();
        let sound = cube().all(|corner| (2.0 * side(corner)).is_finite());
        ensure!(
            sound,
            Parameter,
            "the plane must be finite over the points, but is {normal:?}, {offset:?}"
        );
        // The one direction that the projection flattens points to the eye.
        let [across, down] = [0, 1].map(|k| Vector3::from(STEPS.map(|step| step[k])));
        let eye = down.cross(&across);
        let eye = eye.normalize() * eye.z.signum();
        let facing = side(eye.into()) - side([0.0; 3]);
        let place = |row: usize| [0, 1, 2].map(|k| scales[k].share(self.points.row(row).get(k)));
        let mut placed: Vec<_> =
            rows.iter().map(|&row| (place(row), classes.index(&self.labels[row]))).collect();
        let depth = |at: Corner| eye.dot(&Vector3::from(at));
        placed.sort_by(|a, b| depth(a.0).total_cmp(&depth(b.0)));
        let (near, beyond): (Vec<_>, Vec<_>) =
            placed.into_iter().partition(|point| side(point.0) * facing > 0.0);

        let scatter = |canvas: &mut Canvas, points: Vec<(Corner, usize)>| {
            for (at, class) in points {
                canvas.edged_marker(spot(at), cloud::marker_radius(rows.len()), Marker::nth(class));
            }
        };
        scatter(&mut frame.canvas, beyond);
        let outline = section(side);
        if !outline.is_empty() {
            frame.canvas.fill(&outline, SHEET.mix(0.3));
            frame.canvas.stroke(&outline, Pen::solid(SHEET, 1.0));
            frame.legend.push((Key::Patch(tint(SHEET, 0.35)), "separating plane".into()));
        } else if self.plane.is_some() {
            frame.notes.push("The plane lies outside the box.".into());
        }
        scatter(&mut frame.canvas, near);
        frame.note_thinning(rows.len(), self.points.len());
        Ok(frame.finish(&self.heading))
    }
}

fn spot(at: Corner) -> Spot {
    [0, 1].map(|k| ORIGIN[k] + (0..3).map(|axis| at[axis] * STEPS[axis][k]).sum::<f64>())
}

fn cube() -> impl Iterator<Item = Corner> {
    (0..8).map(|bits| [0, 1, 2].map(|axis| f64::from(bits >> axis & 1)))
}

/// The closed outline, on the page, of where an affine function is zero in the cube.
fn section(side: impl Fn(Corner) -> f64) -> Vec<Spot> {
    let mut corners = Vec::new();
    for (from, axis) in cube().flat_map(|from| (0..3).map(move |axis| (from, axis))) {
        let mut to = from;
        to[axis] = 1.0;
        if (side(from) > 0.0) != (side(to) > 0.0) {
            corners.push(spot(between(from, to, side(from) / (side(from) - side(to)))));
        }
    }
    let centre = [0, 1].map(|k| corners.iter().map(|at| at[k]).sum::<f64>() / corners.len() as f64);
    let angle = |at: &Spot| (at[1] - centre[1]).atan2(at[0] - centre[0]);
    corners.sort_by(|a, b| angle(a).total_cmp(&angle(b)));
    corners.extend(corners.first().copied());
    corners
}
