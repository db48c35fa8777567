//! A kernel or a space, as a result names it.

use std::fmt;

use rkbs_kernel::Input;
use serde::Serialize;

use crate::Basis;

/// The SPEC of a kernel or of a space, or `custom` for your own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum BasisSpec {
    /// A kernel's.
    Kernel(String),
    /// A Banach space's.
    Space(String),
}

impl BasisSpec {
    /// The SPEC alone. `Display` puts the word "space" before that of a space.
    pub fn as_str(&self) -> &str {
        let (Self::Kernel(spec) | Self::Space(spec)) = self;
        spec
    }
}

impl<T: Input> From<&Basis<T>> for BasisSpec {
    fn from(basis: &Basis<T>) -> Self {
        (if basis.is_space() { Self::Space } else { Self::Kernel })(basis.to_string())
    }
}

impl fmt::Display for BasisSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if matches!(self, Self::Space(_)) { "space " } else { "" }, self.as_str())
    }
}
