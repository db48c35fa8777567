//! The one error type of the library.

use std::fmt;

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

/// A failure, with a message that names its cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

impl Error {
    /// An error of the given kind, for use in your own kernels and spaces.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: crate::text::bounded(message.into()) }
    }

    /// What kind of trouble this is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Says where the trouble lies, such as in which file.
    #[doc(hidden)]
    pub fn context(self, place: impl fmt::Display) -> Self {
        Self::new(self.kind, format!("{place}: {}", self.message))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::new(ErrorKind::Io, error.to_string())
    }
}

/// Builds an [`Error`] from a kind and a format string.
#[macro_export]
macro_rules! error {
    ($kind:ident, $($message:tt)+) => {
        $crate::Error::new($crate::ErrorKind::$kind, format!($($message)+))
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
