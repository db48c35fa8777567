//! The solver's use of kernel values in one precision: tiles, updates and the cache.

use rayon::prelude::*;
use rkbs_kernel::Result;
use rkbs_kernel::gram::{GROUP, Gram, Packed, Precision, Sums, Targets, add_rows, padded};
use rkbs_kernel::simd::Aligned;

use super::cache::{Cache, row_bytes};
use super::inner::Inner;
use super::select::{WorkingSet, knob};
use super::state::{Extremes, State};
use super::{Problem, Watch};

/// Cycles to read a cached value. Storing one in fresh memory takes several times that.
const READ_COST: f64 = 0.5;

/// Cycles between chances to cancel: a small part of a second.
const CYCLES_PER_WATCH: f64 = 3e8;

fn is_worth_caching(gram: &dyn Gram) -> bool {
    gram.cost() > knob("CACHE", 6.0) && gram.factored().is_none()
}

/// The bytes of cache that a problem on this many points could use.
pub(crate) fn cache_need(gram: &dyn Gram, points: usize) -> usize {
    if is_worth_caching(gram) { points.saturating_mul(row_bytes::<f64>(points)) } else { 0 }
}

pub(super) struct Engine<'a, F> {
    gram: &'a dyn Gram,
    /// Cycles per value in this precision.
    cost: f64,
    /// The sources of the frame.
    frame: Vec<u32>,
    /// The frame as targets, packed when first needed.
    packed: Option<Packed<'a, F>>,
    cache: Option<Cache<F>>,
    /// Cycles spent on this frame that a smaller one would have cut in proportion.
    avoidable: f64,
    tile: Aligned<F>,
}

impl<'a, F: Precision> Engine<'a, F> {
    pub fn new(gram: &'a dyn Gram, cache_bytes: usize) -> Self {
        Self {
            gram,
            cost: gram.cost() * (F::BITS / 32) as f64,
            frame: Vec::new(),
            packed: None,
            cache: is_worth_caching(gram).then(|| Cache::new(cache_bytes)),
            avoidable: 0.0,
            tile: Aligned::default(),
        }
    }

    pub fn frame_len(&self) -> usize {
        self.frame.len()
    }

    pub fn is_caching(&self) -> bool {
        self.cache.as_ref().is_some_and(|cache| cache.capacity() >= GROUP)
    }

    /// Whether updates carry the errors of `f32`.
    pub fn rounds_to_single(&self) -> bool {
        F::BITS == 32 && self.gram.factored().is_none()
    }

    /// Whether the points that would leave have already cost more than their leaving will.
    pub fn shrinking_pays(&self, staying: usize) -> bool {
        let (staying, leaving) = (staying as f64, (self.frame.len() - staying) as f64);
        let held = self.cache.as_ref().map_or(0.0, |cache| cache.held() as f64);
        let repacking = staying * (20.0 * self.cost + 2.0 * held);
        // Rows that the cache holds now must be computed again for the points that left.
        let restoring = held.min(staying) * leaving * self.cost;
        self.avoidable * leaving / (staying + leaving) > repacking + restoring
    }

    /// Moves to a new frame, which starts with the old positions `kept`.
    pub fn reframe(&mut self, frame: Vec<u32>, kept: &[u32], watch: Watch<'_>) -> Result<()> {
        if frame == self.frame {
            return Ok(());
        }
        (self.frame, self.packed, self.avoidable) = (frame, None, 0.0);
        let Some(cache) = &mut self.cache else { return Ok(()) };
        let (held, newcomers) = (cache.reframe(kept, self.frame.len()), &self.frame[kept.len()..]);
        if !held.is_empty() && !newcomers.is_empty() {
            let packed = Packed::<F>::new(self.gram, Targets::sources(newcomers));
            for positions in held.chunks(4 * GROUP) {
                watch(None)?;
                let block = packed.block(&pick(&self.frame, positions));
                for (&position, values) in positions.iter().zip(block.chunks_exact(newcomers.len()))
                {
                    cache.patch(position, kept.len(), values);
                }
            }
        }
        Ok(())
    }

    /// Adds the effect of changed weights, at distinct positions, to the frame's sums.
    pub fn update(
        &mut self,
        moved: &[u32],
        changes: &[f64],
        sums: &mut Sums<'_>,
        watch: Watch<'_>,
    ) -> Result<()> {
        let len = self.frame.len() as f64;
        // Choosing a working set reads the whole frame too.
        self.avoidable += 20.0 * len;
        if self.gram.factored().is_some() {
            self.avoidable += 8.0 * self.cost * len;
            return add_product::<F>(
                self.gram,
                &pick(&self.frame, moved),
                changes,
                &self.frame,
                sums,
                watch,
            );
        }
        let mut batch = batch_size(self.frame.len(), self.cost);
        let mut cache = self.cache.as_mut().filter(|cache| cache.capacity() >= GROUP);
        if let Some(cache) = &cache {
            batch = batch.min(cache.capacity() / GROUP * GROUP);
        }
        for (moved, changes) in moved.chunks(batch).zip(changes.chunks(batch)) {
            let packed = self
                .packed
                .get_or_insert_with(|| Packed::new(self.gram, Targets::sources(&self.frame)));
            if let Some(cache) = &mut cache {
                let misses = cache.load(moved, &self.frame, packed);
                let rows: Vec<&[F]> =
                    moved.iter().filter_map(|&position| cache.row(position)).collect();
                add_rows(&rows, changes, sums);
                // Most new rows belong to support vectors, which every point must meet once anyway.
                let wasted = misses.evicted_earlier as f64 + misses.new as f64 / 4.0;
                self.avoidable += len * (moved.len() as f64 * READ_COST + wasted * self.cost);
            } else {
                packed.add_product(&pick(&self.frame, moved), changes, sums);
                self.avoidable += len * moved.len() as f64 * self.cost;
            }
            if moved.len() == batch {
                watch(None)?;
            }
        }
        Ok(())
    }

    /// Runs SMO on the working set. Returns its variables' new values, and the steps taken.
    pub fn improve(
        &mut self,
        problem: &Problem,
        state: &State<'_>,
        set: &WorkingSet,
        extremes: &Extremes,
        goal: f64,
        budget: u64,
    ) -> (Vec<f64>, u64) {
        let group_of = |index: usize| usize::from(problem.variables[index].group);
        let (mut positions, mut groups, mut slots) =
            (Vec::new(), Vec::new(), vec![0; set.variables().len()]);
        for group in 0..problem.groups {
            let start = positions.len();
            for (slot, index) in
                slots.iter_mut().zip(set.variables()).filter(|pair| group_of(pair.1) == group)
            {
                *slot = positions.len();
                positions.push(state.position_of(index) as u32);
            }
            positions.resize(padded::<F>(positions.len()), positions.last().copied().unwrap_or(0));
            groups.push([start, positions.len()]);
        }
        if positions.is_empty() {
            return (Vec::new(), 0);
        }
        let mut inner = Inner::new(self.tile(&positions), groups, extremes.gap());
        for (&slot, index) in slots.iter().zip(set.variables()) {
            let (variable, [highest, lowest]) =
                (&problem.variables[index], extremes.0[group_of(index)]);
            let score = -variable.linear - state.sums[state.position_of(index)];
            inner.set(slot, variable, state.beta[index], score - (highest + lowest) / 2.0);
        }
        let steps = inner.descend(
            goal,
            budget.min((knob("STEPS", 20.0) as u64 * positions.len() as u64).max(2000)),
        );
        (slots.iter().map(|&slot| inner.values[slot]).collect(), steps)
    }

    /// The kernel values among a whole number of cache lines of positions.
    fn tile(&mut self, positions: &[u32]) -> &[F] {
        let len = positions.len();
        let tile = self.tile.scratch(len * len);
        let Some(cache) = &self.cache else {
            let sources = pick(&self.frame, positions);
            Packed::new(self.gram, Targets::sources(&sources))
                .fill_rows(&sources, tile.chunks_exact_mut(len));
            return tile;
        };
        let (held, absent): (Vec<usize>, Vec<usize>) =
            (0..len).partition(|&slot| cache.row(positions[slot]).is_some());
        let rows = tile.par_chunks_exact_mut(len).zip(positions).with_min_len(1 + 50_000 / len);
        rows.for_each(|(out, &position)| {
            if let Some(row) = cache.row(position) {
                out.iter_mut()
                    .zip(positions)
                    .for_each(|(out, &column)| *out = row[column as usize]);
            }
        });
        let sources: Vec<u32> =
            absent.iter().map(|&slot| self.frame[positions[slot] as usize]).collect();
        let block = Packed::<F>::new(self.gram, Targets::sources(&sources)).block(&sources);
        for (&slot, values) in absent.iter().zip(block.chunks_exact(absent.len().max(1))) {
            absent
                .iter()
                .zip(values)
                .for_each(|(&column, &value)| tile[slot * len + column] = value);
        }
        // The rest of an absent row is a column of the held ones, copied a few lines at a time.
        for columns in held.chunks(8) {
            for &slot in &absent {
                columns
                    .iter()
                    .for_each(|&column| tile[slot * len + column] = tile[column * len + slot]);
            }
        }
        tile
    }
}

fn pick(sources: &[u32], positions: &[u32]) -> Vec<u32> {
    positions.iter().map(|&position| sources[position as usize]).collect()
}

/// How many sources to apply between chances to cancel.
fn batch_size(targets: usize, cost: f64) -> usize {
    ((CYCLES_PER_WATCH / (cost * targets.max(1) as f64)) as usize).max(1).next_multiple_of(GROUP)
}

/// Adds Σ coefficient × K(source, target) to the sums, packing a slice of the targets at a time.
pub(super) fn add_product<F: Precision>(
    gram: &dyn Gram,
    sources: &[u32],
    coefficients: &[f64],
    targets: &[u32],
    sums: &mut Sums<'_>,
    watch: Watch<'_>,
) -> Result<()> {
    const SLICE: usize = 8192;
    if sources.is_empty() || targets.is_empty() {
        return Ok(());
    }
    if let Some(factored) = gram.factored() {
        factored.add_products(
            &factored.combine(sources, coefficients),
            Targets::sources(targets),
            sums.values,
        );
        return Ok(());
    }
    for (targets, mut sums) in targets.chunks(SLICE).zip(sums.split(SLICE)) {
        let packed = Packed::<F>::new(gram, Targets::sources(targets));
        let batch = batch_size(targets.len(), gram.cost());
        for (sources, coefficients) in sources.chunks(batch).zip(coefficients.chunks(batch)) {
            packed.add_product(sources, coefficients, &mut sums);
            watch(None)?;
        }
    }
    Ok(())
}
