//! The settings that estimators share, and their builder methods.

use rkbs_kernel::{Result, check, ensure};

use crate::Scaling;
use crate::control::Control;
use crate::smo::Limits;

#[derive(Clone)]
pub(crate) struct Options {
    pub scaling: Scaling,
    pub control: Control,
    pub tolerance: f64,
    pub max_iterations: Option<u64>,
    pub cache_mb: f64,
    pub probability: bool,
    pub seed: u64,
}

impl Default for Options {
    fn default() -> Self {
        let (scaling, control, probability, seed) = Default::default();
        Self {
            scaling,
            control,
            tolerance: 1e-3,
            max_iterations: None,
            cache_mb: crate::memory::default_cache_mb(),
            probability,
            seed,
        }
    }
}

impl Options {
    pub fn validate(&self) -> Result<()> {
        check::positive("`tolerance`", self.tolerance)?;
        ensure!(
            self.max_iterations != Some(0),
            Parameter,
            "`max_iterations` must be positive, but is 0"
        );
        check::non_negative("`cache_mb`", self.cache_mb)
    }

    pub fn cache_bytes(&self) -> usize {
        (self.cache_mb * 1e6) as usize
    }

    /// When to stop a problem of this many rows.
    pub fn limits(&self, rows: usize) -> Limits {
        let steps = self.max_iterations.unwrap_or(30_000_000 + 300 * rows as u64);
        Limits { tolerance: self.tolerance, steps }
    }
}

/// The builder methods of every estimator, for a struct with an `options` field.
macro_rules! common_methods {
    () => {
        /// Scales the features first, and keeps the scaler in the model. The default is none.
        pub fn scaling(mut self, scaling: $crate::Scaling) -> Self {
            self.options.scaling = scaling;
            self
        }

        /// Limits the threads of a fit. The default, 0, uses rayon's pool. No digit depends on it.
        pub fn threads(mut self, threads: usize) -> Self {
            self.options.control.threads = threads;
            self
        }

        /// Sets who hears of progress and may cancel.
        pub fn observer(mut self, observer: impl $crate::Observer) -> Self {
            self.options.control.observer = Some(std::sync::Arc::new(observer));
            self
        }
    };
}

/// The builder methods of every estimator that runs the solver.
macro_rules! solver_methods {
    () => {
        $crate::training::common_methods!();

        /// Sets the [gap](crate::Solve::gap) at which to stop. The default is 1e-3.
        pub fn tolerance(mut self, tolerance: f64) -> Self {
            self.options.tolerance = tolerance;
            self
        }

        /// Limits the SMO steps of each solve. The default is 30 million plus 300 per row.
        pub fn max_iterations(mut self, steps: u64) -> Self {
            self.options.max_iterations = Some(steps);
            self
        }

        /// Sets the megabytes of kernel values to keep, over all threads. The default is 1,000,
        /// or a fifth of what the machine, the container or the process may hold if that is less.
        /// Memory is taken only as needed, and not at all where recomputing is as fast.
        pub fn cache_mb(mut self, megabytes: f64) -> Self {
            self.options.cache_mb = megabytes;
            self
        }
    };
}

pub(crate) use {common_methods, solver_methods};
