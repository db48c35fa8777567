//! The functions of a table model.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rkbs_kernel::gram::Targets;
use rkbs_kernel::{Batch, Input, Point, Points, Result, ensure, error};
use rkbs_recipe::TableKernel;
use serde::{Deserialize, Serialize};

use super::evaluate::{all_finite, reduce_finite};
use super::{Function, LearnedSum, Piece, Reduce, best};
use crate::cells::Tree;
use crate::class::differences;
use crate::probability::softmax;
use crate::training::Training;

/// The rows whose values are held at once.
const BLOCK: usize = 1 << 15;

/// Sums of a learned kernel's values: one for a regression, and for a classifier the logarithm of each
/// class's probability, up to a constant. Of two classes only the later has one.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct TableFunctions {
    pub kernel: TableKernel,
    /// The training row of each support vector. In cells they are not kept.
    pub rows: Vec<usize>,
    /// It cuts the kernel's coordinates into cells.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tree: Option<Tree>,
    /// One for each cell, or a single one.
    pub pieces: Vec<Piece>,
    pub outputs: Vec<Output>,
    pub sum: LearnedSum,
}

/// The linear part of one function, which holds in every cell.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Output {
    pub offset: f64,
    /// The weight on each feature of the texts in turn.
    pub words: Vec<f64>,
    /// In cells, the trend's value at each knot or level of each axis in turn.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub trend: Vec<f64>,
    /// What the class weights add to its score, but not to its probability.
    pub favour: f64,
}

/// Positions as points. A table that has no axis gets a feature all the same.
pub(crate) fn position_points(rows: usize, positions: Vec<f64>) -> Result<Points> {
    match positions.len() / rows.max(1) {
        0 => Points::from_vec(vec![0.0; rows], 1),
        axes => Points::from_vec(positions, axes),
    }
}

impl TableFunctions {
    /// Takes functions of the training inputs.
    pub fn new(
        kernel: TableKernel,
        training: &Training<Point>,
        functions: &[Function],
        sum: LearnedSum,
    ) -> Self {
        let features = training.points();
        let output = |Function { support, coefficients, .. }: &Function| Output {
            words: kernel.word_weights(features, support, coefficients),
            ..Output::default()
        };
        let (piece, used) =
            Piece::new(functions, |used| kernel.cells(&features.gather(used.iter().copied())));
        let (rows, outputs) = (
            used.iter().map(|&row| training.rows[row]).collect(),
            functions.iter().map(output).collect(),
        );
        Self { kernel, rows, tree: None, pieces: vec![piece], outputs, sum }
    }

    /// Turns each output into slope × value + its shift, and favours it by what an error on each class
    /// costs.
    pub fn link(&mut self, slope: f64, shifts: &[f64], class_factors: &[f64]) {
        self.pieces.iter_mut().for_each(|piece| piece.scale(slope));
        for (at, Output { offset, words, trend, favour }) in self.outputs.iter_mut().enumerate() {
            words.iter_mut().chain(trend).for_each(|weight| *weight *= slope);
            *offset = slope * *offset + shifts.get(at).unwrap_or(&0.0);
            *favour = match class_factors {
                [] => 0.0,
                [earlier, later] => later.ln() - earlier.ln(),
                _ => class_factors[at].ln(),
            };
        }
    }

    /// The number of pairs of classes, or 1.
    pub fn pairs(&self) -> usize {
        (self.outputs.len() * self.outputs.len().saturating_sub(1) / 2).max(1)
    }

    /// The constant in the value of each pair.
    pub fn offsets(&self) -> Vec<f64> {
        let own = |at: usize| if self.tree.is_none() { self.pieces[0].offsets[at] } else { 0.0 };
        let offsets = self.outputs.iter().enumerate().map(|(at, it)| it.offset + own(at));
        pair_values(&self.favoured(&Vec::from_iter(offsets)))
    }

    /// The value of a pair is the logarithm of the odds of its later class, times their weights.
    pub fn map_rows<T: Input>(
        &self,
        x: &Batch<T>,
        width: usize,
        reduce: Reduce<'_>,
    ) -> Result<Vec<f64>> {
        self.map_outputs(x, width, &|values, out| reduce(&pair_values(&self.favoured(values)), out))
    }

    /// Past two classes, the logarithm of each one's probability times its weight.
    pub fn class_scores<T: Input>(&self, x: &Batch<T>) -> Result<Vec<f64>> {
        self.map_outputs(x, self.outputs.len(), &|values, out| {
            let top = best(values);
            softmax(values, out);
            let total = values[top] - out[top].ln();
            out.iter_mut().zip(self.favoured(values)).for_each(|(out, value)| *out = value - total);
        })
    }

    /// The best class wins all its pairs, so they need not vote.
    pub fn screen<T: Input>(&self, x: &Batch<T>) -> Vec<Option<usize>> {
        match self.map_outputs(x, 1, &|values, out| out[0] = self.winner(values, 0.0)) {
            Ok(winners) => winners.into_iter().map(|class| Some(class as usize)).collect(),
            Err(_) => vec![None; x.len()],
        }
    }

    /// Of two classes the later wins above the score `cut`.
    fn winner(&self, values: &[f64], cut: f64) -> f64 {
        match self.favoured(values)[..] {
            [odds] => f64::from(odds > cut),
            ref scores => best(scores) as f64,
        }
    }

    /// Each row's class, and all probabilities, from one pass.
    pub fn classify<T: Input>(&self, x: &Batch<T>, cut: f64) -> Result<(Vec<usize>, Vec<f64>)> {
        let width = 1 + self.outputs.len().max(2);
        let all = self.map_outputs(x, width, &|values, out| {
            out[0] = self.winner(values, cut);
            softmax(values, &mut out[1..]);
        })?;
        let rows = || all.chunks(width);
        Ok((
            rows().map(|it| it[0] as usize).collect(),
            rows().flat_map(|it| &it[1..]).copied().collect(),
        ))
    }

    /// Of two classes, what their weights add to the logarithm of the odds.
    pub fn favour(&self) -> f64 {
        self.outputs[0].favour
    }

    /// The weight of each output on each feature of a column of text.
    pub fn word_weights(&self, column: usize) -> Vec<&[f64]> {
        let mut first = 0;
        for text in &self.kernel.texts {
            let words = first..first + text.features.len();
            if text.column == Some(column) {
                return self.outputs.iter().map(|it| &it.words[words.clone()]).collect();
            }
            first = words.end;
        }
        Vec::new()
    }

    /// The columns other than texts, from the one that sets rows furthest apart in the kernel.
    pub fn columns_by_weight(&self) -> Vec<usize> {
        let mut sums = BTreeMap::<usize, f64>::new();
        for (at, axis) in self.kernel.axes.iter().enumerate() {
            *sums.entry(axis.field.column).or_default() += self.kernel.sway(at);
        }
        let mut columns = Vec::from_iter(sums.keys().copied());
        columns.sort_by(|a, b| sums[b].total_cmp(&sums[a]));
        columns
    }

    fn favoured(&self, values: &[f64]) -> Vec<f64> {
        values.iter().zip(&self.outputs).map(|(value, output)| value + output.favour).collect()
    }

    fn map_outputs<T: Input>(
        &self,
        x: &Batch<T>,
        width: usize,
        reduce: Reduce<'_>,
    ) -> Result<Vec<f64>> {
        let points = x.points().ok_or_else(|| error!(Model, "the table model takes points"))?;
        let count = self.outputs.len();
        let mut out = vec![0.0; x.len() * width];
        for (first, out) in (0..).step_by(BLOCK).zip(out.chunks_mut(BLOCK * width)) {
            let values = self.values(&points.gather(first..x.len().min(first + BLOCK)))?;
            let each = (values.par_chunks(count), out.par_chunks_mut(width));
            each.into_par_iter()
                .with_min_len(256)
                .for_each(|(it, out)| reduce_finite(reduce, it, out));
        }
        all_finite(out)
    }

    /// Each output's value at row after row.
    fn values(&self, features: &Points) -> Result<Vec<f64>> {
        let (rows, kernel) = (features.len(), &self.kernel);
        let Some(tree) = &self.tree else {
            let (all, queries) = (Vec::from_iter(0..rows as u32), Batch::from(features.clone()));
            let sums =
                self.pieces[0].values(|| kernel.clone(), Targets::queries(&queries, &all))?;
            return Ok(self
                .linear_values(features, &[])
                .iter()
                .zip(sums)
                .map(|(a, b)| a + b)
                .collect());
        };
        let positions = kernel.positions(features);
        let (mut values, coordinates) =
            (self.linear_values(features, &positions), kernel.coordinates(rows, &positions)?);
        let queries = Batch::from(position_points(rows, positions)?);
        tree.blend(&coordinates, self.outputs.len(), &mut values, |cell, rows| {
            self.pieces[cell]
                .values(|| kernel.within_cells(tree.count()), Targets::queries(&queries, rows))
        })?;
        Ok(values)
    }

    /// The same without the pieces. In cells it needs the rows' positions.
    pub fn linear_values(&self, features: &Points, positions: &[f64]) -> Vec<f64> {
        let mut values =
            Vec::from_iter(self.outputs.iter().map(|it| it.offset)).repeat(features.len());
        let axes = positions.len() / features.len().max(1);
        values.par_chunks_mut(self.outputs.len()).enumerate().with_min_len(256).for_each(
            |(row, values)| {
                self.add_words(features, row, values);
                self.kernel.visit_knots(&positions[row * axes..][..axes], |knot, share| {
                    values
                        .iter_mut()
                        .zip(&self.outputs)
                        .for_each(|(sum, it)| *sum += share * it.trend[knot]);
                });
            },
        );
        values
    }

    fn add_words(&self, points: &Points, row: usize, values: &mut [f64]) {
        let mut first = 0;
        for text in &self.kernel.texts {
            for (feature, amount) in
                points.row(row).entries().filter(|it| text.features.contains(&it.0))
            {
                let word = first + feature - text.features.start;
                values
                    .iter_mut()
                    .zip(&self.outputs)
                    .for_each(|(sum, it)| *sum += amount * it.words[word]);
            }
            first += text.features.len();
        }
    }

    pub fn validate(&self, columns: usize, features: usize) -> Result<()> {
        let is_sound = self.kernel.is_sound(columns, features);
        ensure!(is_sound, Model, "the learned kernel does not fit itself or the columns");
        let words: usize = self.kernel.texts.iter().map(|text| text.features.len()).sum();
        let (cells, knots) =
            self.tree.as_ref().map_or((1, 0), |it| (it.count(), self.kernel.knots()));
        ensure!(
            self.tree.iter().all(Tree::is_sound)
                && self.pieces.len() == cells
                && self.pieces.iter().all(|it| it.fits(self.kernel.axes.len(), self.outputs.len()))
                && (self.tree.is_some() || self.rows.len() == self.pieces[0].len())
                && ![0, 2].contains(&self.outputs.len())
                && self.outputs.iter().all(|it| (it.words.len(), it.trend.len()) == (words, knots)),
            Model,
            "the cells, coefficients and words do not fit the support vectors"
        );
        Ok(())
    }
}

fn pair_values(values: &[f64]) -> Vec<f64> {
    if values.len() == 1 { values.to_vec() } else { differences(values).collect() }
}
