//! A distance under every labelling of the rows.

use rayon::prelude::*;
use rkbs_kernel::space::{Discretisation, Exponent, Strided, add_dots};
use rkbs_kernel::{Points, Result};

use super::form::{self, Form, Tick, Values};
use super::ranks::Statistics;
use super::relabel::{Bits, Labellings};

/// The most labellings in one matrix product.
const BATCH: usize = 1024;
/// The labellings that one task multiplies.
const TASK: usize = 64;

/// The share of all work that is done when this share of a batch is.
fn overall(bits: &Bits, labellings: Labellings, share: f64) -> f64 {
    (bits.numbers.start as f64 + share * bits.numbers.len() as f64) / labellings.count as f64
}

/// A power of the distance, from a kernel matrix or a closed form.
pub(super) fn of_form(form: &impl Form, labellings: Labellings, tick: Tick) -> Result<Statistics> {
    values(form, labellings, tick).map(|found| Statistics::new(found.values, found.rounding))
}

/// The form under every labelling, and how far apart rounding may leave two equal values.
pub(super) fn values(form: &impl Form, labellings: Labellings, tick: Tick) -> Result<Values> {
    let (mut values, mut rounding) = (Vec::new(), 0.0);
    for bits in labellings.batches(BATCH) {
        let coefficient = |labelling, row| bits.coefficient(labelling, row);
        let tick = |share| tick(overall(&bits, labellings, share));
        let batch = form::evaluate(form, bits.numbers.len(), coefficient, &tick)?;
        values.extend(batch.values);
        rounding = batch.rounding.max(rounding);
    }
    Ok(Values { values, rounding: 8.0 * rounding })
}

/// The distance on fixed nodes, for each exponent.
pub(super) fn on_nodes(
    nodes: &Discretisation,
    exponents: &[Exponent],
    samples: [&Points; 2],
    labellings: Labellings,
    tick: Tick,
) -> Result<Vec<Statistics>> {
    let mut norms: Vec<Vec<f64>> = Vec::new();
    for bits in labellings.batches(BATCH.min((1 << 22) / nodes.width())) {
        let sums = embed(nodes, samples, &bits, &|share| tick(overall(&bits, labellings, share)))?;
        nodes.check_finite(sums.iter().copied())?;
        norms.par_extend(
            sums.par_chunks(nodes.width()).map(|v| nodes.norms(v, exponents).collect()),
        );
    }
    let column = |at: usize| Statistics::new(norms.iter().map(|norms| norms[at]).collect(), 0.0);
    Ok((0..exponents.len()).map(column).collect())
}

/// The difference of the mean embeddings for each labelling: coefficients times features.
fn embed(
    nodes: &Discretisation,
    samples: [&Points; 2],
    bits: &Bits,
    tick: Tick,
) -> Result<Vec<f64>> {
    let (width, total) = (nodes.width(), samples[0].len() + samples[1].len());
    let height = ((1 << 20) / width).clamp(1, 512);
    // The coefficients sum to zero, so any features may be subtracted from all rows. With one
    // row's, equal rows cancel exactly.
    let mut origin = vec![0.0; width];
    nodes.features(samples[0], &[0], &mut origin)?;
    let mut sums = vec![0.0; bits.numbers.len() * width];
    let (mut block, mut columns) = (Vec::new(), Vec::new());
    for (points, before) in samples.into_iter().zip([0, samples[0].len()]) {
        for start in (0..points.len()).step_by(height) {
            tick((before + start) as f64 / total as f64)?;
            let rows = Vec::from_iter(start..points.len().min(start + height));
            let height = rows.len();
            block.resize(height * width, 0.0);
            columns.resize(height * width, 0.0);
            nodes.features(points, &rows, &mut block)?;
            columns.par_chunks_mut(8 * height).enumerate().for_each(|(group, columns)| {
                for (row, features) in block.chunks(width).enumerate() {
                    for (column, at) in columns.chunks_mut(height).zip(8 * group..) {
                        column[row] = features[at] - origin[at];
                    }
                }
            });
            sums.par_chunks_mut(TASK * width).enumerate().for_each(|(task, sums)| {
                let mut coefficients = vec![0.0; sums.len() / width * height];
                for (line, labelling) in coefficients.chunks_mut(height).zip(task * TASK..) {
                    for (cell, row) in line.iter_mut().zip(before + start..) {
                        *cell = bits.coefficient(labelling, row);
                    }
                }
                add_dots(Strided::new(&coefficients, height), Strided::new(&columns, height), sums);
            });
        }
    }
    Ok(sums)
}
