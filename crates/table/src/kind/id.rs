//! Columns that name their rows, and measure nothing.

/// Text is all but unique if it has this many different values for each cell, and enough cells.
const UNIQUE_SHARE: f64 = 0.9;
const UNIQUE_CELLS: usize = 3;
/// Fewer rows may count up by chance.
const LEAST_COUNTED_ROWS: usize = 10;

pub(super) fn hardly_repeats(distinct: usize, cells: usize) -> bool {
    cells >= UNIQUE_CELLS && distinct as f64 >= UNIQUE_SHARE * cells as f64
}

/// Why a column of numbers seems to measure nothing, if it does.
pub(crate) fn suspicion(name: &str, values: &[f64]) -> Option<&'static str> {
    if values.iter().any(|value| value.fract().abs() > 0.0) {
        return None;
    }
    let last_word = name.rsplit(['_', ' ', '.', '-']).next()?.to_lowercase();
    let stem = name.strip_suffix("Id").or(name.strip_suffix("ID"));
    match &*last_word {
        _ if counts_rows(values) => Some("counts the rows"),
        "date" | "timestamp" => Some("looks like a date"),
        "id" => Some("looks like an ID"),
        _ => stem?.ends_with(char::is_lowercase).then_some("looks like an ID"),
    }
}

/// Whether whole numbers rise, and nearly always by one.
fn counts_rows(values: &[f64]) -> bool {
    let steps = || values.windows(2).map(|two| two[1] - two[0]);
    values.len() >= LEAST_COUNTED_ROWS
        && steps().all(|step| step >= 1.0)
        && 10 * steps().filter(|&step| step > 1.0).count() <= values.len()
}
