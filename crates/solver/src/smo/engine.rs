//! The solver's use of kernel values in one precision: tiles, updates and the cache.

use rkbs_kernel::Result;
use rkbs_kernel::gram::{GROUP, Gram, Packed, Precision, Sums, Targets, add_rows, padded};

use super::cache::{Cache, row_bytes};
use super::inner::{Inner, Rows};
use super::leader::MOST_SLOTS;
use super::problem::Watch;
use super::product::{add_product, batch_size, is_costly};
use super::tile::Tile;

/// Cycles to read a cached value. Storing one in fresh memory takes several times that.
const READ_COST: f64 = 0.5;

/// The largest active set that SMO takes whole.
const MOST_WHOLE: usize = MOST_SLOTS / 2;

/// Up to this many active points, all their values cost less than the bookkeeping of a cache.
const MOST_TINY: usize = 32;

/// The same for a whole problem whose kernel has finite rank. It has no cache, so each working set
/// would compute them anew.
const MOST_TINY_FACTORED: usize = 256;

/// The cycles per value past which copying its mirror image is as good as free.
const MIRRORING_PAYS: f64 = 20.0;

/// Once one row in this many is held, the solution tells how many will be needed.
const TELLING_ROWS: usize = 8;

/// The largest active set whose rows are worth keeping. Those of a cheap kernel must be few and short
/// enough to stay in the processor's own cache.
fn largest_cached_set(gram: &dyn Gram) -> usize {
    match gram.factored() {
        Some(_) => 0,
        None if is_costly(gram) => usize::MAX,
        None => 4096,
    }
}

/// The bytes of cache that a problem on this many points could use.
pub(crate) fn cache_need(gram: &dyn Gram, points: usize) -> usize {
    let len = points.min(largest_cached_set(gram));
    let matrix = |len: usize, row: fn(usize) -> usize| len.saturating_mul(row(len));
    match gram.single_rounding() {
        // A descent that goes on in `f64` should still be able to take a small problem whole.
        Some(_) => matrix(len, row_bytes::<f32>).max(matrix(len.min(MOST_WHOLE), row_bytes::<f64>)),
        None => matrix(len, row_bytes::<f64>),
    }
}

/// The cache for each of several solves, given what one `needs`. Part of every solve is serial, so
/// a few must fit the `budget` together to keep many cores busy.
pub(crate) fn cache_share(needs: usize, budget: usize, solves: usize) -> usize {
    const SIDE_BY_SIDE: usize = 4;
    needs.min(budget / solves.clamp(1, SIDE_BY_SIDE))
}

pub(super) struct Engine<'a, F> {
    gram: &'a dyn Gram,
    /// Cycles per value in this precision.
    cost: f64,
    /// The sources of the active set.
    active: Vec<u32>,
    /// The same as targets, packed when first needed.
    packed: Option<Packed<'a, F>>,
    cache: Option<Cache<F>>,
    pub cache_bytes: usize,
    /// Cycles spent on this active set that a smaller one would have cut in proportion.
    avoidable: f64,
    tile: Tile<F>,
}

impl<'a, F: Precision> Engine<'a, F> {
    pub fn new(gram: &'a dyn Gram, cache_bytes: usize) -> Self {
        Self {
            gram,
            cost: gram.cost() * (F::BITS / 32) as f64,
            active: Vec::new(),
            packed: None,
            cache: None,
            cache_bytes,
            avoidable: 0.0,
            tile: Tile::default(),
        }
    }

    pub fn len(&self) -> usize {
        self.active.len()
    }

    /// Whether updates carry the errors of `f32`.
    pub fn rounds_to_single(&self) -> bool {
        F::BITS == 32 && self.gram.factored().is_none()
    }

    /// Whether the points that would leave have already cost more than their leaving will.
    pub fn shrinking_pays(&self, staying: usize) -> bool {
        let leaving = (self.active.len() - staying) as f64;
        let staying = staying as f64;
        let held = self.cache.as_ref().map_or(0.0, |cache| cache.held() as f64);
        let repacking = staying * (20.0 * self.cost + 2.0 * held);
        // Rows that the cache holds now must be computed again for the points that left.
        let restoring = held.min(staying) * leaving * self.cost;
        self.avoidable * leaving / (staying + leaving) > repacking + restoring
    }

    /// Moves to a new active set, which starts with the old positions `kept`.
    pub fn activate(&mut self, active: Vec<u32>, kept: &[u32], watch: Watch<'_>) -> Result<()> {
        if active == self.active {
            return Ok(());
        }
        (self.active, self.packed, self.avoidable) = (active, None, 0.0);
        let len = self.active.len();
        // Unless the whole matrix fits, the copies of wide rows come out of the budget too.
        let copies = (len * self.gram.single_bytes()).min(self.cache_bytes / 2);
        let fits = self.cache_bytes / row_bytes::<F>(len) >= len;
        let bytes = self.cache_bytes - if fits { 0 } else { copies };
        if len > largest_cached_set(self.gram) || bytes / row_bytes::<F>(len) < GROUP {
            self.cache = None;
            return Ok(());
        }
        let Some(cache) = &mut self.cache else {
            self.cache = Some(Cache::new(bytes, len));
            return Ok(());
        };
        let held = cache.activate(kept, len);
        let newcomers = &self.active[kept.len()..];
        if !held.is_empty() && !newcomers.is_empty() {
            let packed = Packed::<F>::new(self.gram, Targets::sources(newcomers));
            for positions in held.chunks(4 * GROUP) {
                watch(None)?;
                let block = packed.block(&pick(&self.active, positions));
                for (&position, values) in positions.iter().zip(block.chunks_exact(newcomers.len()))
                {
                    cache.patch(position, kept.len(), values);
                }
            }
        }
        Ok(())
    }

    /// Adds the effect of changed weights, at distinct positions, to the active sums.
    pub fn update(
        &mut self,
        moved: &[u32],
        changes: &[f64],
        sums: &mut Sums<'_>,
        watch: Watch<'_>,
    ) -> Result<()> {
        let len = self.active.len() as f64;
        // Choosing a working set reads the whole active set too.
        self.avoidable += 20.0 * len;
        if self.gram.factored().is_some() {
            self.avoidable += 8.0 * self.cost * len;
            let sources = pick(&self.active, moved);
            return add_product::<F>(self.gram, &sources, changes, &self.active, sums, watch);
        }
        let mut batch = batch_size(self.active.len(), self.cost);
        let mut cache = self.cache.as_mut();
        if let Some(cache) = &mut cache {
            batch = batch.min(cache.capacity() / GROUP * GROUP);
        }
        for (moved, changes) in moved.chunks(batch).zip(changes.chunks(batch)) {
            let pack = || Packed::new(self.gram, Targets::sources(&self.active));
            if let Some(cache) = &mut cache {
                let misses =
                    cache.load(moved, &self.active, || self.packed.get_or_insert_with(pack));
                let rows: Vec<&[F]> =
                    moved.iter().filter_map(|&position| cache.row(position)).collect();
                add_rows(&rows, changes, sums);
                // Most new rows belong to support vectors, which every point must meet once anyway.
                let wasted = misses.evicted_earlier as f64 + misses.new as f64 / 4.0;
                self.avoidable += len * (moved.len() as f64 * READ_COST + wasted * self.cost);
            } else {
                let sources = pick(&self.active, moved);
                self.packed.get_or_insert_with(pack).add_product(&sources, changes, sums);
                self.avoidable += len * moved.len() as f64 * self.cost;
            }
            if moved.len() == batch {
                watch(None)?;
            }
        }
        Ok(())
    }

    /// Computes all rows at once if most will be needed, since symmetry then saves nearly half the work.
    /// `wanted` counts the active points that have weight or should have.
    pub fn complete_if_it_pays(
        &mut self,
        wanted: impl Fn() -> usize,
        watch: Watch<'_>,
    ) -> Result<()> {
        let (len, is_costly) = (self.active.len(), self.gram.cost() > MIRRORING_PAYS);
        let Some(cache) = self.cache.as_mut().filter(|it| is_costly && it.capacity() >= len) else {
            return Ok(());
        };
        let held = cache.held();
        if TELLING_ROWS * held < len || held + GROUP > len {
            return Ok(());
        }
        let wanted = wanted();
        // One by one each row costs a whole length, and together half of what is absent.
        if 2 * wanted.saturating_sub(held) * len > (len - held).pow(2) * 5 / 4 {
            self.packed = None;
            cache.complete(self.gram, &self.active, watch)?;
        }
        Ok(())
    }

    /// Whether SMO should run on the whole active set, fetching rows as it comes to need them. Costly
    /// rows are better fetched once a working set has shown which of them matter.
    pub fn suits_whole_set(&self) -> bool {
        self.caches_all()
            && !is_costly(self.gram)
            && (MOST_TINY + 1..=MOST_WHOLE).contains(&self.active.len())
    }

    /// Whether the whole active set, in a problem of this many points, makes one working set.
    pub fn is_tiny(&self, points: usize) -> bool {
        self.active.len() <= MOST_TINY
            || (self.gram.factored().is_some() && points <= MOST_TINY_FACTORED)
    }

    /// Whether a later solve would lose more by computing rows again than shrinking saves now.
    pub fn gains_from_whole_rows(&self) -> bool {
        self.caches_all() && !self.suits_whole_set()
    }

    pub fn caches_all(&self) -> bool {
        self.cache.as_ref().is_some_and(|cache| cache.capacity() >= self.active.len())
    }

    /// Runs SMO on the given positions, and returns the steps taken.
    pub fn descend(
        &mut self,
        inner: &mut Inner<'_, F>,
        positions: &[u32],
        goal: f64,
        budget: u64,
    ) -> u64 {
        let len = positions.len() as u64;
        if self.suits_whole_set() {
            let steps = inner.descend(self, goal, budget.min(2 * len + 500));
            self.avoidable += (steps * len) as f64;
            return steps;
        }
        let mut positions = positions.to_vec();
        positions.resize(padded::<F>(positions.len()), positions[0]);
        let sources = pick(&self.active, &positions);
        match self.cache.as_ref().filter(|_| is_costly(self.gram)) {
            Some(cache) => self.tile.gather(self.gram, &sources, &positions, cache),
            None => self.tile.compute(self.gram, &sources),
        }
        inner.descend(&mut self.tile, goal, budget.min((20 * len).max(2000)))
    }
}

impl<F: Precision> Rows<F> for Engine<'_, F> {
    fn row(&self, slot: usize) -> Option<&[F]> {
        self.cache.as_ref()?.row(slot as u32)
    }

    fn load(&mut self, slots: &[u32]) {
        let Self { gram, active, packed, cache: Some(cache), .. } = self else { return };
        let pack = || Packed::new(*gram, Targets::sources(active));
        cache.load(slots, active, || packed.get_or_insert_with(pack));
        self.avoidable += (slots.len() * active.len()) as f64 * self.cost / 4.0;
    }
}

fn pick(sources: &[u32], positions: &[u32]) -> Vec<u32> {
    positions.iter().map(|&position| sources[position as usize]).collect()
}
