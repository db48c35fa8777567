//! Ending the program: on an error, a signal or a closed pipe.

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rkbs::Result;

/// Runs a program. An error becomes one line on stderr and status 1.
pub fn run(program: impl FnOnce() -> Result<()>) -> ExitCode {
    match watch_signals().and_then(|()| program()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            super::tell("error", error);
            ExitCode::FAILURE
        }
    }
}

/// The files to remove if the program is cut short. While the guard is held, it is not.
pub(super) fn temporary_files() -> MutexGuard<'static, Vec<PathBuf>> {
    static FILES: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    FILES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes the temporary files and ends the process, whatever other threads are doing.
fn abandon(end: impl FnOnce() -> i32) -> ! {
    let files = temporary_files();
    for file in files.iter() {
        let _ = std::fs::remove_file(file);
    }
    std::process::exit(end())
}

/// Ends without a word, because whoever read the output has had enough.
pub(super) fn on_closed_pipe() -> ! {
    abandon(|| 0)
}

#[cfg(unix)]
fn watch_signals() -> Result<()> {
    use signal_hook::consts::{SIGINT, SIGTERM};
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
    std::thread::Builder::new().spawn(move || {
        if let Some(signal) = signals.forever().next() {
            abandon(|| {
                // Dying of the signal itself is what makes a shell stop its loop.
                let _ = signal_hook::low_level::emulate_default_handler(signal);
                128 + signal
            })
        }
    })?;
    Ok(())
}

#[cfg(not(unix))]
fn watch_signals() -> Result<()> {
    Ok(())
}
