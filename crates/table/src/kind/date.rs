//! Dates and times.

use crate::text::is_digits;

/// Whether a cell starts as `2024-01-31`, `1/2/24`, `31.01.2024` or `12:30` does.
pub(super) fn is_date(cell: &str) -> bool {
    let start = cell.split([' ', 'T']).next().unwrap_or(cell);
    let parts = |separator: char| Vec::from_iter(start.split(separator));
    let are_digits = |parts: &[&str]| parts.iter().all(|part| is_digits(part) && part.len() <= 4);
    let is_day = |separator: char| match &parts(separator)[..] {
        parts @ [_, _, year] => are_digits(parts) && (separator != '.' || year.len() == 4),
        _ => false,
    };
    ['-', '/', '.'].into_iter().any(is_day)
        || parts(':').get(..2).is_some_and(|time| are_digits(time) && time[1].len() == 2)
}
