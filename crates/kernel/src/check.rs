//! Range checks for parameters, so that every message reads alike.

use crate::{Result, ensure};

/// Refuses NaN and the infinities.
pub fn finite(name: &str, value: f64) -> Result<()> {
    ensure!(value.is_finite(), Parameter, "{name} must be finite, but is {value:?}");
    Ok(())
}

/// Refuses anything but a finite number above zero.
pub fn positive(name: &str, value: f64) -> Result<()> {
    let holds = value.is_finite() && value > 0.0;
    ensure!(holds, Parameter, "{name} must be positive and finite, but is {value:?}");
    Ok(())
}

/// Refuses anything but a finite number from zero up.
pub fn non_negative(name: &str, value: f64) -> Result<()> {
    let holds = value.is_finite() && value >= 0.0;
    ensure!(holds, Parameter, "{name} must be finite and not negative, but is {value:?}");
    Ok(())
}
