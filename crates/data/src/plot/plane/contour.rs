//! Outlines of the regions of a labelled square grid.

use crate::plot::canvas::between;

/// A closed line around a region, or around a hole in it, in the unit square.
pub struct Outline {
    pub label: usize,
    pub corners: Vec<[f64; 2]>,
    /// Negative for a hole.
    pub area: f64,
}

impl Outline {
    /// The stretches that do not run along the edge of the square.
    pub fn inner_stretches(&self) -> impl Iterator<Item = &[[f64; 2]]> {
        let on_edge =
            |a: &[f64; 2], b: &[f64; 2]| (0..2).any(|k| a[k] == b[k] && a[k].fract() == 0.0);
        self.corners.chunk_by(move |a, b| !on_edge(a, b)).filter(|stretch| stretch.len() > 1)
    }
}

/// Nodes over the unit square, numbered row by row from the bottom left.
#[derive(Clone, Copy)]
pub struct Grid {
    pub side: usize,
}

type Node = [isize; 2];
const STEPS: [Node; 4] = [[1, 0], [0, 1], [-1, 0], [0, -1]];

fn step(node: Node, direction: usize) -> Node {
    [0, 1].map(|k| node[k] + STEPS[direction % 4][k])
}

impl Grid {
    pub fn place(self, index: usize) -> [f64; 2] {
        [index % self.side, index / self.side].map(|at| at as f64 / (self.side - 1) as f64)
    }

    pub fn places(self) -> Vec<[f64; 2]> {
        (0..self.side * self.side).map(|index| self.place(index)).collect()
    }

    /// The pairs of neighbouring nodes, in rising order.
    pub fn edges(self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.side * self.side).flat_map(move |index| {
            [0, 1]
                .into_iter()
                .filter_map(move |way| Some((index, self.index(step(self.node(index), way))?)))
        })
    }

    fn node(self, index: usize) -> Node {
        [index % self.side, index / self.side].map(|at| at as isize)
    }

    fn index(self, [x, y]: Node) -> Option<usize> {
        let inside = 0..self.side as isize;
        (inside.contains(&x) && inside.contains(&y)).then(|| y as usize * self.side + x as usize)
    }

    /// Outlines every region. Between neighbours a < b that differ, the border lies at the share
    /// `crossing(a, b)` of the way from a.
    pub fn outlines(
        self,
        labels: &[usize],
        crossing: impl Fn(usize, usize) -> f64,
    ) -> Vec<Outline> {
        let label = |node| self.index(node).map(|index| labels[index]);
        let border = |a: usize, b: usize| {
            let (a, b) = (a.min(b), a.max(b));
            between(self.place(a), self.place(b), crossing(a, b))
        };
        // Where more than two borders enter a cell, they meet at their mean.
        let junction = |cell: [Node; 4]| {
            let [Some(a), Some(b), Some(c), Some(d)] = cell.map(|node| self.index(node)) else {
                return None;
            };
            let sides = [(a, b), (b, c), (c, d), (d, a)].into_iter();
            let crossed = sides.filter(|&(a, b)| labels[a] != labels[b]);
            let ends: Vec<_> = crossed.map(|(a, b)| border(a, b)).collect();
            let mean = |k: usize| ends.iter().map(|end| end[k]).sum::<f64>() / ends.len() as f64;
            (ends.len() > 2).then(|| [mean(0), mean(1)])
        };
        let mut seen = vec![[false; 4]; labels.len()];
        let mut outlines = Vec::new();
        for (start, mut out) in
            (0..labels.len()).flat_map(|index| (0..4).map(move |way| (index, way)))
        {
            let (mut node, own) = (self.node(start), Some(labels[start]));
            if seen[start][out] || label(step(node, out)) == own {
                continue;
            }
            // Walk with the region on the left; `out` points from a node in it to one outside.
            let mut corners = Vec::new();
            while let Some(index) = self.index(node).filter(|&index| !seen[index][out]) {
                seen[index][out] = true;
                let (across, ahead) = (step(node, out), step(node, out + 1));
                let diagonal = step(across, out + 1);
                corners.push(
                    self.index(across).map_or(self.place(index), |other| border(index, other)),
                );
                corners.extend(junction([node, across, diagonal, ahead]));
                (node, out) = match (label(ahead) == own, label(diagonal) == own) {
                    (false, _) => (node, (out + 1) % 4),
                    (true, false) => (ahead, out),
                    (true, true) => (diagonal, (out + 3) % 4),
                };
            }
            corners.push(corners[0]);
            let area =
                corners.windows(2).map(|p| p[0][0] * p[1][1] - p[0][1] * p[1][0]).sum::<f64>()
                    / 2.0;
            outlines.push(Outline { label: labels[start], corners, area });
        }
        outlines
    }

    /// Outlines where finite values are at least `level`.
    pub fn above(self, values: &[f64], level: f64) -> Vec<Outline> {
        let labels: Vec<_> =
            values.iter().map(|&v| usize::from(v.is_finite() && v >= level)).collect();
        let mut outlines = self.outlines(&labels, |a, b| {
            let share = (level - values[a]) / (values[b] - values[a]);
            if (values[a] - values[b]).is_finite() && share.is_finite() { share } else { 0.5 }
        });
        outlines.retain(|outline| outline.label == 1);
        outlines
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

    use super::*;

    #[test]
    fn an_annulus_has_the_areas_of_its_circles() {
        let grid = Grid { side: 101 };
        let depth = |[x, y]: [f64; 2]| -((x - 0.5).hypot(y - 0.5) - 0.3).abs();
        let outlines = grid.above(&grid.places().into_iter().map(depth).collect::<Vec<_>>(), -0.1);
        assert_eq!(outlines.len(), 2);
        assert!((outlines[0].area - PI * 0.16).abs() < 2e-4);
        assert!((outlines[1].area + PI * 0.04).abs() < 2e-4);
    }

    #[test]
    fn the_regions_of_any_labelling_tile_the_square() {
        for seed in 0..200 {
            let mut rng = ChaCha8Rng::seed_from_u64(seed);
            let (grid, classes) = (Grid { side: rng.random_range(2..12) }, rng.random_range(1..6));
            let labels: Vec<_> =
                grid.places().iter().map(|_| rng.random_range(0..classes)).collect();
            let outlines = grid.outlines(&labels, |a, b| ((a * 7 + b) % 9 + 1) as f64 / 10.0);
            assert!((outlines.iter().map(|outline| outline.area).sum::<f64>() - 1.0).abs() < 1e-12);
        }
    }
}
