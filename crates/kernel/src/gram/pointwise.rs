//! Kernels that are evaluated one value at a time.

use super::interface::{Filler, Gram, Panel, Targets, padded};
use crate::{Batch, Input, Points, Result, SharedKernel, ensure};

/// A kernel that is reached through its `block` method, as the user's own are.
pub(super) struct Pointwise<T: Input> {
    kernel: SharedKernel<T>,
    sources: Vec<T>,
}

impl<T: Input> Pointwise<T> {
    pub fn new(kernel: &SharedKernel<T>, sources: &Batch<T>) -> Self {
        Self { kernel: kernel.clone(), sources: sources.items().into_owned() }
    }

    fn chosen(&self, sources: &[u32]) -> Vec<T> {
        sources.iter().map(|&source| self.sources[source as usize].clone()).collect()
    }
}

impl<T: Input> Gram for Pointwise<T> {
    fn diagonal(&self, source: u32) -> f64 {
        let source = &self.sources[source as usize];
        self.kernel.eval(source, source)
    }

    fn cost(&self) -> f64 {
        200.0
    }

    fn pack(&self, targets: Targets<'_>) -> Box<dyn Panel<f64> + '_> {
        let queries =
            targets.batch::<T>().map(|it| it.gather(targets.indices()).items().into_owned());
        if let SharedKernel::Own(kernel) = &self.kernel
            && !kernel.has_blocks()
        {
            let rows = targets.rows.to_vec();
            return Box::new(Filler(move |sources: &[u32], tile: &mut [f64]| {
                for (out, &source) in tile.chunks_exact_mut(padded::<f64>(rows.len())).zip(sources)
                {
                    for (lane, &row) in rows.iter().enumerate() {
                        let known = || &self.sources[row as usize];
                        let target = queries.as_ref().map_or_else(known, |it| &it[lane]);
                        out[lane] = kernel.eval(&self.sources[source as usize], target);
                    }
                }
            }));
        }
        let columns = queries.unwrap_or_else(|| self.chosen(targets.rows));
        Box::new(Filler(move |sources: &[u32], tile: &mut [f64]| {
            let block = self.kernel.block(&self.chosen(sources), &columns);
            let width = columns.len();
            if block.len() != sources.len() * width {
                // Estimators refuse values that are not finite.
                return tile.fill(f64::NAN);
            }
            for (out, row) in
                tile.chunks_exact_mut(padded::<f64>(width)).zip(block.chunks_exact(width))
            {
                out[..width].copy_from_slice(row);
            }
        }))
    }
}

/// A precomputed kernel: each target holds its values, at the sources' serial numbers.
pub(super) struct Lookup {
    points: Points,
    serials: Vec<usize>,
    /// Whether K(a, b) and K(b, a) are averaged. A query has only one of them.
    averages: bool,
}

impl Lookup {
    pub fn new(points: &Points, averages: bool) -> Self {
        Self {
            averages,
            points: points.clone(),
            serials: points.rows().map(|row| row.get(0) as usize).collect(),
        }
    }
}

impl Gram for Lookup {
    fn diagonal(&self, source: u32) -> f64 {
        self.points.row(source as usize).get(self.serials[source as usize])
    }

    fn cost(&self) -> f64 {
        20.0
    }

    fn pack(&self, targets: Targets<'_>) -> Box<dyn Panel<f64> + '_> {
        let points = targets.points().unwrap_or(&self.points).clone();
        let averages = self.averages && targets.points().is_none();
        let rows: Vec<usize> = targets.indices().collect();
        Box::new(Filler(move |sources: &[u32], tile: &mut [f64]| {
            let stride = padded::<f64>(rows.len());
            for (lane, &target) in rows.iter().enumerate() {
                let values = points.row(target);
                for (out, &source) in tile.chunks_exact_mut(stride).zip(sources) {
                    out[lane] = values.get(self.serials[source as usize]);
                    if averages {
                        let mirrored = points.row(source as usize).get(self.serials[target]);
                        out[lane] = out[lane].midpoint(mirrored);
                    }
                }
            }
        }))
    }

    fn accepts(&self, queries: Targets<'_>) -> Result<()> {
        let given = queries.points().unwrap_or(&self.points).features().saturating_sub(1);
        let needed = self.serials.iter().copied().max().unwrap_or(0);
        ensure!(
            given >= needed,
            Data,
            "the precomputed rows have {given} kernel values, but the model uses training row {needed}"
        );
        Ok(())
    }
}
