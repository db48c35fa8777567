//! Labels as files spell them.

mod column;
mod task;

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

pub use column::Labels;
use rkbs_output::text::one_line;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
pub use task::Task;

use rkbs_table::text::{canonical, finite};

/// A class label that keeps its spelling. Cloning is cheap.
///
/// Spellings of one number, such as `1`, `+1` and `1.0`, are equal, and so are `true`, `True` and
/// `TRUE`. Single quotes around a label make no difference. Numbers are ordered by value and come
/// before words, which are ordered as text.
///
/// ```
/// use rkbs_data::Label;
///
/// assert_eq!(Label::new("+1"), Label::new("1.0"));
/// assert!(Label::new("9") < Label::new("10"));
/// assert_eq!(Label::new("+1").to_string(), "+1");
/// ```
#[derive(Clone)]
pub struct Label(Arc<(Key, Box<str>)>);

/// A label as a model file holds it. Numbers and booleans come from models that were saved with such
/// labels.
#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "a label must be text, a number or a boolean")]
enum Saved {
    Text(String),
    Flag(bool),
    Signed(i64),
    Unsigned(u64),
    Real(f64),
    Exact { exact: String },
}

/// What a label means, whatever its spelling.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Key {
    /// `rounding` keeps apart integers too long for an `f64`.
    Number {
        rank: i64,
        rounding: i128,
    },
    Word(String),
    /// A declared class that another one would equal, as `1.10` would `1.1`.
    Exact(String),
}

impl Key {
    fn of(spelling: &str) -> Self {
        let spelling = unquoted(spelling).unwrap_or(spelling);
        let Some(value) = finite(spelling) else { return Self::Word(word(spelling)) };
        let magnitude = value.abs().to_bits() as i64;
        Self::Number {
            rank: if value < 0.0 { -magnitude } else { magnitude },
            rounding: spelling.parse().map_or(0, |exact: i128| exact - value as i128),
        }
    }
}

/// One form for the spellings of a word. Python, R and JSON each write a flag in their own case.
fn word(spelling: &str) -> String {
    let flag = ["False", "True"].into_iter().find(|flag| flag.eq_ignore_ascii_case(spelling));
    canonical(flag.unwrap_or(spelling))
}

/// What stands between single quotes, which tables that came from ARFF often keep.
fn unquoted(spelling: &str) -> Option<&str> {
    spelling.strip_prefix('\'')?.strip_suffix('\'')
}

impl Label {
    /// The label with the given spelling.
    pub fn new(spelling: &str) -> Self {
        Self(Arc::new((Key::of(spelling), spelling.into())))
    }

    /// A label that equals no other spelling.
    pub(crate) fn exact(spelling: &str) -> Self {
        Self(Arc::new((Key::Exact(spelling.into()), spelling.into())))
    }

    /// The spelling. `Display` gives the same, with any control characters escaped.
    pub fn as_str(&self) -> &str {
        &self.0.1
    }

    /// The value, if the label is a finite number.
    pub fn number(&self) -> Option<f64> {
        finite(self.as_str()).filter(|_| !matches!(self.0.0, Key::Exact(_)))
    }

    /// Sorts labels as numbers if all are numbers, else all as text.
    ///
    /// This differs from `Ord`, which sees two labels at a time, only where numbers and words mix.
    pub fn sort(labels: &mut [Self]) {
        match labels.iter().all(|label| label.number().is_some()) {
            true => labels.sort(),
            false => labels.sort_by_cached_key(|label| word(label.as_str())),
        }
    }
}

impl From<&str> for Label {
    fn from(spelling: &str) -> Self {
        Self::new(spelling)
    }
}

impl PartialEq for Label {
    fn eq(&self, other: &Self) -> bool {
        self.0.0 == other.0.0
    }
}

impl Eq for Label {}

impl PartialOrd for Label {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Label {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.0.cmp(&other.0.0)
    }
}

impl Hash for Label {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.0.hash(state);
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&one_line(self.as_str()))
    }
}

impl fmt::Debug for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

impl Serialize for Label {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0.0 {
            Key::Exact(exact) => Saved::Exact { exact: exact.clone() }.serialize(serializer),
            _ => serializer.serialize_str(self.as_str()),
        }
    }
}

impl<'de> Deserialize<'de> for Label {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(match Saved::deserialize(deserializer)? {
            Saved::Text(text) => Self::new(&text),
            Saved::Flag(flag) => Self::new(&flag.to_string()),
            Saved::Signed(number) => Self::new(&number.to_string()),
            Saved::Unsigned(number) => Self::new(&number.to_string()),
            Saved::Real(number) => Self::new(&format!("{number:?}")),
            Saved::Exact { exact } => Self::exact(&exact),
        })
    }
}
