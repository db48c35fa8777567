//! The functions of a table model.

use std::collections::BTreeMap;
use std::sync::Arc;

use once_cell::race::OnceBox;
use rayon::prelude::*;
use rkbs_kernel::gram::{Gram, Packed, Sums, Targets};
use rkbs_kernel::{Batch, Input, Point, Points, Result, ensure, error};
use rkbs_recipe::TableKernel;
use serde::{Deserialize, Serialize};

use super::evaluate::{all_finite, reduce_finite};
use super::{Evaluator, Function, LearnedSum, Reduce, best};
use crate::class::differences;
use crate::probability::softmax;
use crate::training::Training;

/// The rows whose values are held at once.
const BLOCK: usize = 1 << 14;
/// One function of this many rows takes its kernel values in `f32`. That is three times as fast, and
/// moves an answer far less than the fit's tolerance does.
const LARGE: usize = 5000;

/// Sums of a learned kernel's values: one for a regression, and for a classifier the logarithm of each
/// class's probability, up to a constant. Of two classes only the later has one.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct TableFunctions {
    kernel: TableKernel,
    /// The training row of each support vector.
    pub rows: Vec<usize>,
    /// For each in turn, its cell on each axis of the kernel.
    cells: Vec<f64>,
    outputs: Vec<Output>,
    pub sum: LearnedSum,
    #[serde(skip)]
    prepared: Arc<OnceBox<(Box<dyn Gram>, Evaluator)>>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Output {
    offset: f64,
    /// One for each support vector.
    coefficients: Vec<f64>,
    /// The weight on each feature of the texts in turn.
    words: Vec<f64>,
    /// What the class weights add to its score, but not to its probability.
    favour: f64,
}

impl TableFunctions {
    /// Takes functions of the training inputs, and what an error on each class costs.
    pub fn new(
        kernel: TableKernel,
        training: &Training<Point>,
        functions: &[Function],
        class_factors: &[f64],
        sum: LearnedSum,
    ) -> Self {
        let features = training.points();
        let mut used =
            Vec::from_iter(functions.iter().flat_map(|it| &it.support).map(|&it| it as usize));
        used.sort_unstable();
        used.dedup();
        let output = |(at, Function { support, coefficients, offset }): (usize, &Function)| {
            let mut all = vec![0.0; features.len()];
            support.iter().zip(coefficients).for_each(|(&row, &it)| all[row as usize] = it);
            let favour = match class_factors {
                [] => 0.0,
                [earlier, later] => later.ln() - earlier.ln(),
                _ => class_factors[at].ln(),
            };
            let words = kernel.word_weights(features, support, coefficients);
            Output {
                offset: *offset,
                coefficients: used.iter().map(|&row| all[row]).collect(),
                words,
                favour,
            }
        };
        Self {
            rows: used.iter().map(|&row| training.rows[row]).collect(),
            cells: kernel.cells(&features.gather(used.iter().copied())),
            outputs: functions.iter().enumerate().map(output).collect(),
            kernel,
            sum,
            prepared: Arc::default(),
        }
    }

    /// The number of pairs of classes, or 1.
    pub fn pairs(&self) -> usize {
        (self.outputs.len() * self.outputs.len().saturating_sub(1) / 2).max(1)
    }

    /// The constant in the value of each pair.
    pub fn offsets(&self) -> Vec<f64> {
        pair_values(&self.favoured(&Vec::from_iter(self.outputs.iter().map(|it| it.offset))))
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
        let winner = |values: &[f64], out: &mut [f64]| {
            out[0] = match self.favoured(values)[..] {
                [odds] => f64::from(odds > 0.0),
                ref scores => best(scores) as f64,
            }
        };
        match self.map_outputs(x, 1, &winner) {
            Ok(winners) => winners.into_iter().map(|class| Some(class as usize)).collect(),
            Err(_) => vec![None; x.len()],
        }
    }

    pub fn probabilities<T: Input>(&self, x: &Batch<T>) -> Result<Vec<f64>> {
        self.map_outputs(x, self.outputs.len().max(2), &softmax)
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
        let (all, mut sums) = (&self.kernel.weights, BTreeMap::<usize, f64>::new());
        for (axis, own) in self.kernel.axes.iter().zip(&all.axes) {
            let levels = if axis.is_curve() { 1 } else { own.rises.len().max(1) };
            let height = own.rises.iter().sum::<f64>() / levels as f64;
            let directed: f64 = own.directions.iter().flatten().map(|it| it * it).sum();
            let smooth = if axis.is_curve() { all.smooth * (own.smooth + directed) } else { 0.0 };
            *sums.entry(axis.field.column).or_default() +=
                height * (own.additive + own.rough * (all.rough + all.sharp)) + smooth;
        }
        let mut columns = Vec::from_iter(sums.keys().copied());
        columns.sort_by(|a, b| sums[b].total_cmp(&sums[a]));
        columns
    }

    fn favoured(&self, values: &[f64]) -> Vec<f64> {
        values.iter().zip(&self.outputs).map(|(value, output)| value + output.favour).collect()
    }

    fn prepare(&self) -> Box<(Box<dyn Gram>, Evaluator)> {
        let count = self.rows.len();
        let function = |output: &Output| {
            Function::new((0..count as u32).collect(), output.coefficients.clone(), output.offset)
        };
        let gram = self.kernel.bind_cells(count, self.cells[..].into());
        let evaluator =
            Evaluator::new(&*gram, &Vec::from_iter(self.outputs.iter().map(function)), count);
        Box::new((gram, evaluator))
    }

    fn map_outputs<T: Input>(
        &self,
        x: &Batch<T>,
        width: usize,
        reduce: Reduce<'_>,
    ) -> Result<Vec<f64>> {
        let points = x.points().ok_or_else(|| error!(Model, "the table model takes points"))?;
        let count = self.outputs.len();
        let (all, mut out) = (Vec::from_iter(0..x.len() as u32), vec![0.0; x.len() * width]);
        for (rows, out) in all.chunks(BLOCK).zip(out.chunks_mut(BLOCK * width)) {
            let mut values = self.kernel_sums(Targets::queries(x, rows))?;
            let each = (rows, values.par_chunks_mut(count), out.par_chunks_mut(width));
            each.into_par_iter().with_min_len(256).for_each(|(&row, values, out)| {
                self.add_words(points, row as usize, values);
                reduce_finite(reduce, values, out);
            });
        }
        all_finite(out)
    }

    /// Each output's value at query after query, but for the texts.
    fn kernel_sums(&self, queries: Targets<'_>) -> Result<Vec<f64>> {
        let (gram, evaluator) = self.prepared.get_or_init(|| self.prepare());
        if let ([output], LARGE..) = (&self.outputs[..], self.rows.len()) {
            let (sources, mut sums) = (
                Vec::from_iter(0..self.rows.len() as u32),
                vec![output.offset; queries.rows.len()],
            );
            Packed::<f32>::new(&**gram, queries).add_product(
                &sources,
                &output.coefficients,
                &mut Sums::plain(&mut sums),
            );
            return Ok(sums);
        }
        let copy = |values: &[f64], out: &mut [f64]| out.copy_from_slice(values);
        evaluator.map_rows(&**gram, queries, self.outputs.len(), &copy)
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
        let (count, is_sound) = (self.rows.len(), self.kernel.is_sound(columns, features));
        ensure!(is_sound, Model, "the learned kernel does not fit itself or the columns");
        let words: usize = self.kernel.texts.iter().map(|text| text.features.len()).sum();
        let fits =
            |output: &Output| (output.coefficients.len(), output.words.len()) == (count, words);
        ensure!(
            self.cells.len() == count * self.kernel.axes.len()
                && ![0, 2].contains(&self.outputs.len())
                && self.outputs.iter().all(fits),
            Model,
            "the cells, coefficients and words do not fit the {count} support vectors"
        );
        Ok(())
    }
}

fn pair_values(values: &[f64]) -> Vec<f64> {
    if values.len() == 1 { values.to_vec() } else { differences(values).collect() }
}
