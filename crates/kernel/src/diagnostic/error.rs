//! Failures.

use std::io;

use super::message::Diagnostic;

/// A failure, with a message that names its cause.
pub type Error = Diagnostic<ErrorKind>;

/// The result of anything in this library that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What kind of trouble an [`Error`] reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A parameter is out of range, or does not fit the method.
    Parameter,
    /// The points, labels or weights cannot be used as given.
    Data,
    /// A model is damaged, too new, or has no form in the requested format.
    Model,
    /// The job is past a stated limit of size or cost.
    Limit,
    /// A hard margin was asked for, and the classes overlap.
    NotSeparable,
    /// The observer asked to stop.
    Cancelled,
    /// Reading or writing failed.
    Io,
}

impl std::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        // One of ours may have passed through a `Read` or a `Write`.
        error.downcast().unwrap_or_else(|error| Self::new(ErrorKind::Io, error.to_string()))
    }
}

/// Builds an [`Error`] from a kind, a message and any number of `hint = PHRASE`. The message is a
/// format string with its arguments, or a [`Phrase`](crate::Phrase).
#[macro_export]
macro_rules! error {
    ($kind:ident, $text:literal $($rest:tt)*) => {
        $crate::error!(@format $kind [$text] $($rest)*)
    };
    ($kind:ident, $message:expr $(, hint = $hint:expr)* $(,)?) => {
        $crate::Error::new($crate::ErrorKind::$kind, $message)$(.hint($hint))*
    };
    (@format $kind:ident [$($format:tt)+] $(, hint = $hint:expr)* $(,)?) => {
        $crate::error!($kind, format!($($format)+) $(, hint = $hint)*)
    };
    (@format $kind:ident [$($format:tt)+], $argument:expr $(, $($rest:tt)*)?) => {
        $crate::error!(@format $kind [$($format)+, $argument] $(, $($rest)*)?)
    };
}

/// Returns an [`Error`] of the given kind unless the condition holds.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $kind:ident, $($message:tt)+) => {{
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error!($kind, $($message)+));
        }
    }};
}
