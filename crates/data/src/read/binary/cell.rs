//! Typed values, spelled as the cells of a CSV file.

use rkbs_table::{may_be_grouped, spelled_instant};

pub(super) const NANOS_PER_MILLI: i128 = 1_000_000;
pub(super) const NANOS_PER_DAY: i128 = 86_400_000 * NANOS_PER_MILLI;

pub(super) fn text(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\""))
}

/// The shortest digits that give the value back and cannot pass for thousands. NaN is missing.
pub(super) fn number(number: impl Into<f64> + ToString + Copy) -> String {
    match number.to_string() {
        _ if number.into().is_nan() => String::new(),
        digits if may_be_grouped(&digits) => digits + "0",
        digits => digits,
    }
}

/// So many nanoseconds after the start of 1970.
pub(super) fn instant(nanos: i128) -> String {
    spelled_instant(nanos as f64 / 1e9)
}

/// So many nanoseconds after midnight.
pub(super) fn time_of_day(nanos: i128) -> String {
    instant(nanos).split_once(' ').map_or("00:00:00", |(_, time)| time).into()
}
