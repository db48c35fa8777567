//! Kingma and Ba's descent: each number moves by its mean slope over the root of its mean square.

use crate::kernel::Weights;

/// How much of each mean a step keeps.
const MEMORIES: [f64; 2] = [0.8, 0.95];
/// Slopes far below this are rounding.
const LEAST_SLOPE: f64 = 1e-8;

#[derive(Default)]
pub(crate) struct Adam {
    means: Vec<[f64; 2]>,
    steps: i32,
}

impl Adam {
    /// The `rates` are for the logarithms of factors, and for directions.
    pub fn step(&mut self, weights: &mut Weights, mut gradient: Weights, rates: [f64; 2]) {
        self.steps += 1;
        self.means.resize(weights.each_mut().count(), [0.0; 2]);
        // The means start from zero.
        let shares = MEMORIES.map(|memory| 1.0 - memory.powi(self.steps));
        let numbers = weights.each_mut().zip(gradient.each_mut()).zip(&mut self.means);
        for (((value, is_factor), (&mut slope, _)), [mean, square]) in numbers {
            *mean += (1.0 - MEMORIES[0]) * (slope - *mean);
            *square += (1.0 - MEMORIES[1]) * (slope * slope - *square);
            let change = -*mean / shares[0] / ((*square / shares[1]).sqrt() + LEAST_SLOPE);
            match is_factor {
                true => *value *= (rates[0] * change).exp(),
                false => *value += rates[1] * change,
            }
        }
    }
}
