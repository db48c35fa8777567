//! Features, their sums and functions, for many points at once.
//!
//! Every number comes from one fixed sequence of operations, so neither threads nor the size of a
//! batch change a digit.

use std::ops::Range;

use rayon::prelude::*;

use super::inputs::Inputs;
use super::panel::{PANEL, Panels};
use super::{Discretisation, Strided, add_dots, linear};
use crate::simd::Float;
use crate::space::Region;
use crate::space::feature::Form;
use crate::{Points, Result, ensure, standardise};

/// The rows that one task evaluates.
const TILE_ROWS: usize = 48;
/// The nodes whose features a task holds at a time.
const TILE_NODES: usize = 4 * PANEL;

/// The inner crates' access, which trusts its indices and lengths.
#[doc(hidden)]
impl Discretisation {
    /// Writes [`width`](Self::width) numbers for each chosen row: the real part of b(x, t) at
    /// every node, then any imaginary parts. No weights are applied. Fourier features are those of
    /// x less a fixed centre, which turns each node's phase and changes no norm or function.
    pub fn features<T: Float>(&self, points: &Points, rows: &[usize], out: &mut [T]) -> Result<()> {
        self.features_at(points, rows, 0..self.nodes().len(), out)
    }

    /// The same for some of the nodes, from a multiple of 256. The coordinate feature takes all.
    pub fn features_at<T: Float>(
        &self,
        points: &Points,
        rows: &[usize],
        nodes: Range<usize>,
        out: &mut [T],
    ) -> Result<()> {
        self.check_has_feature()?;
        let width = nodes.len() * self.feature().components();
        assert_eq!((out.len(), nodes.start % PANEL), (rows.len() * width, 0));
        let tiles = out.par_chunks_mut(TILE_ROWS * width).zip(rows.par_chunks(TILE_ROWS));
        tiles.try_for_each(|(out, rows)| {
            if self.feature().0 == Form::Coordinate {
                linear::features(self, points, rows, out);
            } else {
                let inputs = Inputs::new(self, points, rows.iter().copied(), None);
                Panels::of(self).write(&inputs, nodes.clone(), out);
            }
            self.check_finite(out.iter().map(|value| value.get()))
        })
    }

    /// Adds c · b(x, ·) to the embedding `v` for each term (row, c).
    pub fn accumulate(
        &self,
        points: &Points,
        mut terms: impl Iterator<Item = (usize, f64)>,
        v: &mut [f64],
    ) -> Result<()> {
        self.check_has_feature()?;
        assert_eq!(v.len(), self.width());
        if self.feature().0 == Form::Coordinate {
            linear::accumulate(self, points, terms, v);
            return self.check_finite(v.iter().copied());
        }
        let (panels, batch) =
            (Panels::of(self), ((1 << 20) / self.input_features()).clamp(1, 2048));
        let (real, imaginary) = v.split_at_mut(self.nodes().len());
        let mut imaginary = imaginary.chunks_mut(PANEL);
        let mut sums: Vec<_> = real
            .chunks_mut(PANEL)
            .map(|real| [real, imaginary.next().unwrap_or_default()])
            .collect();
        loop {
            let (rows, weights): (Vec<usize>, Vec<f64>) = terms.by_ref().take(batch).unzip();
            if rows.is_empty() {
                return self.check_finite(v.iter().copied());
            }
            let inputs = Inputs::new(self, points, rows.into_iter(), None);
            let add = |(panel, sums)| panels.accumulate(&inputs, &weights, panel, sums);
            sums.par_iter_mut().enumerate().with_min_len(1 + 256 / weights.len()).for_each(add);
        }
    }

    /// ⟨u, b(x, ·)⟩ for the chosen rows, or all, and for each run u of [`width`](Self::width)
    /// coefficients, row after row. For queries that may be far from the data use a
    /// [`DualFunction`](crate::space::DualFunction).
    pub fn evaluate(&self, points: &Points, rows: Option<&[usize]>, u: &[f64]) -> Result<Vec<f64>> {
        self.evaluate_within(points, rows, u, None)
    }

    pub(in crate::space) fn evaluate_within(
        &self,
        points: &Points,
        rows: Option<&[usize]>,
        u: &[f64],
        window: Option<&Region>,
    ) -> Result<Vec<f64>> {
        self.check_has_feature()?;
        points.require_numbers()?;
        assert!(!u.is_empty() && u.len().is_multiple_of(self.width()));
        let outputs = u.len() / self.width();
        let mut values = vec![0.0; rows.map_or(points.len(), <[usize]>::len) * outputs];
        let slopes = (self.feature().0 == Form::Coordinate).then(|| self.slopes(u));
        let tiles = values.par_chunks_mut(TILE_ROWS * outputs).enumerate();
        tiles.for_each_init(Vec::new, |scratch, (tile, out)| {
            let places = tile * TILE_ROWS..tile * TILE_ROWS + out.len() / outputs;
            let rows = places.map(|place| rows.map_or(place, |rows| rows[place]));
            match &slopes {
                Some(slopes) => linear::evaluate(self, points, rows, slopes, out),
                None => {
                    self.evaluate_tile(&Inputs::new(self, points, rows, window), u, scratch, out)
                }
            }
        });
        self.check_finite(values.iter().copied())?;
        Ok(values)
    }

    fn evaluate_tile(&self, inputs: &Inputs, u: &[f64], block: &mut Vec<f64>, out: &mut [f64]) {
        let (count, width, parts) = (self.nodes().len(), self.width(), self.feature().components());
        for start in (0..count).step_by(TILE_NODES) {
            let depth = TILE_NODES.min(count - start);
            block.resize(inputs.len() * parts * depth, 0.0);
            Panels::of(self).write(inputs, start..start + depth, block);
            for (row, strays) in inputs.strays() {
                let features = &mut block[row * parts * depth..][..parts * depth];
                for (place, feature) in features.iter_mut().enumerate() {
                    let node = self.nodes().points.row(start + place % depth);
                    if self.feature().0 != Form::Fourier
                        || strays.iter().any(|&k| node.get(k) != 0.0)
                    {
                        *feature = 0.0;
                    }
                }
            }
            for part in 0..parts {
                let features = Strided::every(&block[part * depth..], parts * depth, depth);
                add_dots(features, Strided::every(&u[part * count + start..], width, depth), out);
            }
        }
    }

    /// Whether a custom feature was lost in saving, and has not been handed back.
    pub fn needs_feature(&self) -> bool {
        matches!(&self.feature().0, Form::Custom { function, .. } if function.0.is_none())
    }

    /// Refuses results that have overflowed, and names the remedy.
    pub fn check_finite(&self, values: impl IntoIterator<Item = f64>) -> Result<()> {
        let finite = values.into_iter().fold(true, |all, value| all & value.is_finite());
        ensure!(
            finite,
            Data,
            "the space's feature is not finite on these points",
            hint = standardise(),
            hint = "use a larger width"
        );
        Ok(())
    }

    fn check_has_feature(&self) -> Result<()> {
        ensure!(
            !self.needs_feature(),
            Model,
            "a custom feature cannot be saved",
            hint = "hand its space back after loading"
        );
        Ok(())
    }
}
