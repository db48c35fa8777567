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
    // Starting threads costs more than a small fit, so an idle pool is kept, with its process.
    static LAST: Mutex<Option<(u32, ThreadPool)>> = Mutex::new(None);
    ensure!(threads <= MOST, Parameter, "threads must be at most {MOST}, but is {threads}");
    let is_inside = rayon::current_thread_index().is_some();
    if threads == 0 || (is_inside && threads == rayon::current_num_threads()) {
        return Ok(job());
    }
    // Nobody waits for the lock, since a forked child may inherit it taken.
    let last = LAST.try_lock().ok().and_then(|mut last| last.take());
    let pool = match last {
        Some((process, pool)) if process != std::process::id() => {
            // Its threads stayed with the parent, and may have held its locks.
            std::mem::forget(pool);
            None
        }
        last => last.map(|last| last.1).filter(|pool| pool.current_num_threads() == threads),
    };
    let pool = pool.map_or_else(|| ThreadPoolBuilder::new().num_threads(threads).build(), Ok);
    let pool = pool.map_err(|cause| error!(Limit, "cannot start {threads} threads: {cause}"))?;
    let result = pool.install(job);
    if let Ok(mut last) = LAST.try_lock() {
        last.get_or_insert((std::process::id(), pool));
    }
    Ok(result)
}
