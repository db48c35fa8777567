//! An inverted index: for each rare feature, the targets that have it.

use crate::simd::Float;

/// Only features that occur take room, apart from two bits for each of the others.
pub(super) struct Postings<F> {
    /// For each run of 32 slots: which of them occur, and how many occur before the run.
    directory: Vec<[u32; 2]>,
    offsets: Vec<usize>,
    entries: Vec<(u32, F)>,
}

impl<F: Float> Postings<F> {
    /// Indexes (slot, lane, value) triples, whose slots are below `slots`.
    pub fn new(slots: usize, triples: &[(u32, u32, F)]) -> Self {
        let mut directory = vec![[0_u32; 2]; slots.div_ceil(32)];
        for &(slot, ..) in triples {
            directory[slot as usize / 32][0] |= 1 << (slot % 32);
        }
        let mut occurring = 0;
        for [present, before] in &mut directory {
            *before = occurring;
            occurring += present.count_ones();
        }
        let offsets = vec![0; occurring as usize + 1];
        let mut this = Self { directory, offsets, entries: vec![(0, F::default()); triples.len()] };
        let ranks: Vec<u32> = triples.iter().filter_map(|triple| this.rank(triple.0)).collect();
        ranks.iter().for_each(|&rank| this.offsets[rank as usize] += 1);
        for rank in 1..this.offsets.len() {
            this.offsets[rank] += this.offsets[rank - 1];
        }
        // Filling each list from its end leaves the offsets at the starts.
        for (&rank, &(_, lane, value)) in ranks.iter().zip(triples).rev() {
            let offset = &mut this.offsets[rank as usize];
            *offset -= 1;
            this.entries[*offset] = (lane, value);
        }
        this
    }

    #[inline(always)]
    fn rank(&self, slot: u32) -> Option<u32> {
        let [present, before] = self.directory[slot as usize / 32];
        let bit = 1 << (slot % 32);
        (present & bit != 0).then(|| before + (present & (bit - 1)).count_ones())
    }

    /// The lanes that have this feature, with their values.
    #[inline(always)]
    pub fn of(&self, slot: u32) -> &[(u32, F)] {
        let Some(rank) = self.rank(slot) else { return &[] };
        &self.entries[self.offsets[rank as usize]..self.offsets[rank as usize + 1]]
    }
}
