//! The `name:key=value,...` form that names a kernel or a space.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Result, ensure, error};

/// The most bytes of one name with its parameters.
const MAX_LENGTH: usize = 10_000;

/// Keys that give one parameter in two ways.
const ALTERNATIVES: [[&str; 2]; 2] = [["gamma", "sigma"], ["p", "q"]];

/// A name with numeric parameters.
#[derive(Clone, Debug, PartialEq)]
pub struct Spec {
    name: String,
    parameters: Vec<(String, f64)>,
}

impl Spec {
    /// A bare name.
    pub fn new(name: &str) -> Self {
        Self { name: name.into(), parameters: Vec::new() }
    }

    /// The same, with `key` set to the value or, given `None`, left out.
    pub fn with(mut self, key: &str, value: impl Into<Option<f64>>) -> Self {
        self.parameters.retain(|parameter| parameter.0 != key);
        self.parameters.extend(value.into().map(|value| (key.into(), value)));
        self
    }

    /// The part before the colon, in lower case.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Each key with its value.
    pub fn parameters(&self) -> &[(String, f64)] {
        &self.parameters
    }

    /// The value of `key`, if given.
    pub fn get(&self, key: &str) -> Option<f64> {
        self.parameters.iter().find(|parameter| parameter.0 == key).map(|parameter| parameter.1)
    }

    /// Sets each parameter of `start` in turn. Only the `known` keys are allowed.
    pub(crate) fn fill<V>(
        &self,
        start: V,
        known: &[&str],
        set: impl Fn(V, &str, f64) -> Result<V>,
    ) -> Result<V> {
        let name = &self.name;
        if let Some((key, _)) = self.parameters.iter().find(|(key, _)| !known.contains(&&**key)) {
            return Err(unknown_key(name, key, known));
        }
        for [one, other] in ALTERNATIVES {
            let has_both = self.get(one).and(self.get(other)).is_some();
            ensure!(!has_both, Parameter, "{name} takes {one} or {other}, not both");
        }
        self.parameters.iter().try_fold(start, |whole, (key, value)| set(whole, key, *value))
    }
}

pub(crate) fn unknown_key(name: &str, key: &str, known: &[&str]) -> Error {
    let known = if known.is_empty() { "none".into() } else { known.join(", ") };
    let hint = if matches!(key, "p" | "q") { ". An exponent belongs to a space" } else { "" };
    error!(Parameter, "{name} has no parameter {key:?}", hint = format!("it takes {known}{hint}"))
}

/// The value of a key that counts something.
pub(crate) fn whole(key: &str, value: f64) -> Result<u32> {
    let count = value as u32;
    ensure!(f64::from(count) == value, Parameter, "{key} must be a whole number, but is {value:?}");
    Ok(count)
}

impl FromStr for Spec {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (length, most) = (text.len(), MAX_LENGTH);
        ensure!(length <= most, Limit, "a SPEC of {length} bytes is past the limit of {most}");
        let (name, list) = text.split_once(':').unwrap_or((text, ""));
        let mut spec = Self::new(&name.trim().to_lowercase());
        let is_word = spec.name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
        ensure!(
            is_word && !spec.name.is_empty(),
            Parameter,
            "{text:?} is not of the form name or name:key=value,..., such as rbf:gamma=0.5"
        );
        for part in list.split(',').filter(|part| !part.trim().is_empty()) {
            let (key, value) = part.split_once('=').ok_or_else(|| {
                error!(
                    Parameter,
                    "{part:?} in {text:?} is not key=value",
                    hint = "decimals take a point"
                )
            })?;
            let key = key.trim().to_lowercase();
            let number = number(value)
                .ok_or_else(|| error!(Parameter, "{key:?} must be a number, but is {value:?}"))?;
            ensure!(spec.get(&key).is_none(), Parameter, "{text:?} gives {key:?} twice");
            spec.parameters.push((key, number));
        }
        Ok(spec)
    }
}

/// A decimal, or a fraction such as 3/2.
fn number(text: &str) -> Option<f64> {
    let (above, below) = text.split_once('/').unwrap_or((text, "1"));
    Some(above.trim().parse::<f64>().ok()? / below.trim().parse::<f64>().ok()?)
}

/// The shortest text that reads back as `value`.
pub fn shortest(value: f64) -> String {
    let text = format!("{value:?}");
    text.strip_suffix(".0").unwrap_or(&text).into()
}

impl fmt::Display for Spec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        for (index, (key, value)) in self.parameters.iter().enumerate() {
            write!(f, "{}{key}={}", if index == 0 { ':' } else { ',' }, shortest(*value))?;
        }
        Ok(())
    }
}
