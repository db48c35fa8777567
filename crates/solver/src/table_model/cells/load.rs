//! The rows of one cell, and their fit.

use rkbs_kernel::Result;
use rkbs_kernel::conformance::evenly_spaced;
use rkbs_kernel::gram::{Gram, Triangle};
use serde::{Deserialize, Serialize};

use super::Layout;
use crate::Solve;
use crate::model::{Piece, position_points};
use crate::smo::Watch;
use crate::table_model::Course;
use crate::table_model::fitter::Fitter;
use crate::table_model::rehearsal::{Answers, rough, try_factors};
use crate::training::Options;

/// Rows that no cut can part, such as equal ones, are thinned to this many times a cell's size.
const MOST_FULLNESS: usize = 4;
/// A solver's cache holds a kernel's triangle, and this much again for its preconditioner.
const CACHE_ROOM: f64 = 1.3;

/// The rows that lie within the reach of one cell.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Load {
    /// Of those that a rehearsal learns from, and of the others.
    pub(super) lines: [Vec<f64>; 2],
    /// If the cell is rehearsed, the held-out rows inside it.
    pub(super) probes: Vec<Probe>,
    /// How many rows were left out for their targets. The first cell counts them all.
    pub lone_targets: usize,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Probe {
    pub line: Vec<f64>,
    pub features: Vec<(u32, f64)>,
    pub unit: u32,
    pub time: f64,
}

/// What one cell said of its held-out rows.
#[derive(Default, Serialize, Deserialize)]
pub struct Rehearsed {
    pub(super) probes: Vec<Probe>,
    pub(super) answers: Answers,
}

impl Load {
    /// Adds the rows of another load of the same cell.
    pub fn extend(&mut self, more: &Self) {
        self.lines.iter_mut().zip(&more.lines).for_each(|(lines, more)| lines.extend(more));
        self.probes.extend_from_slice(&more.probes);
        self.lone_targets += more.lone_targets;
    }
}

/// Lines in an order of their own, so that it does not matter how they came.
fn in_order(a: &[f64], b: &[f64]) -> std::cmp::Ordering {
    a.iter().map(|it| it.to_bits()).cmp(b.iter().map(|it| it.to_bits()))
}

impl Layout {
    /// The bytes of cache that a usual cell could use.
    pub(crate) fn cache_need(&self) -> usize {
        let rows = self.cell_rows.saturating_add(self.cell_rows / 2);
        ((CACHE_ROOM * (Triangle::values(rows) * size_of::<f32>()) as f64) as usize).max(1 << 24)
    }

    /// The rows to fit, of which every class has some.
    fn completed(&self, parts: &[Vec<f64>]) -> Result<Course> {
        let width = self.width();
        let mut all = Vec::from_iter(parts.iter().flat_map(|part| part.chunks(width)));
        all.sort_unstable_by(|a, b| in_order(a, b));
        let kept = evenly_spaced(all.len(), MOST_FULLNESS.saturating_mul(self.cell_rows));
        let (mut lines, mut is_present) = (Vec::new(), vec![false; self.spare.len()]);
        for line in kept.iter().map(|&at| all[at]) {
            lines.extend(
                line[..width - 1]
                    .iter()
                    .chain(&[line[width - 1] * all.len() as f64 / kept.len() as f64]),
            );
            is_present[if self.classes > 0 { line[width - 2] as usize } else { 0 }] = true;
        }
        lines.extend(
            self.spare.iter().zip(is_present).filter(|class| !class.1).flat_map(|class| class.0),
        );
        self.course(lines)
    }

    /// Each output's trend on line after line.
    fn trends<'a>(&self, lines: &'a [f64]) -> impl Iterator<Item = f64> + 'a {
        let (axes, width) = (self.functions.kernel.axes.len(), self.width());
        lines.chunks(width).flat_map(move |line| &line[axes..width - 2]).copied()
    }

    fn fitter<'a>(
        &self,
        gram: &'a dyn Gram,
        course: &'a Course,
        options: &Options,
        bytes: usize,
    ) -> Result<Fitter<'a>> {
        let mut fitter = Fitter::new(gram, course, self.goal, options, bytes)?;
        fitter.base = self.trends(course.points.as_slice().unwrap_or_default()).collect();
        Ok(fitter)
    }

    pub(crate) fn rehearse(
        &self,
        load: &Load,
        options: &Options,
        bytes: usize,
        watch: Watch<'_>,
    ) -> Result<Rehearsed> {
        if load.probes.is_empty() {
            return Ok(Rehearsed::default());
        }
        let (course, mut probes) = (self.completed(&load.lines[..1])?, load.probes.clone());
        probes.sort_by(|a, b| in_order(&a.line, &b.line));
        let held = Vec::from_iter(probes.iter().flat_map(|probe| &probe.line).copied());
        let all = course.len() + probes.len();
        let points =
            position_points(all, [course.points.as_slice().unwrap_or_default(), &held].concat())?;
        let gram = self.functions.kernel.within_cells(self.cells()).bind(&points)?;
        let fitter = self.fitter(&*gram, &course, &rough(options), bytes)?;
        let mut answers = try_factors(fitter, &*gram, course.len()..all, self.goal, self.c, watch)?;
        for values in &mut answers {
            values.iter_mut().zip(self.trends(&held)).for_each(|(value, trend)| *value += trend);
        }
        Ok(Rehearsed { probes, answers })
    }

    /// Fits a cell with this factor on C.
    pub(crate) fn fit(
        &self,
        load: &Load,
        factor: f64,
        options: &Options,
        bytes: usize,
        watch: Watch<'_>,
    ) -> Result<(Piece, Vec<Solve>)> {
        let (course, kernel) =
            (self.completed(&load.lines)?, self.functions.kernel.within_cells(self.cells()));
        let gram = kernel.bind(&course.points)?;
        let (functions, solves) =
            self.fitter(&*gram, &course, options, bytes)?.fit(factor * self.c, watch)?;
        let (piece, _) = Piece::new(&functions, |used| {
            kernel.cells(&course.points.gather(used.iter().copied()))
        });
        Ok((piece, solves))
    }
}
