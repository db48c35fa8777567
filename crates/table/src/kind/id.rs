//! Columns that name their rows, and measure nothing.

use super::cells::distinct;

/// Cells are all but unique if they have this many different values for each, and are enough.
const UNIQUE_SHARE: f64 = 0.9;
const UNIQUE_CELLS: usize = 3;
/// Fewer numbers may differ, or count up, by chance.
const LEAST_NUMBERS: usize = 20;
/// The last words of the names of IDs, and names that are an ID's only when they stand alone.
const ID_ENDINGS: [&str; 7] = ["id", "uid", "key", "no", "nr", "nbr", "number"];
const ID_NAMES: [&str; 8] = ["index", "idx", "row", "rowid", "rownum", "rownames", "serial", "#"];
/// Words in the names of quantities that often rise in steps of one.
const STEPPED: [&str; 16] = [
    "year", "quarter", "month", "week", "day", "hour", "minute", "second", "time", "period",
    "step", "epoch", "age", "rank", "t", "x",
];

pub(super) fn hardly_repeats(distinct: usize, cells: usize) -> bool {
    cells >= UNIQUE_CELLS && distinct as f64 >= UNIQUE_SHARE * cells as f64
}

/// Whether numbers, or the codes of their levels, are IDs: they hardly repeat under an ID's name,
/// or they number the rows in a table's first column.
pub(crate) fn is_id(name: &str, values: &[f64], is_first: bool) -> bool {
    let words = words(name);
    let is_named = match &words[..] {
        [only] if ID_NAMES.contains(&only.as_str()) => true,
        // NO is also nitric oxide.
        [only] if only == "no" => false,
        [.., last] => ID_ENDINGS.contains(&last.as_str()) && !is_stepped(name),
        [] => false,
    };
    let filled = values.iter().copied().filter(|value| !value.is_nan());
    let is_unique = || {
        let count = filled.clone().count();
        count >= LEAST_NUMBERS
            && filled.clone().all(|value| value.fract() == 0.0)
            && hardly_repeats(distinct(filled.clone()), count)
    };
    (is_named && is_unique())
        || (is_first && counts_rows(name, values) && [0.0, 1.0].contains(&values[0]))
}

/// Whether whole numbers rise, nearly always by one, and their name does not explain it.
pub(crate) fn counts_rows(name: &str, values: &[f64]) -> bool {
    let steps = || values.windows(2).map(|two| two[1] - two[0]);
    values.len() >= LEAST_NUMBERS
        && values.iter().all(|value| value.fract() == 0.0)
        && steps().all(|step| step >= 1.0)
        && 10 * steps().filter(|&step| step > 1.0).count() <= values.len()
        && !is_stepped(name)
}

fn is_stepped(name: &str) -> bool {
    words(name).iter().any(|word| STEPPED.contains(&word.strip_suffix('s').unwrap_or(word)))
}

/// The words of a name such as `store_id` or `PassengerId`, in lower case.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for c in name.chars() {
        if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(c);
    }
    let words = spaced.split(['_', ' ', '.', '-']).filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}
