//! Running work off the interpreter's thread: without the GIL, open to Ctrl-C, and safe after a fork.

use std::any::Any;
use std::ops::{ControlFlow, RangeInclusive};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use rkbs_kernel::{Error, Points, Result, ensure};
use rkbs_solver::{Observer, Pool, Progress};

const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// How long a batch of rows should take, and so how long work goes on after Ctrl-C.
const BATCH_SECONDS: f64 = 0.25;
/// Each thread's rows in a batch: enough to fill its vectors, and few enough to copy.
const BATCH_ROWS: RangeInclusive<usize> = 32..=16_384;

/// Tells a job that its caller has gone.
#[derive(Clone, Default)]
pub struct Stop(Arc<AtomicBool>);

impl Stop {
    /// Visits the rows in order, some at a time, for work that has no observer. The cost of a row
    /// varies a millionfold, so each batch is sized by the time of the last. That changes no digit.
    pub fn in_batches(
        &self,
        points: &Points,
        mut visit: impl FnMut(usize, &Points) -> Result<()>,
    ) -> Result<()> {
        let threads = rayon::current_num_threads();
        let [fewest, most] = [BATCH_ROWS.start(), BATCH_ROWS.end()].map(|rows| rows * threads);
        if points.len() <= fewest {
            return visit(0, points);
        }
        let mut batch = 0..fewest;
        while !batch.is_empty() {
            ensure!(!self.0.load(Relaxed), Cancelled, "cancelled");
            let began = Instant::now();
            visit(batch.start, &points.gather(batch.clone()))?;
            let affordable = batch.len() as f64 * BATCH_SECONDS / began.elapsed().as_secs_f64();
            let rows = (affordable as usize).clamp(fewest, most);
            batch = batch.end..points.len().min(batch.end + rows);
        }
        Ok(())
    }

    /// Joins the answers for all batches of rows.
    pub fn map_batches<V>(
        &self,
        points: &Points,
        answer: impl Fn(&Points) -> Result<Vec<V>>,
    ) -> Result<Vec<V>> {
        let mut all = Vec::new();
        self.in_batches(points, |_, batch| answer(batch).map(|answers| all.extend(answers)))?;
        Ok(all)
    }
}

impl Observer for Stop {
    fn observe(&self, _progress: Progress) -> ControlFlow<()> {
        if self.0.load(Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

/// Every error of the library comes from a value that the caller gave.
pub fn raise(error: Error) -> PyErr {
    PyValueError::new_err(crate::spelling::spelled(&error))
}

/// How many threads a call may use.
pub fn threads(py: Python<'_>) -> PyResult<usize> {
    py.import("rkbs._threads")?.call_method0("get_threads")?.extract()
}

/// Runs a job on a pool of its own, and waits for it or for a signal. An interrupted job is left to
/// wind down alone, which is why it owns its data.
pub fn run<R: Send + 'static>(
    py: Python<'_>,
    job: impl FnOnce(Stop) -> Result<R> + Send + 'static,
) -> PyResult<R> {
    // Not rayon's global pool: a forked child would wait for ever on threads that it does not have.
    let pool =
        Pool::take(threads(py)?).map_err(|error| PyRuntimeError::new_err(error.to_string()))?;
    let stop = Stop::default();
    let seen = stop.clone();
    let (sender, mut receiver) = mpsc::channel();
    pool.threads.spawn(move || drop(sender.send(catch_unwind(AssertUnwindSafe(|| job(seen))))));
    loop {
        let receiver = &mut receiver;
        if let Ok(outcome) = py.detach(move || receiver.recv_timeout(SIGNAL_INTERVAL)) {
            pool.give_back();
            return outcome.map_err(unwound)?.map_err(raise);
        }
        py.check_signals().inspect_err(|_| stop.0.store(true, Relaxed))?;
    }
}

/// The exception of a function of the user's, or else a bug.
fn unwound(payload: Box<dyn Any + Send>) -> PyErr {
    let payload = match payload.downcast::<PyErr>() {
        Ok(exception) => return *exception,
        Err(other) => other,
    };
    let text = payload.downcast_ref::<String>().map(String::as_str);
    let text = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
    PyRuntimeError::new_err(format!("rkbs has a bug, please report it: {text}"))
}

/// The cores that this process may use, which unlike Python's count allows for a container's quota.
#[pyfunction]
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}
