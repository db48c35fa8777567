//! Random reassignments of the rows to the two samples.

use std::ops::Range;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

/// The most bits that a batch of labellings holds, unless that leaves fewer than 16 of them.
const MAX_BITS: usize = 1 << 28;

/// Labelling 0 is the observed one. Each other depends on the seed and its own number alone, so
/// every part of a test sees the same ones, in batches of any size.
#[derive(Clone, Copy)]
pub(super) struct Labellings {
    pub sizes: [usize; 2],
    pub count: usize,
    pub seed: u64,
}

/// Consecutive labellings, one bit per row. A set bit means the first sample.
pub(super) struct Bits {
    pub numbers: Range<usize>,
    words: Vec<u64>,
    stride: usize,
    weights: [f64; 2],
}

impl Labellings {
    /// All labellings, in batches of at most `most`.
    pub fn batches(self, most: usize) -> impl Iterator<Item = Bits> {
        let most = most.min((MAX_BITS / (self.sizes[0] + self.sizes[1])).max(16)).max(1);
        let size = self.count.div_ceil(self.count.div_ceil(most));
        (0..self.count)
            .step_by(size)
            .map(move |start| self.bits(start..self.count.min(start + size)))
    }

    fn bits(self, numbers: Range<usize>) -> Bits {
        let [m, n] = self.sizes;
        let stride = (m + n).div_ceil(64);
        let mut words = vec![0_u64; numbers.len() * stride];
        words.par_chunks_mut(stride).zip(numbers.clone()).for_each(|(words, number)| {
            if number == 0 {
                return (0..m).for_each(|row| words[row / 64] |= 1 << (row % 64));
            }
            let mut random = ChaCha8Rng::seed_from_u64(self.seed);
            random.set_stream(number as u64);
            // Floyd's algorithm draws a uniform subset with one number per member.
            for last in n..m + n {
                let drawn = random.random_range(0..=last as u32) as usize;
                let row = if words[drawn / 64] >> (drawn % 64) & 1 == 1 { last } else { drawn };
                words[row / 64] |= 1 << (row % 64);
            }
        });
        Bits { numbers, words, stride, weights: [-1.0 / n as f64, 1.0 / m as f64] }
    }
}

impl Bits {
    /// The weight of a row in the difference of the means, under a labelling of this batch.
    #[inline]
    pub fn coefficient(&self, labelling: usize, row: usize) -> f64 {
        self.weights[(self.words[labelling * self.stride + row / 64] >> (row % 64) & 1) as usize]
    }
}
