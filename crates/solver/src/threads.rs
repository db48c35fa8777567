//! The pools of threads that jobs run on.

use std::sync::Mutex;

use rayon::{ThreadPool, ThreadPoolBuilder};
use rkbs_kernel::{Result, ensure, error};

const MOST_THREADS: usize = 1024;

/// Starting threads costs more than a small fit, so pools are kept between jobs. Nobody waits for
/// this lock, since a forked child may inherit it taken.
static IDLE: Mutex<Vec<Pool>> = Mutex::new(Vec::new());

/// Threads that no other job is using.
pub struct Pool {
    /// The threads.
    pub threads: ThreadPool,
    process: u32,
}

impl Pool {
    /// An idle pool of this size, or else a new one.
    pub fn take(size: usize) -> Result<Self> {
        ensure!(
            size <= MOST_THREADS,
            Parameter,
            "threads must be at most {MOST_THREADS}, but is {size}"
        );
        let process = std::process::id();
        while let Some(pool) = IDLE.try_lock().ok().and_then(|mut idle| idle.pop()) {
            if pool.process != process {
                // Its threads stayed with the parent, and may have held its locks.
                std::mem::forget(pool);
            } else if pool.threads.current_num_threads() == size {
                return Ok(pool);
            }
        }
        let threads = ThreadPoolBuilder::new().num_threads(size).build();
        let threads =
            threads.map_err(|cause| error!(Limit, "cannot start {size} threads: {cause}"))?;
        Ok(Self { threads, process })
    }

    /// Keeps the pool for a later job.
    pub fn give_back(self) {
        if let Ok(mut idle) = IDLE.try_lock() {
            idle.push(self);
        }
    }
}

/// Runs a job, such as a prediction, on at most `threads` threads. Zero means rayon's current
/// pool, which by default has one thread per core.
pub fn with_threads<R: Send>(threads: usize, job: impl FnOnce() -> R + Send) -> Result<R> {
    let is_inside = rayon::current_thread_index().is_some();
    if threads == 0 || (is_inside && threads == rayon::current_num_threads()) {
        return Ok(job());
    }
    let pool = Pool::take(threads)?;
    let result = pool.threads.install(job);
    pool.give_back();
    Ok(result)
}
