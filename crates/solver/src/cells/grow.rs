//! Cutting a sample of the rows, again and again, across the direction in which it spreads most.

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rkbs_kernel::conformance::evenly_spaced;
use rkbs_kernel::simd::dot;
use rkbs_kernel::{Points, Result, Setting, ensure};

use super::tree::{Tree, project};
use crate::linear::Design;

/// The rows that a tree is grown from.
pub const SAMPLE_ROWS: usize = 200_000;
/// More would leave each too few rows of the sample.
const MOST_CELLS: usize = 20_000;
/// A cell reaches this many rows beyond its cuts for each one inside.
const HALO: f64 = 0.5;
/// A cell may be this much too full, and not be cut.
const SLACK: f64 = 0.05;
/// A model file's reader takes no deeper nesting.
const MOST_DEPTH: usize = 32;
const DIRECTION_ROWS: usize = 1000;
const POWER_STEPS: usize = 12;
/// A direction keeps only so many of its largest weights.
const MOST_WEIGHTS: usize = 256;

/// The rows of the sample that lie inside some cuts, and those within reach, with their excess.
struct Region {
    inside: Vec<usize>,
    halo: Vec<(usize, f64)>,
    reach: f64,
}

impl Tree {
    /// From a `sample` of so many `rows`, for cells of about `cell_rows`.
    pub fn grow(sample: &Points, rows: usize, cell_rows: usize) -> Result<Self> {
        let cells = rows.div_ceil(cell_rows);
        let hint = ("raise ", Setting::CellRows);
        ensure!(
            cells <= MOST_CELLS,
            Limit,
            "{cells} cells are past the limit of {MOST_CELLS}",
            hint = hint
        );
        let all = Region { inside: (0..sample.len()).collect(), halo: Vec::new(), reach: f64::MAX };
        let mut tree = all.grow(sample, (sample.len() as f64 / cells as f64).max(1.0), 0)?;
        tree.number_from(&mut 0);
        Ok(tree)
    }

    fn number_from(&mut self, next: &mut usize) {
        match self {
            Self::Cell { number, .. } => *number = std::mem::replace(next, *next + 1),
            Self::Cut { sides, .. } => sides.iter_mut().for_each(|side| side.number_from(next)),
        }
    }
}

impl Region {
    /// `size` is that of a cell, in rows of the sample.
    fn grow(self, sample: &Points, size: f64, depth: usize) -> Result<Tree> {
        let (reach, count) = (self.reach, self.inside.len());
        let (cells, cell) =
            ((count as f64 / size - SLACK).ceil() as usize, Tree::Cell { number: 0, reach });
        if cells < 2 || depth == MOST_DEPTH {
            return Ok(cell);
        }
        let some = evenly_spaced(count, DIRECTION_ROWS).into_iter().map(|at| self.inside[at]);
        let direction = widest_direction(&sample.gather(some))?;
        let place = |row: usize| project(&direction, sample.row(row));
        let mut places = Vec::from_iter(self.inside.iter().map(|&row| (row, place(row))));
        places.sort_by(|a, b| a.1.total_cmp(&b.1));
        let middle = |rank: usize| places[rank - 1].1.midpoint(places[rank].1);
        let parts =
            |&rank: &usize| places[rank - 1].1 < middle(rank) && middle(rank) < places[rank].1;
        let wanted = count * (cells / 2) / cells;
        let Some(rank) = (1..count).filter(parts).min_by_key(|rank| rank.abs_diff(wanted)) else {
            return Ok(cell);
        };
        let (at, (lower, upper)) = (middle(rank), places.split_at(rank));
        let side = |own: &[(usize, f64)], other: &[(usize, f64)], sign: f64| {
            let across = other.iter().map(|&(row, place)| (row, sign * (place - at)));
            let outer =
                self.halo.iter().map(|&(row, old)| (row, old.max(sign * (place(row) - at))));
            Self::new(own.iter().map(|it| it.0).collect(), across.chain(outer).collect(), reach)
                .grow(sample, size, depth + 1)
        };
        let (lower, upper) = rayon::join(|| side(lower, upper, 1.0), || side(upper, lower, -1.0));
        Ok(Tree::Cut { sides: Box::new([lower?, upper?]), direction, at, reach })
    }

    /// Keeps the nearest of the rows outside.
    fn new(inside: Vec<usize>, mut halo: Vec<(usize, f64)>, most_reach: f64) -> Self {
        halo.sort_by(|a, b| a.1.total_cmp(&b.1));
        let beyond = halo.get((HALO * inside.len() as f64) as usize).or(halo.last());
        let reach = beyond.map_or(most_reach, |row| row.1.min(most_reach));
        halo.retain(|row| row.1 < reach);
        Self { inside, halo, reach }
    }
}

/// The first principal direction, of length 1 and with its features in rising order.
fn widest_direction(points: &Points) -> Result<Vec<(u32, f64)>> {
    let (design, count) = (Design::new(points)?, points.len() as f64);
    let (rows, mut values) = (Vec::from_iter(0..points.len() as u32), vec![0.0; points.len()]);
    let (last, mut random) = (design.width(), ChaCha8Rng::seed_from_u64(0));
    let mut vector = Vec::from_iter((0..=last).map(|_| random.random_range(-1.0..1.0)));
    let mean = design.pass(&rows, &vector, &mut values, |_, _| 1.0 / count);
    for _ in 0..POWER_STEPS {
        vector[last] = -dot(&vector[..last], &mean[..last]);
        vector = design.pass(&rows, &vector, &mut values, |_, value| value / count);
        let largest = vector[..last].iter().fold(f64::MIN_POSITIVE, |most, it| it.abs().max(most));
        vector.iter_mut().for_each(|weight| *weight /= largest);
    }
    let mut direction = Vec::from_iter((0..last).map(|at| (design.feature(at), vector[at])));
    direction.retain(|entry| entry.1.is_normal());
    direction.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
    direction.truncate(MOST_WEIGHTS);
    direction.sort_unstable_by_key(|entry| entry.0);
    let length = direction.iter().map(|entry| entry.1 * entry.1).sum::<f64>().sqrt();
    Ok(direction.into_iter().map(|(feature, weight)| (feature, weight / length)).collect())
}
