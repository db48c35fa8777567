//! Labelled points, over the decision regions of a classifier.

use std::collections::{BTreeSet, HashSet};
use std::fmt::Display;

use rkbs_kernel::{Points, Result, ensure};

use crate::plot::axis::Ruler;
use crate::plot::figure::Plot;
use crate::plot::pen::{GUIDE, INK, Pen, colour, tint};
use crate::plot::plane::contour::{self, Outline};
use crate::plot::plane::{Plane, Plotted, View, cloud};
use crate::plot::sketch::Sketch;
use crate::plot::text::PLAIN;

const BISECTIONS: i32 = 5;

/// Labelled points and, given a classifier, its regions, boundary and margins.
#[must_use]
pub struct Regions<'a, L> {
    title: String,
    subtitle: String,
    points: Points,
    labels: &'a [L],
    view: View,
    predict: Option<Plotted<'a, L>>,
    scores: Option<Plotted<'a, f64>>,
    support: HashSet<usize>,
}

impl<'a, L: Ord + Display> Regions<'a, L> {
    /// A scatter plot of the points. Classes take their colours in sorted order.
    pub fn new(points: &Points, labels: &'a [L]) -> Self {
        let (subtitle, view, predict, scores, support) = Default::default();
        let (title, points) = ("Classes".into(), points.clone());
        Self { title, subtitle, points, labels, view, predict, scores, support }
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

    /// Colours the plane by a function that gives one label for each point.
    pub fn predict(self, predict: impl Fn(&Points) -> Result<Vec<L>> + 'a) -> Self {
        Self { predict: Some(Box::new(predict)), ..self }
    }

    /// Draws dashed lines where a function that gives one score for each point is −1 or +1.
    pub fn margins(self, scores: impl Fn(&Points) -> Result<Vec<f64>> + 'a) -> Self {
        Self { scores: Some(Box::new(scores)), ..self }
    }

    /// Rings the given rows as support vectors.
    pub fn support(self, rows: &[usize]) -> Self {
        Self { support: rows.iter().copied().collect(), ..self }
    }
}

impl<L: Ord + Display> Plot for Regions<'_, L> {
    fn into_sketch(self) -> Result<Sketch> {
        let rows = cloud::thin_classes(&self.points, self.labels)?;
        let total = self.points.len();
        if let Some(&row) = self.support.iter().max() {
            ensure!(row < total, Data, "support vector {row} is not among the {total} points");
        }
        let mut plane = Plane::new(&self.points.select(&rows)?, &self.view)?;
        let predicted = self.predict.as_ref().map_or(Ok(Vec::new()), |it| plane.survey(it))?;
        let classes = cloud::classes(rows.iter().map(|&row| &self.labels[row]).chain(&predicted))?;
        let class_of = |label: &L| classes.partition_point(|&class| class < label);
        let names = Vec::from_iter(classes.iter().map(ToString::to_string));
        if self.points.features() == 1 {
            plane.rulers[1] = Ruler::lanes("class", names.clone(), PLAIN.0);
            for (order, (&row, place)) in rows.iter().zip(&mut plane.projection.places).enumerate()
            {
                // Multiples of the golden ratio spread the points evenly over their class's lane.
                let within = 0.2 + 0.6 * (0.5 + 0.618_034 * order as f64).fract();
                place[1] = class_of(&self.labels[row]) as f64 + within;
            }
        }
        let with_model = self.predict.is_some() || self.scores.is_some();
        let mut panel = plane.panel(&self.title, &self.subtitle, with_model);
        panel.key_classes(&names);

        let mut borders = Vec::new();
        if let Some(predict) = &self.predict {
            let map = Vec::from_iter(predicted.iter().map(class_of));
            let (owners, outlines) = regions(&map)?;
            borders = outlines;
            sharpen(&plane, predict, &predicted, &mut borders)?;
            for (&class, outline) in owners.iter().zip(&borders) {
                let fill = Pen::fill(tint(colour(class), 0.2));
                panel.add(fill, outline.corners.iter().map(|&at| plane.place(at)));
            }
        }
        let (places, radius) = (&plane.projection.places, cloud::marker_radius(rows.len()));
        for (&row, &at) in rows.iter().zip(places) {
            panel.add(Pen::marker(class_of(&self.labels[row]), radius), [at]);
        }
        plane.stroke(&mut panel, &borders, Pen::Line(INK, 5), "boundary");
        if let Some(scores) = &self.scores {
            let scores = plane.survey(scores)?;
            panel.note_left_out(scores.iter().filter(|score| !score.is_finite()).count());
            let mut margins = contour::above(scores.iter().copied(), -1.0)?;
            margins.extend(contour::above(scores.into_iter(), 1.0)?);
            plane.stroke(&mut panel, &margins, GUIDE, "margins");
        }
        if !self.support.is_empty() {
            let ringed = rows.iter().zip(places).filter(|(row, _)| self.support.contains(row));
            panel.add(Pen::Ring(radius + 8), ringed.map(|(_, &at)| at));
            panel.key(Pen::Ring(radius + 8), "support vectors");
        }
        panel.note_thinning(rows.len(), total);
        Ok(panel)
    }
}

/// The class and outer outline of each region, largest first, so that what fills a hole covers it.
fn regions(map: &[usize]) -> Result<(Vec<usize>, Vec<Outline>)> {
    let mut regions = Vec::new();
    for &class in BTreeSet::from_iter(map) {
        let outlines = contour::above(map.iter().map(|&other| f64::from(other == class)), 0.5)?;
        regions.extend(outlines.into_iter().filter(|it| it.area > 0.0).map(|it| (class, it)));
    }
    regions.sort_by(|a, b| b.1.area.total_cmp(&a.1.area));
    Ok(regions.into_iter().unzip())
}

/// Moves each corner from halfway between two nodes to where the label changes. Bisection needs
/// only labels, which suits votes as well as smooth scores.
fn sharpen<L: Ord>(
    plane: &Plane,
    predict: &Plotted<'_, L>,
    predicted: &[L],
    outlines: &mut [Outline],
) -> Result<()> {
    let corners = outlines.iter_mut().flat_map(|outline| &mut outline.corners);
    let mut corners = Vec::from_iter(corners.filter(|at| plane.is_inside(at)));
    for round in 0..BISECTIONS {
        let labels = plane.evaluate(predict, &Vec::from_iter(corners.iter().map(|at| **at)))?;
        for (at, label) in corners.iter_mut().zip(labels) {
            let before = &predicted[at[1] as usize * plane.side + at[0] as usize];
            let (axis, step) = (usize::from(at[0].fract() == 0.0), 0.25 / 2f64.powi(round));
            at[axis] += if label == *before { step } else { -step };
        }
    }
    Ok(())
}
