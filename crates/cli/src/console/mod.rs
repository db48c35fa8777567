//! What a program shows and writes, and how it ends.

pub mod exit;
mod output;
mod progress;
mod spelling;
mod summary;
mod text;

use std::fmt::Display;
use std::io::Write;

use rkbs_kernel::text::bounded;
use rkbs_kernel::{Diagnostic, Warning};
use rkbs_output::text::printable;

pub use output::{Output, Paths};
pub use progress::ProgressBar;
pub use rkbs_solver::notes::number;
pub use spelling::{flag, spell_with, spelled};
pub use summary::{Summary, listed};
pub use text::{name, rounded, table};

/// Prints one line on stderr. If that is closed, there is nobody left to tell.
fn print(kind: &str, message: impl Display) {
    let _ = writeln!(std::io::stderr(), "{kind}: {}", printable(&bounded(message.to_string())));
}

/// Prints a message, and then each of its hints.
fn print_with_hints(kind: &str, diagnostic: &Diagnostic<impl Copy>) {
    let spelling = spelling::spelling();
    print(kind, diagnostic.message().spelled(spelling));
    diagnostic.hints().iter().for_each(|it| hint(it.spelled(spelling)));
}

/// Passes on a warning or a note of the library.
pub fn tell(warning: &Warning) {
    print_with_hints(if warning.kind().is_note() { "note" } else { "warning" }, warning);
}

/// Reports a doubt about the result.
pub fn warn(message: impl Display) {
    print("warning", message);
}

/// Reports what was left out or assumed.
pub fn note(message: impl Display) {
    print("note", message);
}

/// Says what to do about the last message.
pub fn hint(message: impl Display) {
    print("hint", message);
}
