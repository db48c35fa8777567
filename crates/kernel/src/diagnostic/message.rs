//! The one type behind errors, warnings and notes.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::phrase::Phrase;
use super::setting::{Setting, Spelling, builder_method};
use crate::text::bounded;

/// A message that says what is wrong, and hints that say what to do. It prints as one line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Diagnostic<K> {
    kind: K,
    message: Phrase,
    hints: Vec<Phrase>,
}

impl<K: Copy> Diagnostic<K> {
    /// One of the given kind, without hints.
    pub fn new(kind: K, message: impl Into<Phrase>) -> Self {
        Self { kind, message: message.into(), hints: Vec::new() }
    }

    /// Adds one thing that the user could do.
    pub fn hint(mut self, hint: impl Into<Phrase>) -> Self {
        let hint = hint.into();
        if !self.hints.contains(&hint) {
            self.hints.push(hint);
        }
        self
    }

    /// Says where the trouble lies, such as in which file.
    pub fn context(self, place: impl fmt::Display) -> Self {
        let kind = self.kind;
        self.causing(kind, place.to_string())
    }

    /// What follows from this trouble. It quotes this message, and keeps the hints.
    pub fn causing<J>(self, kind: J, outcome: impl Into<Phrase>) -> Diagnostic<J> {
        Diagnostic { kind, message: (outcome, ": ", self.message).into(), hints: self.hints }
    }

    /// Drops each hint that names a setting which is not open to the user.
    pub fn keeping_hints(mut self, is_open: impl Fn(Setting) -> bool) -> Self {
        self.hints.retain(|hint| hint.settings().all(&is_open));
        self
    }

    /// What it is about.
    pub fn kind(&self) -> K {
        self.kind
    }

    /// What is wrong.
    pub fn message(&self) -> &Phrase {
        &self.message
    }

    /// What the user could do. Each hint stands alone.
    pub fn hints(&self) -> &[Phrase] {
        &self.hints
    }

    /// The message and the hints on one line, with each setting as `spelling` writes it.
    pub fn spelled(&self, spelling: Spelling) -> String {
        let message = self.message.spelled(spelling);
        bounded(match &Vec::from_iter(self.hints.iter().map(|hint| hint.spelled(spelling)))[..] {
            [] => message,
            [only] => format!("{message}; {only}"),
            [first @ .., last] => format!("{message}; {}, or {last}", first.join(", ")),
        })
    }
}

impl<K: Copy> fmt::Display for Diagnostic<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spelled(builder_method))
    }
}
