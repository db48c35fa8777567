//! From scores to probabilities.

mod coupling;
mod marks;
mod noise;
mod sigmoid;

pub(crate) use coupling::couple;
pub use marks::Marks;
pub(crate) use noise::laplace_scale;
pub use sigmoid::Calibration;
pub(crate) use sigmoid::Scored;

/// The builder methods of an estimator that calibrates by cross-validation, for a struct with an
/// `options` field.
macro_rules! probability_methods {
    ($what:literal) => {
        #[doc = $what]
        /// That takes five more fits, each on four fifths of the rows. The default is not to.
        pub fn probability(mut self, probability: bool) -> Self {
            self.options.probability = probability;
            self
        }

        /// Sets the seed of the folds of [`probability`](Self::probability), and of a space's
        /// sampled nodes. The default is 0.
        pub fn seed(mut self, seed: u64) -> Self {
            self.options.seed = seed;
            self
        }
    };
}

pub(crate) use probability_methods;
