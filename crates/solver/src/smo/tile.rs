//! A working set's own square of kernel values.

use rayon::prelude::*;
use rkbs_kernel::gram::{GROUP, Gram, Packed, Precision, Targets, is_worth_threads};
use rkbs_kernel::simd::Aligned;

use super::cache::{BAND, Cache};
use super::inner::Rows;

#[derive(Default)]
pub(super) struct Tile<F> {
    values: Aligned<F>,
    len: usize,
}

impl<F: Precision> Tile<F> {
    fn resize(&mut self, len: usize) -> &mut [F] {
        self.len = len;
        self.values.scratch(len * len)
    }

    /// Computes the values among a whole number of cache lines of sources.
    pub fn compute(&mut self, gram: &dyn Gram, sources: &[u32]) {
        let len = sources.len();
        let panel = F::pack(gram, Targets::sources(sources));
        let fill = |(rows, group): (&mut [F], &[u32])| panel.fill(group, rows);
        let tile = self.resize(len);
        match is_worth_threads((len * len) as f64 * gram.cost()) {
            true => tile.par_chunks_mut(GROUP * len).zip(sources.par_chunks(GROUP)).for_each(fill),
            false => tile.chunks_mut(GROUP * len).zip(sources.chunks(GROUP)).for_each(fill),
        }
    }

    /// The same, but computes only what no cached row holds. The sources lie at `positions`.
    pub fn gather(
        &mut self,
        gram: &dyn Gram,
        sources: &[u32],
        positions: &[u32],
        cache: &Cache<F>,
    ) {
        let len = sources.len();
        let tile = self.resize(len);
        let rows = tile.par_chunks_exact_mut(len).zip(positions).with_min_len(1 + 50_000 / len);
        rows.for_each(|(out, &position)| {
            if let Some(row) = cache.row(position) {
                out.iter_mut().zip(positions).for_each(|(out, &at)| *out = row[at as usize]);
            }
        });
        let (held, mut absent): (Vec<_>, Vec<_>) = (tile.chunks_exact_mut(len).enumerate())
            .partition(|row| cache.row(positions[row.0]).is_some());
        let slots = Vec::from_iter(absent.iter().map(|row| row.0));
        let sources: Vec<u32> = slots.iter().map(|&slot| sources[slot]).collect();
        let block = Packed::<F>::new(gram, Targets::sources(&sources)).block(&sources);
        // The rest of an absent row is a column of the held ones, copied for a band of rows at a time.
        let bands = absent.par_chunks_mut(BAND).zip(block.par_chunks(BAND * slots.len().max(1)));
        bands.with_min_len(1 + 3000 / len).for_each(|(rows, values)| {
            for ((_, row), values) in rows.iter_mut().zip(values.chunks_exact(slots.len())) {
                slots.iter().zip(values).for_each(|(&column, &value)| row[column] = value);
            }
            for (column, known) in &held {
                rows.iter_mut().for_each(|(slot, row)| row[*column] = known[*slot]);
            }
        });
    }
}

impl<F> Rows<F> for Tile<F> {
    fn row(&self, slot: usize) -> Option<&[F]> {
        self.values.get(slot * self.len..(slot + 1) * self.len)
    }

    fn load(&mut self, _slots: &[u32]) {}
}
