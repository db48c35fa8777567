//! Numbering the features that sparse sources use.

use crate::Points;

/// A feature in at least one row in this many is packed densely. Reading a vector of targets
/// costs about as much as following this share of them through an index.
const COMMON_ONE_IN: usize = 12;

const UNUSED: u32 = u32::MAX;

/// Gives each used feature a slot: the common features first, then the rare ones.
pub(super) struct Vocabulary {
    /// The used features in order, if a table over all features would outgrow the data.
    used: Option<Vec<u32>>,
    slots: Vec<u32>,
    pub common: usize,
    pub len: usize,
    /// The products of rare features that an average pair of sources takes.
    pub rare_matches: f64,
}

impl Vocabulary {
    pub fn new(points: &Points) -> Self {
        let features = || points.rows().flat_map(|row| row.entries()).map(|entry| entry.0);
        let entries = points.non_zeros();
        let used = (points.features() > 2 * entries + 4096).then(|| {
            let mut used: Vec<u32> = features().map(|feature| feature as u32).collect();
            used.sort_unstable();
            used.dedup();
            used
        });
        let places = used.as_ref().map_or(points.features(), Vec::len);
        let mut this =
            Self { used, slots: vec![UNUSED; places], common: 0, len: 0, rare_matches: 0.0 };
        let mut counts = vec![0_u32; places];
        features().filter_map(|feature| this.place(feature)).for_each(|place| counts[place] += 1);
        let least_common = points.len().div_ceil(COMMON_ONE_IN).max(2) as u32;
        this.number(&counts, least_common..=u32::MAX);
        this.common = this.len;
        this.number(&counts, 1..=least_common - 1);
        let rare = counts.iter().filter(|&&count| count < least_common);
        this.rare_matches =
            rare.map(|&count| (f64::from(count) / points.len().max(1) as f64).powi(2)).sum();
        this
    }

    fn number(&mut self, counts: &[u32], wanted: std::ops::RangeInclusive<u32>) {
        for (slot, _) in self.slots.iter_mut().zip(counts).filter(|pair| wanted.contains(pair.1)) {
            *slot = self.len as u32;
            self.len += 1;
        }
    }

    #[inline]
    fn place(&self, feature: usize) -> Option<usize> {
        match &self.used {
            None => Some(feature),
            Some(used) => used.binary_search(&(feature as u32)).ok(),
        }
    }

    /// The slot of a feature, if any source uses it.
    #[inline]
    pub fn slot(&self, feature: usize) -> Option<u32> {
        self.slots.get(self.place(feature)?).copied().filter(|&slot| slot != UNUSED)
    }
}
