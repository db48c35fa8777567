//! Sums of kernel values at a shard's rows.

use rkbs_kernel::gram::{Gram, Packed, Sums, Targets};
use rkbs_kernel::{Batch, Result, Setting, ensure};

use super::messages::Change;
use crate::smo::Watch;

/// Rows between chances to cancel.
const BLOCK: usize = 8192;

/// Σ factor × K(source, row), for rows of `points`.
pub(super) struct KernelSum<'a> {
    gram: &'a dyn Gram,
    points: &'a Batch,
    watch: Watch<'a>,
    sources: Vec<u32>,
    factors: Vec<f64>,
}

impl<'a> KernelSum<'a> {
    /// A sum over the changes, whose points are the sources of `gram`.
    pub fn new(
        gram: &'a dyn Gram,
        points: &'a Batch,
        changes: &[Change],
        factor: fn(&Change) -> f64,
        watch: Watch<'a>,
    ) -> Self {
        let terms = changes.iter().map(|change| (change.point, factor(change)));
        let (sources, factors) = terms.filter(|term| term.1 != 0.0).unzip();
        Self { gram, points, watch, sources, factors }
    }

    /// The number of its terms.
    pub fn len(&self) -> usize {
        self.sources.len()
    }

    /// Its value at each row, and a bound on that value's error. Unless it `is_rough` and the
    /// kernel allows `f32`, it is computed in `f64` and the bounds are zero.
    pub fn at(&self, rows: &[u32], is_rough: bool) -> Result<Vec<(f64, f64)>> {
        let Self { gram, sources, factors, .. } = self;
        let size: f64 = factors.iter().map(|factor| factor.abs()).sum();
        let mut values = vec![0.0; rows.len()];
        let mut errors = vec![0.0; rows.len()];
        let blocks = rows.chunks(BLOCK).zip(values.chunks_mut(BLOCK).zip(errors.chunks_mut(BLOCK)));
        for (rows, (values, errors)) in blocks.filter(|_| !sources.is_empty()) {
            (self.watch)(None)?;
            let targets = Targets::queries(self.points, rows);
            let Some((_, rounding)) = is_rough.then(|| gram.pack_single(targets)).flatten() else {
                let sums = &mut Sums::plain(values);
                Packed::<f64>::new(*gram, targets).add_product(sources, factors, sums);
                continue;
            };
            let sums = &mut Sums { values, absolute: Some(errors) };
            Packed::<f32>::new(*gram, targets).add_product(sources, factors, sums);
            errors.iter_mut().for_each(|error| *error = rounding.of_sum(*error, size));
        }
        ensure!(
            values.iter().all(|value| value.is_finite()),
            Data,
            "the kernel has values that are not finite",
            hint = "scale the data",
            hint = ("lower ", Setting::C)
        );
        Ok(values.into_iter().zip(errors).collect())
    }
}
