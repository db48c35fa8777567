//! The descent on the leave-one-out error.

use std::f64::consts::PI;

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rkbs_kernel::algebra::DMatrix;
use rkbs_kernel::{Points, Result};

use crate::adam::Adam;
use crate::axis::Field;
use crate::batches::Batches;
use crate::gradient::Batch;
use crate::kernel::{TableKernel, Text, Weights};
use crate::objective::Ridge;
use crate::placed::Rows;
use crate::prior::add_prior;
use crate::start::start;

/// A table of up to this many rows takes the fewest steps. They then grow as the root of the rows.
const FEW_ROWS: f64 = 3000.0;
const STEPS: [f64; 2] = [60.0, 240.0];
/// The first step changes a logarithm by this, and the later ones by ever less.
const RATE: f64 = 0.2;
/// A direction moves at this share of that, over the root of the number of curves.
const DIRECTION_RATE: f64 = 0.5;
/// The weight of the last batch in the running mean of the error.
const ERROR_SHARE: f64 = 0.2;
/// A batch of neighbours counts by its error over that mean, up to this.
const MOST_EMPHASIS: f64 = 2.0;
/// From this much evidence, neighbours are drawn around the rows of rare classes. With less, the
/// same few rows would come again and again.
const AMPLE_EVIDENCE: f64 = 1000.0;
/// A long tail puts a quantity's variance on a few rows, but the others tell of it too. So its evidence
/// is at least this share of the rows.
const LEAST_EVIDENCE_SHARE: f64 = 0.1;
/// Each degree of freedom of a fit costs this over the square of the evidence. It counts only where
/// the evidence is scant, and there the leave-one-out error is too noisy to judge alone.
const FREEDOM_COST: f64 = 5.0;
/// The ridge stays above this, plus this share of the kernel's size, so that `f32` can invert a batch.
const LEAST_RIDGE: [f64; 2] = [1e-3, 1e-4];
/// Lighter rows count as this heavy, for the same reason.
const LEAST_WEIGHT: f64 = 1e-6;
/// Once glibc has freed a block of this size, it stops handing each step's matrices back to the
/// system, which would take a third of the time.
const LARGE_BLOCK: usize = 30 << 20;

/// What a kernel is learned from.
pub struct Study<'a> {
    /// The encoded rows.
    pub features: &'a Points,
    /// What the columns say of a row.
    pub fields: &'a [Field],
    /// The columns of free text.
    pub texts: &'a [Text],
    /// Each target's value for every row. They have a mean of 0, and on average a variance of 1.
    pub targets: &'a [Vec<f64>],
    /// Whether the targets stand for classes.
    pub has_classes: bool,
    /// Of the rows, with a mean of 1.
    pub weights: &'a [f64],
    /// Rows with the same number are left out together. Several such numberings take turns.
    pub groupings: &'a [Vec<u32>],
    /// The exponent of the prior on the columns' weights. The nearer to 1, the fewer columns count.
    pub p: f64,
    /// What draws the batches.
    pub seed: u64,
    /// Called at each step. An error ends the learning.
    pub watch: &'a (dyn Fn() -> Result<()> + Sync),
}

impl Study<'_> {
    /// The kernel, and about the mean squared error that it leaves.
    pub fn learn(&self) -> Result<(TableKernel, f64)> {
        drop(std::hint::black_box(Vec::<u8>::with_capacity(LARGE_BLOCK)));
        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        let (mut kernel, rows) = start(self.features, self.fields, self.texts, &mut random)?;
        let (first, count) = (kernel.weights.clone(), self.features.len() as f64);
        let steps = (STEPS[0] * (count / FEW_ROWS).sqrt()).clamp(STEPS[0], STEPS[1]) as usize;
        let direction_rate = DIRECTION_RATE / (first.directed_curves() as f64).sqrt();

        // The rows that the targets' variance is spread over. With one rare class, about its rows.
        let sum_of = |power| self.squares().map(|square| square.powi(power)).sum::<f64>();
        let least = if self.has_classes { 0.0 } else { LEAST_EVIDENCE_SHARE * count };
        let evidence = (sum_of(1).powi(2) / sum_of(2)).max(least).max(1.0);
        let seeks_rare_rows = self.has_classes && evidence >= AMPLE_EVIDENCE;
        let chances =
            Vec::from_iter(self.squares().map(|it| if seeks_rare_rows { it } else { 1.0 }));
        let freedom_cost = FREEDOM_COST / (evidence * evidence);

        let mut batches = Batches { random, groups: &self.groupings[0] };
        let (mut adam, mut mean_error) = (Adam::default(), 1.0);
        for step in 0..steps {
            (self.watch)()?;
            batches.groups = &self.groupings[step / 2 % self.groupings.len()];
            let is_local = step % 2 == 1 && batches.are_partial();
            let batch = match is_local {
                true => batches.near(&kernel.weights, &rows.placed, &chances),
                false => batches.anywhere(),
            };
            let groups = Vec::from_iter(batch.iter().map(|&row| batches.groups[row as usize]));
            if groups.first() == groups.last() {
                continue;
            }
            let Some((error, mut gradient)) =
                self.gradient(&kernel, &rows, &batch, &groups, freedom_cost)
            else {
                kernel.weights.ridge *= 2.0;
                continue;
            };
            mean_error += ERROR_SHARE * (error - mean_error);
            if is_local {
                // The logarithm alone would give an easy corner of the table as much say as a hard one.
                let emphasis = (error / mean_error).min(MOST_EMPHASIS);
                gradient.each_mut().for_each(|(slope, _)| *slope *= emphasis);
            }
            add_prior(&mut gradient, &kernel.weights, &first, self.p, count);
            let rate = RATE * (1.0 + (PI * step as f64 / steps as f64).cos()) / 2.0;
            adam.step(&mut kernel.weights, gradient, [rate, rate * direction_rate]);
        }
        kernel.weights.ridge = safe_ridge(&kernel.weights);
        Ok((kernel, mean_error))
    }

    /// Each row's part in the targets' variance.
    fn squares(&self) -> impl Iterator<Item = f64> {
        let rows = self.weights.iter().enumerate();
        rows.map(|(row, weight)| {
            weight * self.targets.iter().map(|it| it[row] * it[row]).sum::<f64>()
        })
    }

    /// A batch's mean squared error, and the gradient of half its logarithm plus the cost of its degrees
    /// of freedom. `None` if rounding has spoiled them.
    pub(crate) fn gradient(
        &self,
        kernel: &TableKernel,
        all: &Rows,
        rows: &[u32],
        groups: &[u32],
        freedom_cost: f64,
    ) -> Option<(f64, Weights)> {
        let (batch, values) = Batch::new(kernel, all, rows);
        let targets = DMatrix::from_fn(rows.len(), self.targets.len(), |at, target| {
            self.targets[target][rows[at] as usize] as f32
        });
        let weight = |&row: &u32| self.weights[row as usize].max(LEAST_WEIGHT) as f32;
        let weights = Vec::from_iter(rows.iter().map(weight));
        let fit = Ridge::fit(values, safe_ridge(&kernel.weights) as f32, &targets, &weights)?;
        let slopes = fit.slopes(groups, freedom_cost as f32)?;
        let ridge = kernel.weights.ridge * slopes.ridge;
        Some((slopes.error, Weights { ridge, ..batch.gradient(&slopes.kernel) }))
    }
}

fn safe_ridge(weights: &Weights) -> f64 {
    // A row's height on an axis is about a half.
    let additive: f64 = weights.axes.iter().map(|axis| axis.additive / 2.0).sum();
    let size = weights.rough + weights.sharp + weights.smooth + additive;
    weights.ridge + LEAST_RIDGE[0] + LEAST_RIDGE[1] * size
}
