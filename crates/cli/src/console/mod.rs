//! What a program shows and writes, and how it ends.

pub mod exit;
mod output;
mod progress;
mod spelling;
mod summary;
mod text;

use std::fmt::Display;
use std::io::Write;

use rkbs_kernel::text::{bounded, printable};

pub use output::{Output, Paths};
pub use progress::ProgressBar;
pub use spelling::{spell_with, spelled};
pub use summary::Summary;
pub use text::{column, name, number, rounded, table};

/// Prints one line on stderr. If that is closed, there is nobody left to tell.
fn tell(kind: &str, message: impl Display) {
    let _ = writeln!(std::io::stderr(), "{kind}: {}", printable(&bounded(spelled(message))));
}

/// Reports a doubt about the result.
pub fn warn(message: impl Display) {
    tell("warning", message);
}

/// Reports what was left out or assumed.
pub fn note(message: impl Display) {
    tell("note", message);
}
