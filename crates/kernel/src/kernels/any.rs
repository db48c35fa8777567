//! A built-in kernel chosen at run time.

use std::fmt;
use std::str::FromStr;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::built_in::built_in;
use super::distance::Rbf;
use crate::tree::parse;
use crate::{Error, Named, Result, SharedKernel, Spec};

/// Any built-in kernel, parsed from a SPEC such as `rbf:gamma=0.5` or
/// `0.5 * linear + (rbf:sigma=1 * poly:degree=2)`. It prints as a SPEC that reads back exactly.
///
/// The default is `rbf`.
#[derive(Clone)]
pub struct AnyKernel(SharedKernel);

impl AnyKernel {
    /// The same kernel with one parameter replaced, as a parameter search needs. For `rbf`, gamma
    /// and sigma replace each other. Sums and products have no parameters of their own.
    pub fn with_parameter(&self, name: &str, value: f64) -> Result<Self> {
        self.0.with_parameter(name, value).map(Self)
    }

    /// Whether its inputs are rows of a kernel matrix.
    pub fn is_precomputed(&self) -> bool {
        self.0.known_properties().is_precomputed()
    }
}

built_in!(AnyKernel, |Self(tree)| tree);

impl<T: crate::Input> SharedKernel<T> {
    /// The kernel, unless it holds the user's own code.
    pub fn built_in(&self) -> Option<AnyKernel> {
        self.for_inputs().filter(SharedKernel::is_built_in).map(AnyKernel)
    }
}

impl Spec {
    /// The kernel of this name and these parameters.
    pub fn kernel(&self) -> Result<AnyKernel> {
        Named::read(self).map(|named| AnyKernel(SharedKernel::Named(named)))
    }
}

impl Default for AnyKernel {
    fn default() -> Self {
        Self(SharedKernel::new(Rbf::default()))
    }
}

impl FromStr for AnyKernel {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let kernel = parse::kernel(text)?;
        kernel.validate().map(|()| Self(kernel))
    }
}

impl fmt::Display for AnyKernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0.spec().unwrap_or_default())
    }
}

impl fmt::Debug for AnyKernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "AnyKernel({self})")
    }
}

impl PartialEq for AnyKernel {
    fn eq(&self, other: &Self) -> bool {
        self.0.spec() == other.0.spec()
    }
}

impl Serialize for AnyKernel {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for AnyKernel {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(D::Error::custom)
    }
}
