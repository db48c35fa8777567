//! A built-in kernel chosen at run time.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::combined::delegate_kernel;
use super::expression::as_factor;
use super::{Rbf, parse};
use crate::{Error, Kernel, Point, Result, ScaleKind, SharedKernel, Spec, error};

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
        let mut spec = self.simple_spec().ok_or_else(|| {
            error!(
                Parameter,
                "{name:?} cannot be set on the combined kernel {}",
                crate::text::brief(self)
            )
        })?;
        if self.known_properties().scale.is_some_and(|scale| scale.kind == ScaleKind::Gamma) {
            spec = spec.with("gamma", None).with("sigma", None);
        } else if matches!(name, "p" | "q") {
            spec = spec.with("p", None).with("q", None);
        }
        spec.with(name, value).to_string().parse()
    }

    /// The terms of a sum, each as its factor and its kernel.
    pub(crate) fn read_terms(text: &str) -> Result<Vec<(f64, Self)>> {
        Ok(parse::terms(text)?.into_iter().map(|(factor, kernel)| (factor, Self(kernel))).collect())
    }

    /// The text that [`Self::read_terms`] reads.
    pub(crate) fn print_terms(terms: &[(f64, Self)]) -> String {
        let term = |(factor, kernel): &(f64, Self)| match factor {
            1.0 => as_factor(kernel.to_string()),
            _ => format!("{} * {}", crate::spec::shortest(*factor), as_factor(kernel.to_string())),
        };
        Vec::from_iter(terms.iter().map(term)).join(" + ")
    }

    /// The name and parameters, unless this is a combination of kernels.
    #[doc(hidden)]
    pub fn simple_spec(&self) -> Option<Spec> {
        self.to_string().parse().ok()
    }
}

impl Kernel for AnyKernel {
    delegate_kernel!(Point);
}

impl Default for AnyKernel {
    fn default() -> Self {
        Self(Arc::new(Rbf::default()))
    }
}

impl FromStr for AnyKernel {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let kernel = parse::expression(text)?;
        kernel.validate()?;
        Ok(Self(kernel))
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
