//! Labelled points, over the decision regions of a classifier.

use std::collections::HashSet;
use std::fmt::Display;

use rkbs_kernel::{Points, Result, ensure};

use crate::plot::Plot;
use crate::plot::canvas::{Canvas, GREY, INK, Marker, Pen, Text, WHITE, between, rectangle};
use crate::plot::frame::{Frame, Heading, Key, SQUARE, Tick, heading_setters};
use crate::plot::plane::cloud::{self, Classes};
use crate::plot::plane::{Function, Grid, Outline, Plane, View};

const MARGIN: Pen = Pen::dashed(GREY, 0.9);
const SUPPORT: Pen = Pen::solid(INK, 0.6);
const BISECTIONS: usize = 5;
/// With more classes than this, colour alone does not tell the regions apart.
const FEW_CLASSES: usize = 6;

/// Labelled points and, given a classifier, its regions, boundary and margins.
#[must_use]
pub struct Regions<'a, L> {
    heading: Heading,
    points: Points,
    labels: &'a [L],
    view: View,
    predict: Option<Function<'a, L>>,
    scores: Option<Function<'a, f64>>,
    support: HashSet<usize>,
}

impl<'a, L: Ord + Display> Regions<'a, L> {
    /// A scatter plot of the points. Classes take their colours in sorted order.
    pub fn new(points: &'a Points, labels: &'a [L]) -> Self {
        let (heading, view) = (Heading::new("Classes"), View::new());
        let points = points.clone();
        Self { heading, points, labels, view, predict: None, scores: None, support: HashSet::new() }
    }

    heading_setters!();

    /// Draws the same rows at other places, such as those of their encoded features.
    #[doc(hidden)]
    pub fn at(self, points: Points) -> Self {
        Self { points, ..self }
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
    fn draw(self) -> Result<Canvas> {
        let rows = cloud::thin_classes(&self.points, self.labels)?;
        let total = self.points.len();
        if let Some(&row) = self.support.iter().max() {
            ensure!(row < total, Data, "support vector {row} is not among the {total} points");
        }
        let plane = Plane::new(&self.points.select(&rows)?, &self.view)?;
        let (grid, mut frame) = (plane.grid(), Frame::new(SQUARE));
        let predicted = match &self.predict {
            Some(predict) => plane.evaluate(predict, &grid.places())?,
            None => Vec::new(),
        };
        let classes = Classes::new(rows.iter().map(|&row| &self.labels[row]).chain(&predicted))?;
        let names = classes.names();
        let map: Vec<usize> = predicted.iter().map(|label| classes.index(label)).collect();

        let mut lines = Vec::new();
        frame.list_classes(&names, if map.is_empty() { Key::Marker } else { Key::Region });
        if let Some(predict) = &self.predict {
            let outlines = trace(&plane, predict, &predicted, &map)?;
            for outline in &outlines {
                frame.fill(&outline.corners, Marker::nth(outline.label).region_colour());
            }
            let width = if names.len() > FEW_CLASSES { 0.8 } else { 1.4 };
            lines.push((outlines, Pen::solid(INK, width), "boundary"));
        }
        if let Some(scores) = &self.scores {
            let scores = plane.evaluate(scores, &grid.places())?;
            frame.note_left_out(scores.iter().filter(|score| !score.is_finite()).count());
            let outlines = [-1.0, 1.0].into_iter().flat_map(|level| grid.above(&scores, level));
            lines.push((outlines.collect(), MARGIN, "margins"));
        }

        let (mut shares, radius) = (plane.shares(), cloud::marker_radius(rows.len()));
        let lane = |class: usize, within: f64| (class as f64 + within) / names.len() as f64;
        for (order, (&row, share)) in rows.iter().zip(&mut shares).enumerate() {
            let class = classes.index(&self.labels[row]);
            if self.points.features() == 1 {
                // Multiples of the golden ratio spread the points evenly over their class's lane.
                share[1] = lane(class, 0.2 + 0.6 * (0.5 + 0.618_034 * order as f64).fract());
            }
            frame.canvas.marker(frame.spot(*share), radius, Marker::nth(class));
        }
        for (_, &share) in rows.iter().zip(&shares).filter(|(row, _)| self.support.contains(row)) {
            frame.canvas.ring(frame.spot(share), 1.3 * radius + 1.1, SUPPORT);
        }
        for (outlines, pen, name) in lines {
            let stretches: Vec<_> = outlines.iter().flat_map(Outline::inner_stretches).collect();
            stretches.iter().for_each(|stretch| frame.stroke(stretch, pen));
            frame.legend.extend(stretches.first().map(|_| (Key::Line(pen, None), name.into())));
        }
        if !self.support.is_empty() {
            frame.legend.push((Key::Ring(SUPPORT), "support vectors".into()));
        }
        if names.len() > FEW_CLASSES && !map.is_empty() {
            name_regions(&mut frame, grid, &map, &names);
        }

        if self.points.features() == 1 {
            let lanes = names.iter().enumerate().step_by(names.len().div_ceil(28));
            let lanes: Vec<Tick> =
                lanes.map(|(class, name)| (lane(class, 0.5), name.clone())).collect();
            frame.axes([&plane.ticks()[0], &lanes], [&self.view.name(0), "class"]);
        } else {
            plane.annotate(&mut frame, self.predict.is_some() || self.scores.is_some());
        }
        frame.note_thinning(rows.len(), total);
        Ok(frame.finish(&self.heading))
    }
}

/// The outer outlines of the regions, largest first, so that each hole is painted by what fills it.
/// Bisection finds the boundary from labels alone, which suits votes as well as smooth scores.
fn trace<L: Ord>(
    plane: &Plane,
    predict: &Function<'_, L>,
    predicted: &[L],
    map: &[usize],
) -> Result<Vec<Outline>> {
    let grid = plane.grid();
    let edges: Vec<_> = grid.edges().filter(|&(a, b)| map[a] != map[b]).collect();
    let (mut shares, mut step) = (vec![0.5; edges.len()], 0.25);
    for _ in 0..BISECTIONS {
        let probes = edges
            .iter()
            .zip(&shares)
            .map(|(&(a, b), &share)| between(grid.place(a), grid.place(b), share));
        let labels = plane.evaluate(predict, &probes.collect::<Vec<_>>())?;
        for ((share, label), &(a, _)) in shares.iter_mut().zip(labels).zip(&edges) {
            *share += if label == predicted[a] { step } else { -step };
        }
        step /= 2.0;
    }
    let mut outlines =
        grid.outlines(map, |a, b| shares[edges.partition_point(|&edge| edge < (a, b))]);
    outlines.retain(|outline| outline.area > 0.0);
    outlines.sort_by(|a, b| b.area.total_cmp(&a.area));
    Ok(outlines)
}

/// Writes each class's name at the node that lies deepest in its region, if there is room.
fn name_regions(frame: &mut Frame, grid: Grid, map: &[usize], names: &[String]) {
    let to_edge = |[x, y]: [f64; 2]| (x.min(y).min(1.0 - x.max(y)) * grid.side as f64) as usize;
    let mut depths: Vec<usize> = grid.places().into_iter().map(to_edge).collect();
    let edges: Vec<_> = grid.edges().collect();
    for (from, to) in edges.iter().copied().chain(edges.iter().rev().map(|&(a, b)| (b, a))) {
        if map[from] == map[to] {
            depths[to] = depths[to].min(depths[from] + 1);
        } else {
            (depths[from], depths[to]) = (0, 0);
        }
    }
    let mut deepest = vec![(0, 0); names.len()];
    for (node, (&class, &depth)) in map.iter().zip(&depths).enumerate() {
        deepest[class] = deepest[class].max((depth, node));
    }
    for (name, (depth, node)) in names.iter().zip(deepest) {
        let room = depth as f64 * SQUARE[0] / grid.side as f64;
        if room >= 7.0 {
            let text = Text::new(name, 10.5, INK).bold().fit((2.0 * room - 6.0).max(12.0));
            let ([x, y], half) = (frame.spot(grid.place(node)), text.width() / 2.0 + 2.5);
            frame.canvas.fill(&rectangle([x - half, y - 6.5], [x + half, y + 6.5]), WHITE);
            frame.canvas.text(text, [x, y]);
        }
    }
}
