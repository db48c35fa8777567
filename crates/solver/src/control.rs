//! Progress and cancellation.

use std::ops::ControlFlow;
use std::sync::Arc;

use rkbs_kernel::{Result, ensure};

use crate::threads::with_threads;

/// How far a job has come.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The finished parts: pairs of classes, cells, fits of a search, or permutations.
    pub done: usize,
    /// All parts.
    pub total: usize,
    /// The current gap of the part that reports, if it is a fit.
    pub gap: Option<f64>,
}

/// Watches a long job and may stop it. Any `Fn(Progress) -> ControlFlow<()>` is an observer.
///
/// It is called often, and from several threads, so it should return quickly.
pub trait Observer: Send + Sync + 'static {
    /// Returning [`ControlFlow::Break`] ends the job with [`ErrorKind::Cancelled`](rkbs_kernel::ErrorKind).
    fn observe(&self, progress: Progress) -> ControlFlow<()>;
}

impl<F: Fn(Progress) -> ControlFlow<()> + Send + Sync + 'static> Observer for F {
    fn observe(&self, progress: Progress) -> ControlFlow<()> {
        self(progress)
    }
}

/// The settings that every long job shares.
#[derive(Clone, Default)]
pub(crate) struct Control {
    /// Zero means the surrounding rayon pool.
    pub threads: usize,
    pub observer: Option<Arc<dyn Observer>>,
}

impl Control {
    /// Tells the observer, and fails if it asks to stop.
    pub fn report(&self, done: usize, total: usize, gap: Option<f64>) -> Result<()> {
        let flow =
            self.observer.as_ref().map(|observer| observer.observe(Progress { done, total, gap }));
        ensure!(flow != Some(ControlFlow::Break(())), Cancelled, "cancelled");
        Ok(())
    }

    /// The control of a stage whose parts come after `first` others, of a `total` in the whole job.
    pub fn stage(&self, first: usize, total: usize) -> Self {
        let staged = |observer: Arc<dyn Observer>| -> Arc<dyn Observer> {
            Arc::new(move |it: Progress| {
                observer.observe(Progress { done: first + it.done, total, ..it })
            })
        };
        Self { threads: self.threads, observer: self.observer.clone().map(staged) }
    }

    /// Runs a job on the chosen number of threads.
    pub fn run<R: Send>(&self, job: impl FnOnce() -> Result<R> + Send) -> Result<R> {
        with_threads(self.threads, job)?
    }
}
