//! Sorting rows into their cells.

use rayon::prelude::*;
use rkbs_kernel::{Points, Result};

use super::load::Probe;
use super::{Layout, Load};
use crate::encode::Encoder;
use crate::table_model::Course;
use crate::training::Options;

/// The rows that are encoded at a time.
const BLOCK: usize = 1 << 13;

/// What a row is to the rehearsals.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Learned,
    /// It is too near to some held-out row.
    Spared,
    Held,
}

impl Layout {
    /// The lines of some rows, and their coordinates.
    pub(super) fn lines(&self, course: &Course) -> Result<(Vec<f64>, Points)> {
        let (features, kernel) = (self.encoder.transform(&course.points)?, &self.functions.kernel);
        let positions = kernel.positions(&features);
        let trends = self.functions.linear_values(&features, &positions);
        let mut lines = Vec::with_capacity(course.len() * self.width());
        for (row, trend) in trends.chunks(self.functions.outputs.len()).enumerate() {
            lines.extend(&positions[row * kernel.axes.len()..][..kernel.axes.len()]);
            lines.extend(trend.iter().chain(&[course.aim.of_row(row), course.weights[row]]));
        }
        Ok((lines, kernel.coordinates(course.len(), &positions)?))
    }

    /// The load of each cell. Held-out rows get the features that the `final_encoder` gives them.
    pub(crate) fn deal(
        &self,
        course: &Course,
        roles: &[Role],
        final_encoder: &Encoder,
        options: &Options,
    ) -> Result<Vec<Load>> {
        let (tree, rehearsed) =
            (self.functions.tree.as_ref().expect("a layout has cuts"), self.rehearsed());
        let of_block = |all: &[usize]| {
            options.control.report(0, 1, None)?;
            let is_ordinary = |&row: &usize| {
                (self.targets[0]..=self.targets[1]).contains(&course.aim.of_row(row))
            };
            let rows = Vec::from_iter(all.iter().copied().filter(is_ordinary));
            let block = course.gather(&rows);
            let (lines, coordinates) = self.lines(&block)?;
            let line = |row: usize| &lines[row * self.width()..][..self.width()];
            let mut loads = Vec::new();
            for (cell, members) in tree.route(&coordinates).into_iter().enumerate() {
                let (mut load, mut held) = (Load::default(), Vec::new());
                for (row, is_home) in members.iter().map(|it| (it.row as usize, it.is_home)) {
                    let role = roles[rows[row]];
                    load.lines[usize::from(role != Role::Learned)].extend(line(row));
                    held.extend(
                        (role == Role::Held && is_home && rehearsed.contains(&cell)).then_some(row),
                    );
                }
                if !held.is_empty() {
                    let features =
                        final_encoder.transform(&block.points.gather(held.iter().copied()))?;
                    load.probes.extend(held.iter().zip(features.rows()).map(|(&row, features)| {
                        Probe {
                            line: line(row).to_vec(),
                            features: features
                                .entries()
                                .map(|(at, value)| (at as u32, value))
                                .collect(),
                            unit: block.units[row],
                            time: block.ties.times().map_or(0.0, |times| times[row]),
                        }
                    }));
                }
                loads.push(load);
            }
            loads[0].lone_targets = all.len() - rows.len();
            Ok(loads)
        };
        let (all, mut loads) =
            (Vec::from_iter(0..course.len()), vec![Load::default(); self.cells()]);
        // In waves, so that no row is held twice for long.
        for wave in all.chunks(4 * BLOCK * rayon::current_num_threads()) {
            for dealt in wave.par_chunks(BLOCK).map(of_block).collect::<Result<Vec<_>>>()? {
                loads.iter_mut().zip(&dealt).for_each(|(load, more)| load.extend(more));
            }
        }
        Ok(loads)
    }
}
