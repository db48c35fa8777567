//! Ending the program: on an error or a signal.

use std::process::ExitCode;
use std::sync::{Mutex, PoisonError};

use rkbs::Result;

/// Runs a program. An error goes to stderr with its hints, and the status is 1.
pub fn run(program: impl FnOnce() -> Result<()>) -> ExitCode {
    match watch_signals().and_then(|()| program()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            super::print_with_hints("error", &error);
            ExitCode::FAILURE
        }
    }
}

/// Does a short job that a signal must not cut in two.
pub(super) fn uninterrupted<T>(job: impl FnOnce() -> T) -> T {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    job()
}

/// Holds back each signal while a file is being replaced. No handler is set, so the signal then does
/// what the parent arranged: under `nohup` a hangup stays ignored.
#[cfg(unix)]
fn watch_signals() -> Result<()> {
    use nix::sys::signal::Signal::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    use nix::sys::signal::{SigSet, raise};

    let signals = SigSet::from_iter([SIGHUP, SIGINT, SIGQUIT, SIGTERM]);
    // Every later thread inherits the mask.
    signals.thread_block().map_err(std::io::Error::from)?;
    std::thread::Builder::new().spawn(move || {
        while let Ok(signal) = signals.wait() {
            let _ = uninterrupted(|| {
                // The first process of a container is immune to signals that it does not handle.
                if std::process::id() == 1 {
                    std::process::exit(128 + signal as i32);
                }
                signals.thread_unblock().and(raise(signal)).and(signals.thread_block())
            });
        }
    })?;
    Ok(())
}

#[cfg(not(unix))]
fn watch_signals() -> Result<()> {
    Ok(())
}
