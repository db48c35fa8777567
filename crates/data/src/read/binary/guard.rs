//! What keeps a damaged or swollen file from doing harm.

use std::cell::Cell;
use std::fs::File;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use rkbs_kernel::{Error, Result, ensure};

use crate::limits::{FREE_EXPANSION_BYTES, MAX_EXPANSION};

/// The bytes that a file may yet expand to.
#[derive(Clone, Copy)]
pub(super) struct Allowance(u64);

impl Allowance {
    pub fn of(file: &File) -> Result<Self> {
        Ok(Self(FREE_EXPANSION_BYTES + MAX_EXPANSION * file.metadata()?.len()))
    }

    pub fn spend(&mut self, bytes: u64) -> Result<()> {
        ensure!(
            bytes <= self.0,
            Limit,
            "the file expands past the limit of {MAX_EXPANSION} times its size",
            hint = "if that is as it should be, save its table as CSV"
        );
        self.0 -= bytes;
        Ok(())
    }
}

thread_local! {
    static IS_DECODING: Cell<bool> = const { Cell::new(false) };
}

/// Runs a decoder, which may assert what a damaged file breaks. Such a panic becomes an error and
/// prints nothing. Any other still goes to the hook that was set before.
pub(super) fn decoding<T>(
    damaged: fn(&'static str) -> Error,
    job: impl FnOnce() -> Result<T>,
) -> Result<T> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_DECODING.get() {
                report(panic);
            }
        }));
    });
    IS_DECODING.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(job));
    IS_DECODING.set(false);
    outcome.unwrap_or_else(|_| Err(damaged("it contradicts itself")))
}
