//! Threads, progress and cancellation.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use rayon::{ThreadPool, ThreadPoolBuilder};
use rkbs_kernel::{Result, ensure, error};

/// How far a job has come.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The finished parts: pairs of classes, fits of a search, or permutations.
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

    /// Runs a job on the chosen number of threads.
    pub fn run<R: Send>(&self, job: impl FnOnce() -> Result<R> + Send) -> Result<R> {
        with_threads(self.threads, job)?
    }
}

/// Runs a job, such as a prediction, on at most `threads` threads. Zero means rayon's current
/// pool, which by default has one thread per core.
pub fn with_threads<R: Send>(threads: usize, job: impl FnOnce() -> R + Send) -> Result<R> {
    const MOST: usize = 1024;
    // Starting threads costs more than a small fit, so the last pool is kept.
    static LAST: Mutex<Option<Arc<ThreadPool>>> = Mutex::new(None);
    ensure!(threads <= MOST, Parameter, "threads must be at most {MOST}, but is {threads}");
    let is_inside = rayon::current_thread_index().is_some();
    if threads == 0 || (is_inside && threads == rayon::current_num_threads()) {
        return Ok(job());
    }
    let mut last = LAST.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    // A pool in use belongs to another caller, who was promised its threads.
    let idle = |pool: &Arc<ThreadPool>| {
        pool.current_num_threads() == threads && Arc::strong_count(pool) == 1
    };
    let pool = match last.take().filter(idle) {
        Some(pool) => pool,
        None => {
            let pool = ThreadPoolBuilder::new().num_threads(threads).build();
            Arc::new(
                pool.map_err(|cause| error!(Limit, "cannot start {threads} threads: {cause}"))?,
            )
        }
    };
    *last = Some(pool.clone());
    drop(last);
    Ok(pool.install(job))
}
