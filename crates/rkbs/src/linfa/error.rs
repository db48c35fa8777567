//! The error that linfa's traits return.

use std::fmt;

/// A failure of a fit, or of what linfa does around it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Error {
    /// The estimator refused its settings or the data.
    Rkbs(crate::Error),
    /// linfa failed, such as in a metric.
    Linfa(linfa::Error),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rkbs(error) => error.fmt(f),
            Self::Linfa(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for Error {}

impl From<crate::Error> for Error {
    fn from(error: crate::Error) -> Self {
        Self::Rkbs(error)
    }
}

impl From<linfa::Error> for Error {
    fn from(error: linfa::Error) -> Self {
        Self::Linfa(error)
    }
}
