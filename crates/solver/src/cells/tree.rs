//! The cuts between cells, and the blending across them.
//!
//! A row's *excess* in a cell is how far it lies beyond the worst of that cell's cuts, and is negative
//! inside. A cell learns from the rows whose excess is below its *reach*, and its say in their answers
//! falls to zero there. So an answer does not jump at a cut.

use rayon::prelude::*;
use rkbs_kernel::{Points, Result, Row};
use serde::{Deserialize, Serialize};

/// The rows that one thread routes at a time.
const BLOCK: usize = 2048;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Tree {
    /// They are numbered from the left.
    Cell { number: usize, reach: f64 },
    /// No cell below it reaches further than it does.
    Cut { direction: Vec<(u32, f64)>, at: f64, reach: f64, sides: Box<[Tree; 2]> },
}

/// A row within the reach of a cell.
#[derive(Clone, Copy)]
pub(crate) struct Member {
    pub row: u32,
    /// The cell's part in its answer.
    pub share: f64,
    /// Whether it lies inside.
    pub is_home: bool,
}

/// Takes a direction's features in rising order.
pub(super) fn project(direction: &[(u32, f64)], row: Row<'_>) -> f64 {
    let weight = |feature: usize| {
        direction
            .binary_search_by_key(&feature, |it| it.0 as usize)
            .map_or(0.0, |at| direction[at].1)
    };
    let sum: f64 = match row.as_slice() {
        Some(_) => {
            direction.iter().map(|&(feature, weight)| weight * row.get(feature as usize)).sum()
        }
        None => row.entries().map(|(feature, value)| weight(feature) * value).sum(),
    };
    if sum.is_nan() { 0.0 } else { sum }
}

impl Tree {
    pub fn count(&self) -> usize {
        match self {
            Self::Cell { number, .. } => number.saturating_add(1),
            Self::Cut { sides, .. } => sides[1].count(),
        }
    }

    pub fn is_sound(&self) -> bool {
        self.is_sound_from(&mut 0)
    }

    fn is_sound_from(&self, next: &mut usize) -> bool {
        match self {
            Self::Cell { number, reach } => {
                *reach > 0.0 && std::mem::replace(next, *next + 1) == *number
            }
            Self::Cut { reach, sides, .. } => {
                *reach > 0.0 && sides.iter().all(|it| it.is_sound_from(next))
            }
        }
    }

    fn visit(&self, row: Row<'_>, excess: f64, found: &mut Vec<(usize, f64, bool)>) {
        match self {
            Self::Cell { reach, .. } | Self::Cut { reach, .. } if excess >= *reach => {}
            Self::Cell { number, reach } => {
                found.push((*number, (1.0 - excess / reach).min(2.0), excess < 0.0))
            }
            Self::Cut { direction, at, sides, .. } => {
                // A row on the cut lies inside the upper side.
                let beyond = project(direction, row) - at;
                sides[0].visit(row, excess.max(beyond), found);
                sides[1].visit(row, excess.max((-beyond).next_down()), found);
            }
        }
    }

    /// The members of each cell, in rising order.
    pub fn route(&self, points: &Points) -> Vec<Vec<Member>> {
        let of_block = |block: usize| {
            let (mut members, mut found) = (Vec::new(), Vec::new());
            for row in block * BLOCK..points.len().min((block + 1) * BLOCK) {
                self.visit(points.row(row), f64::MIN, &mut found);
                let total: f64 = found.iter().map(|it| it.1).sum();
                let member = |(cell, say, is_home)| {
                    (cell, Member { row: row as u32, share: say / total, is_home })
                };
                members.extend(found.drain(..).map(member));
            }
            members
        };
        let blocks: Vec<_> =
            (0..points.len().div_ceil(BLOCK)).into_par_iter().map(of_block).collect();
        let mut cells = vec![Vec::new(); self.count()];
        blocks
            .into_iter()
            .flatten()
            .for_each(|(cell, member): (usize, _)| cells[cell].push(member));
        cells
    }

    /// Adds to the `sums`, which are `width` for each point, what `values(cell, rows)` gives for them.
    pub fn blend(
        &self,
        points: &Points,
        width: usize,
        sums: &mut [f64],
        values: impl Fn(usize, &[u32]) -> Result<Vec<f64>> + Sync,
    ) -> Result<()> {
        let mut cells = Vec::from_iter(self.route(points).into_iter().enumerate());
        cells.retain(|cell| !cell.1.is_empty());
        let of_cell = |(cell, members): &(usize, Vec<Member>)| {
            values(*cell, &Vec::from_iter(members.iter().map(|it| it.row)))
        };
        let values = cells.par_iter().map(of_cell).collect::<Result<Vec<_>>>()?;
        for ((_, members), values) in cells.iter().zip(values) {
            for (Member { row, share, .. }, values) in members.iter().zip(values.chunks(width)) {
                let sums = &mut sums[*row as usize * width..];
                sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += share * value);
            }
        }
        Ok(())
    }
}
