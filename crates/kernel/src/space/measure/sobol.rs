//! Randomised Sobol points of any dimension, and the inverse of the normal law.

use std::f64::consts::{SQRT_2, TAU};

use rand::rngs::ChaCha8Rng;
use rand::{Rng, SeedableRng};
use sobol_burley::{NUM_DIMENSIONS, sample_4d};

/// The most points that one sequence has.
pub(super) const LENGTH: usize = 1 << 16;

/// Independently scrambled sequences, interleaved.
pub(super) struct Sobol {
    /// For each sequence, a seed for every run of dimensions that the generator supports.
    seeds: Vec<Vec<u32>>,
}

impl Sobol {
    pub fn new(sequences: usize, dimensions: usize, seed: u64) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let runs = dimensions.div_ceil(NUM_DIMENSIONS as usize);
        let mut sequence = || (0..runs).map(|_| random.next_u32()).collect();
        Self { seeds: (0..sequences).map(|_| sequence()).collect() }
    }

    /// Writes a point that lies strictly inside the unit cube.
    pub fn point(&self, index: usize, out: &mut [f64]) {
        let (seeds, place) = (&self.seeds[index % self.seeds.len()], index / self.seeds.len());
        for (run, &seed) in out.chunks_mut(NUM_DIMENSIONS as usize).zip(seeds) {
            for (set, four) in run.chunks_mut(4).enumerate() {
                for (value, drawn) in four.iter_mut().zip(sample_4d(place as u32, set as u32, seed))
                {
                    // The draws are multiples of 2^-23; this is the middle of their cell.
                    *value = f64::from(drawn) + 0.5f64.powi(24);
                }
            }
        }
    }
}

/// The quantile of the standard normal law: a rough start, polished by Halley's method.
pub(super) fn normal_quantile(probability: f64) -> f64 {
    let tail = probability.min(1.0 - probability);
    let root = (-2.0 * tail.ln()).sqrt();
    // Abramowitz and Stegun 26.2.22, good to 3e-3.
    let start = (2.30753 + 0.27061 * root) / (1.0 + root * (0.99229 + 0.04481 * root)) - root;
    let step =
        (libm::erfc(-start / SQRT_2) / 2.0 - tail) * TAU.sqrt() * (start * start / 2.0).exp();
    (start - step / (1.0 + start * step / 2.0)).copysign(probability - 0.5)
}
