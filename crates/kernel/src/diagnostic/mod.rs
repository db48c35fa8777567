//! Errors, warnings and notes. They hold no front's words: each front spells the settings itself.

mod error;
mod message;
mod phrase;
mod setting;
mod warning;

pub use error::{Error, ErrorKind, Result};
pub use message::Diagnostic;
pub use phrase::{Phrase, standardise};
pub use setting::{Setting, Spelling};
pub use warning::{Warning, WarningKind};
