//! Many targets, packed once and evaluated on all threads.

use rayon::prelude::*;

use super::interface::{GROUP, Gram, Panel, Targets, is_worth_threads, padded};
use super::sums::{Precision, Sums};
use crate::simd::Aligned;
use crate::{Batch, Input};

/// Targets in panels of equal width, but for the last.
pub struct Packed<'a, F> {
    panels: Vec<Box<dyn Panel<F> + 'a>>,
    width: usize,
    len: usize,
    cost: f64,
}

impl<'a, F: Precision> Packed<'a, F> {
    /// Packs the targets.
    pub fn new(gram: &'a dyn Gram, targets: Targets<'_>) -> Self {
        let len = targets.rows.len();
        let cost = gram.cost();
        // A whole number of panels for each thread, in whole strips.
        let widest = gram.panel_width() * 4 / size_of::<F>();
        let count = len.div_ceil(widest).max(1).next_multiple_of(rayon::current_num_threads());
        let width = len.div_ceil(count).max(1).next_multiple_of(4 * F::LINE);
        let pack = |rows| F::pack(gram, targets.with_rows(rows));
        let panels = match is_worth_threads(len as f64 * cost * 20.0) {
            true => targets.rows.par_chunks(width).map(pack).collect(),
            false => targets.rows.chunks(width).map(pack).collect(),
        };
        Self { panels, width, len, cost }
    }

    /// Runs a job on each panel, given the panel's share of the output and a buffer for tiles.
    fn each_panel<O: Send>(
        &self,
        sources: usize,
        outputs: Vec<O>,
        job: impl Fn(&dyn Panel<F>, O, &mut Aligned<F>) + Sync,
    ) {
        if is_worth_threads((sources * self.len) as f64 * self.cost) {
            let work = self.panels.par_iter().zip(outputs);
            work.for_each_init(Aligned::default, |buffer, (panel, out)| job(&**panel, out, buffer));
        } else {
            let mut buffer = Aligned::default();
            self.panels
                .iter()
                .zip(outputs)
                .for_each(|(panel, out)| job(&**panel, out, &mut buffer));
        }
    }

    /// Adds Σ coefficient × K(source, target) to each target's sum.
    pub fn add_product(&self, sources: &[u32], coefficients: &[f64], sums: &mut Sums<'_>) {
        self.each_panel(sources.len(), sums.split(self.width), |panel, mut sums, buffer| {
            let stride = padded::<F>(sums.values.len());
            for (group, coefficients) in sources.chunks(GROUP).zip(coefficients.chunks(GROUP)) {
                let tile = buffer.scratch(group.len() * stride);
                panel.fill(group, tile);
                let mut rows: [&[F]; GROUP] = [&[]; GROUP];
                rows.iter_mut().zip(tile.chunks_exact(stride)).for_each(|(out, row)| *out = row);
                F::add_group(&rows[..group.len()], coefficients, &mut sums);
            }
        });
    }

    /// Writes each source's values into its row, which must have [`padded`] length.
    pub fn fill_rows<'r>(&self, sources: &[u32], rows: impl Iterator<Item = &'r mut [F]>) {
        let mut shares: Vec<Vec<&mut [F]>> =
            self.panels.iter().map(|_| Vec::with_capacity(sources.len())).collect();
        for row in rows {
            shares
                .iter_mut()
                .zip(row.chunks_mut(self.width))
                .for_each(|(share, part)| share.push(part));
        }
        self.each_panel(sources.len(), shares, |panel, mut parts, buffer| {
            for (group, parts) in sources.chunks(GROUP).zip(parts.chunks_mut(GROUP)) {
                let stride = parts[0].len();
                let tile = buffer.scratch(group.len() * stride);
                panel.fill(group, tile);
                parts
                    .iter_mut()
                    .zip(tile.chunks_exact(stride))
                    .for_each(|(part, row)| part.copy_from_slice(row));
            }
        });
    }

    /// The values of the sources, row after row, with no padding.
    pub fn block(&self, sources: &[u32]) -> Vec<F> {
        let stride = padded::<F>(self.len).max(1);
        let mut values = vec![F::default(); sources.len() * stride];
        self.fill_rows(sources, values.chunks_exact_mut(stride));
        for row in 1..sources.len() {
            values.copy_within(row * stride..row * stride + self.len, row * self.len);
        }
        values.truncate(sources.len() * self.len);
        values
    }
}

fn first(count: usize) -> Vec<u32> {
    (0..count as u32).collect()
}

/// The values of the first `sources` sources against the queries, row after row.
pub fn block<T: Input>(gram: &dyn Gram, sources: usize, queries: &Batch<T>) -> Vec<f64> {
    Packed::new(gram, Targets::queries(queries, &first(queries.len()))).block(&first(sources))
}

/// Σ coefficient × K(source, query) for each query, with one coefficient per source.
pub fn block_times<T: Input>(
    gram: &dyn Gram,
    coefficients: &[f64],
    queries: &Batch<T>,
) -> Vec<f64> {
    let (sources, mut sums) = (first(coefficients.len()), vec![0.0; queries.len()]);
    // Packing a slice at a time keeps memory flat for any number of queries.
    for (rows, sums) in first(queries.len()).chunks(8192).zip(sums.chunks_mut(8192)) {
        let packed = Packed::<f64>::new(gram, Targets::queries(queries, rows));
        packed.add_product(&sources, coefficients, &mut Sums::plain(sums));
    }
    sums
}
