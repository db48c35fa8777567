//! The resolved settings that every method shares.

use rkbs_kernel::{Result, Setting, check, ensure};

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

impl Options {
    pub fn validate(&self) -> Result<()> {
        check::positive(Setting::Tolerance, self.tolerance)?;
        ensure!(
            self.max_iterations != Some(0),
            Parameter,
            (Setting::MaxIterations, " must be positive, but is 0")
        );
        check::non_negative(Setting::CacheMb, self.cache_mb)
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
