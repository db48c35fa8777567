//! Python's labels, as the library sees them.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// A label's position among the sorted labels. The label itself stays in Python, and only lends
/// its name to messages.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Label {
    pub position: usize,
    #[serde(skip)]
    name: Option<Arc<str>>,
}

impl Label {
    pub fn unnamed(position: usize) -> Self {
        Self { position, name: None }
    }

    pub fn all(names: Vec<String>) -> Vec<Self> {
        let label = |(position, name): (usize, String)| Self { position, name: Some(name.into()) };
        names.into_iter().enumerate().map(label).collect()
    }

    /// The label of this name, or one that equals none of them.
    pub fn among(labels: &[Self], name: &str) -> Self {
        let found = labels.iter().find(|label| label.name.as_deref() == Some(name));
        found.cloned().unwrap_or(Self { position: labels.len(), name: None })
    }
}

impl fmt::Debug for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.name {
            Some(name) => f.write_str(name),
            None => self.position.fmt(f),
        }
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self:?}")
    }
}
