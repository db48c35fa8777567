//! The measure of a regression that LIBSVM reports beside the squared error.

/// Pearson's correlation of pairs that come one at a time, by Welford's updates.
#[derive(Clone, Copy, Debug, Default)]
pub struct Correlation {
    count: f64,
    means: [f64; 2],
    scatters: [f64; 2],
    joint: f64,
}

impl Correlation {
    /// Counts one more pair.
    pub fn add(&mut self, pair: [f64; 2]) {
        self.count += 1.0;
        let offsets = [0, 1].map(|side| pair[side] - self.means[side]);
        let kept = 1.0 - 1.0 / self.count;
        for (side, offset) in offsets.into_iter().enumerate() {
            self.means[side] += offset / self.count;
            self.scatters[side] += kept * offset * offset;
        }
        self.joint += kept * offsets[0] * offsets[1];
    }

    /// The squared correlation. It is NaN if either side is constant.
    pub fn squared(&self) -> f64 {
        (self.joint / self.scatters[0]) * (self.joint / self.scatters[1])
    }
}
