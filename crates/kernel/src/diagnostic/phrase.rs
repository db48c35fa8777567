//! Words with settings among them.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::setting::{Setting, Spelling, builder_method};

/// A message or a hint. Text, a [`Setting`], and a pair or triple of these convert into one, as in
/// `("lower ", Setting::C)`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Phrase(Vec<Piece>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, deny_unknown_fields)]
enum Piece {
    Words(String),
    Setting { setting: Setting, value: Option<String> },
}

impl Phrase {
    /// The settings that it names.
    pub fn settings(&self) -> impl Iterator<Item = Setting> {
        self.0.iter().filter_map(|piece| match piece {
            Piece::Words(_) => None,
            Piece::Setting { setting, .. } => Some(*setting),
        })
    }

    /// Its text, with each setting as `spelling` writes it.
    pub fn spelled(&self, spelling: Spelling) -> String {
        let text = |piece: &Piece| match piece {
            Piece::Words(words) => words.clone(),
            Piece::Setting { setting, value } => spelling(*setting, value.as_deref()),
        };
        self.0.iter().map(text).collect()
    }
}

impl Setting {
    /// The setting with a value, for use in a message.
    pub fn to(self, value: impl fmt::Display) -> Phrase {
        Phrase(vec![Piece::Setting { setting: self, value: Some(value.to_string()) }])
    }
}

/// The commonest hint.
pub fn standardise() -> Phrase {
    ("use ", Setting::Scaling.to("standard")).into()
}

impl fmt::Display for Phrase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spelled(builder_method))
    }
}

impl From<String> for Phrase {
    fn from(words: String) -> Self {
        Self(vec![Piece::Words(words)])
    }
}

impl<T: AsRef<str> + ?Sized> From<&T> for Phrase {
    fn from(words: &T) -> Self {
        words.as_ref().to_owned().into()
    }
}

impl From<Setting> for Phrase {
    fn from(setting: Setting) -> Self {
        Self(vec![Piece::Setting { setting, value: None }])
    }
}

impl<A: Into<Self>, B: Into<Self>> From<(A, B)> for Phrase {
    fn from((first, second): (A, B)) -> Self {
        Self([first.into().0, second.into().0].concat())
    }
}

impl<A: Into<Self>, B: Into<Self>, C: Into<Self>> From<(A, B, C)> for Phrase {
    fn from((first, second, third): (A, B, C)) -> Self {
        ((first, second), third).into()
    }
}
