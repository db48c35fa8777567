//! Columns and numbers as a message shows them.

use rkbs_kernel::Schema;

/// A feature's name, or else its position in the file.
pub(super) fn column(schema: &Schema, feature: usize) -> String {
    let position = schema.positions.as_ref().and_then(|places| places.features.get(feature));
    match schema.feature_names.as_ref().and_then(|names| names.get(feature)) {
        Some(name) => format!("{name:?}"),
        None => position.unwrap_or(&feature).saturating_add(1).to_string(),
    }
}

/// A number rounded to six significant digits.
pub fn number(value: f64) -> String {
    let rounded: f64 = format!("{value:.5e}").parse().unwrap_or(value);
    match rounded == 0.0 || (1e-4..1e9).contains(&rounded.abs()) {
        true => (rounded + 0.0).to_string(),
        false => format!("{rounded:e}"),
    }
}

/// Such as `C=10, gamma=0.5`.
pub fn parameters(all: &[(String, f64)]) -> String {
    Vec::from_iter(all.iter().map(|(name, value)| format!("{name}={}", number(*value)))).join(", ")
}
