//! Range checks for parameters, so that every message reads alike.

use crate::{Phrase, Result, ensure};

/// Refuses NaN and the infinities.
pub fn finite(name: impl Into<Phrase>, value: f64) -> Result<()> {
    within(name, value, true, "finite")
}

/// Refuses anything but a finite number above zero.
pub fn positive(name: impl Into<Phrase>, value: f64) -> Result<()> {
    within(name, value, value > 0.0, "positive and finite")
}

/// Refuses anything but a finite number from zero up.
pub fn non_negative(name: impl Into<Phrase>, value: f64) -> Result<()> {
    within(name, value, value >= 0.0, "finite and not negative")
}

fn within(name: impl Into<Phrase>, value: f64, holds: bool, range: &str) -> Result<()> {
    let holds = holds && value.is_finite();
    ensure!(holds, Parameter, (name, format!(" must be {range}, but is {value:?}")));
    Ok(())
}
