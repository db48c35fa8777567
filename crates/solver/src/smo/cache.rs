//! Rows of kernel values over the active set, kept while they fit the budget.

use rayon::prelude::*;
use rkbs_kernel::Result;
use rkbs_kernel::gram::{GROUP, Gram, Packed, Precision, Targets, padded};
use rkbs_kernel::simd::Aligned;

use super::problem::Watch;

/// Rows that take a column's values together, so that each line read is used whole.
pub(super) const BAND: usize = 16;

pub(super) struct Cache<F> {
    bytes: usize,
    /// By position in the active set. Memory is taken row by row, as needed.
    rows: Vec<Option<Aligned<F>>>,
    /// By position: when the row was last asked for, or zero if never.
    last_used: Vec<u64>,
    clock: u64,
    held: usize,
}

/// What a request cost, in rows.
pub(super) struct Misses {
    pub new: usize,
    pub evicted_earlier: usize,
}

impl<F: Precision> Cache<F> {
    pub fn new(bytes: usize, len: usize) -> Self {
        let rows = (0..len).map(|_| None).collect();
        Self { bytes, rows, last_used: vec![0; len], clock: 0, held: 0 }
    }

    /// The rows that fit the budget.
    pub fn capacity(&self) -> usize {
        self.bytes / row_bytes::<F>(self.rows.len())
    }

    pub fn held(&self) -> usize {
        self.held
    }

    pub fn row(&self, position: u32) -> Option<&[F]> {
        self.rows[position as usize].as_deref()
    }

    /// Makes the rows at these distinct positions present. They must fit the capacity.
    pub fn load<'p, 'g: 'p>(
        &mut self,
        positions: &[u32],
        active: &[u32],
        packed: impl FnOnce() -> &'p mut Packed<'g, F>,
    ) -> Misses {
        let missing: Vec<u32> =
            positions.iter().copied().filter(|&at| self.row(at).is_none()).collect();
        let new = missing.iter().filter(|&&at| self.last_used[at as usize] == 0).count();
        self.clock += 1;
        positions.iter().for_each(|&at| self.last_used[at as usize] = self.clock);
        let mut buffers = self.evict((self.held + missing.len()).saturating_sub(self.capacity()));
        let stride = padded::<F>(active.len());
        let fresh = (buffers.len()..missing.len()).into_par_iter();
        // Touching new memory costs as much as a cheap kernel, so the threads share it.
        buffers
            .par_extend(fresh.with_min_len(1 + 50_000 / stride).map(|_| Aligned::zeroed(stride)));
        let sources: Vec<u32> = missing.iter().map(|&at| active[at as usize]).collect();
        if !sources.is_empty() {
            packed().fill_rows(&sources, buffers.iter_mut().map(|buffer| &mut **buffer));
        }
        missing.iter().zip(buffers).for_each(|(&at, buffer)| self.rows[at as usize] = Some(buffer));
        self.held += missing.len();
        Misses { new, evicted_earlier: missing.len() - new }
    }

    /// Makes every row present, computing each pair of absent points once. All must fit.
    pub fn complete(&mut self, gram: &dyn Gram, active: &[u32], watch: Watch<'_>) -> Result<()> {
        const WIDEST: usize = 512;
        let (held, absent): (Vec<usize>, Vec<usize>) =
            (0..active.len()).partition(|&at| self.rows[at].is_some());
        let mut fresh: Vec<Aligned<F>> =
            absent.par_iter().map(|_| Aligned::zeroed(padded::<F>(active.len()))).collect();
        fresh.par_chunks_mut(BAND).zip(absent.par_chunks(BAND)).for_each(|(rows, positions)| {
            for (&column, known) in held.iter().zip(held.iter().flat_map(|&at| &self.rows[at])) {
                rows.iter_mut().zip(positions).for_each(|(row, &at)| row[column] = known[at]);
            }
        });
        let sources: Vec<u32> = absent.iter().map(|&at| active[at]).collect();
        let width = gram.panel_width().min(WIDEST);
        let pack = |targets| F::pack(gram, Targets::sources(targets));
        let panels = sources
            .chunks(width * rayon::current_num_threads())
            .flat_map(|wave| wave.par_chunks(width).map(pack).collect::<Vec<_>>());
        let mut block = Aligned::zeroed(sources.len() * padded::<F>(width));
        // The threads share each panel's sources, as narrower panels would cost more per value.
        for ((start, targets), panel) in (0..).step_by(width).zip(absent.chunks(width)).zip(panels)
        {
            watch(None)?;
            let end = start + targets.len();
            let stride = padded::<F>(targets.len());
            let block = &mut block[..end * stride];
            let groups = sources[..end].par_chunks(GROUP).zip(fresh.par_chunks_mut(GROUP));
            groups.zip(block.par_chunks_mut(GROUP * stride)).for_each(|((group, rows), tile)| {
                panel.fill(group, tile);
                for (row, values) in rows.iter_mut().zip(tile.chunks_exact(stride)) {
                    let row = &mut row[..];
                    targets.iter().zip(values).for_each(|(&at, &value)| row[at] = value);
                }
            });
            fresh[start..end].par_chunks_mut(BAND).enumerate().for_each(|(band, rows)| {
                let mut rows: Vec<&mut [F]> = rows.iter_mut().map(|row| &mut row[..]).collect();
                for (&at, values) in absent[..start].iter().zip(block.chunks_exact(stride)) {
                    rows.iter_mut().zip(&values[band * BAND..]).for_each(|(row, &v)| row[at] = v);
                }
            });
        }
        absent.into_iter().zip(fresh).for_each(|(at, row)| self.rows[at] = Some(row));
        self.held = active.len();
        Ok(())
    }

    /// Takes out the `count` rows that were used longest ago.
    fn evict(&mut self, count: usize) -> Vec<Aligned<F>> {
        if count == 0 {
            return Vec::new();
        }
        let mut held: Vec<usize> =
            (0..self.rows.len()).filter(|&at| self.rows[at].is_some()).collect();
        held.select_nth_unstable_by_key(count - 1, |&at| self.last_used[at]);
        self.held -= count;
        held[..count].iter().filter_map(|&at| self.rows[at].take()).collect()
    }

    /// Moves to an active set of `len` points that starts with the old positions `kept`. Returns the new
    /// positions of the rows that remain, whose values past those of `kept` are yet to be filled.
    pub fn activate(&mut self, kept: &[u32], len: usize) -> Vec<u32> {
        self.rows = kept.iter().map(|&at| self.rows[at as usize].take()).collect();
        self.rows.resize_with(len, || None);
        self.last_used = kept.iter().map(|&at| self.last_used[at as usize]).collect();
        self.last_used.resize(len, 0);
        self.held = self.rows.iter().flatten().count();
        self.evict(self.held.saturating_sub(self.capacity()));
        self.rows.par_iter_mut().with_min_len(1 + 100_000 / len.max(1)).flatten().for_each(|row| {
            let mut moved = Aligned::zeroed(padded::<F>(len));
            moved.iter_mut().zip(kept).for_each(|(out, &at)| *out = row[at as usize]);
            *row = moved;
        });
        (0..len as u32).filter(|&at| self.row(at).is_some()).collect()
    }

    /// Writes values into a held row, from a position on.
    pub fn patch(&mut self, position: u32, from: usize, values: &[F]) {
        if let Some(row) = &mut self.rows[position as usize] {
            row[from..][..values.len()].copy_from_slice(values);
        }
    }
}

pub(super) fn row_bytes<F: Precision>(len: usize) -> usize {
    (padded::<F>(len) + 2 * F::LINE) * size_of::<F>()
}
