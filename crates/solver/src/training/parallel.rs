//! Running independent solves side by side, under one memory budget.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc;

use rkbs_kernel::{ErrorKind, Result, ensure};

use crate::control::Control;
use crate::smo::Watch;

/// A job on fewer rows is over before other threads could help.
const SMALL: usize = 500;

/// Runs `job(index, bytes, watch)` for each of the `sizes`, largest first, and returns the results
/// in order. Each job may use `bytes`, which is what the neediest one `needs` if the `budget` allows,
/// whatever the number of threads. Only as many run at once as the budget then holds.
pub(crate) fn run_jobs<R: Send + Sync>(
    sizes: &[usize],
    needs: usize,
    budget: usize,
    control: &Control,
    job: impl Fn(usize, usize, Watch<'_>) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let mut queue: Vec<usize> = (0..sizes.len()).collect();
    queue.sort_by_key(|&index| std::cmp::Reverse(sizes[index]));
    let room = budget.checked_div(needs).unwrap_or(usize::MAX).max(1);
    let (sender, receiver) = mpsc::channel();
    let (next, done, failed) = (AtomicUsize::new(0), AtomicUsize::new(0), AtomicBool::new(false));
    let watch = |gap| {
        ensure!(!failed.load(Relaxed), Cancelled, "cancelled");
        control.report(done.load(Relaxed), sizes.len(), gap)
    };
    let work = || {
        while let Some(&index) = queue.get(next.fetch_add(1, Relaxed)) {
            let result = watch(None).and_then(|()| job(index, needs.min(budget), &watch));
            let is_failure = result.is_err();
            sender.send((index, result)).expect("the receiver outlives the jobs");
            if is_failure {
                return failed.store(true, Relaxed);
            }
            done.fetch_add(1, Relaxed);
        }
    };
    match room.min(sizes.len()).min(rayon::current_num_threads()) {
        0 | 1 if sizes.iter().all(|&size| size < SMALL) => work(),
        // Even one job runs in the pool: from outside, each of its loops would wait for two wake-ups.
        workers => rayon::scope(|scope| {
            (1..workers).for_each(|_| scope.spawn(|_| work()));
            work();
        }),
    }
    let mut results: Vec<(usize, Result<R>)> = receiver.try_iter().collect();
    results.sort_unstable_by_key(|result| result.0);
    // A failure cancels the other jobs, and it is the cause that the caller should hear.
    let mut errors = results.iter().filter_map(|result| result.1.as_ref().err());
    if let Some(cause) = errors.find(|error| error.kind() != ErrorKind::Cancelled) {
        return Err(cause.clone());
    }
    let results = results.into_iter().map(|result| result.1).collect::<Result<Vec<R>>>()?;
    control.report(sizes.len(), sizes.len(), None)?;
    Ok(results)
}
