//! The rules for a column of labels, which files and data frames share.

use std::collections::HashMap;

use rkbs_kernel::{Decimal, Reading, Result, Setting, Warning, WarningKind, ensure};

use crate::column::Column;
use crate::conventions::Conventions;
use crate::kind::category;
use crate::kind::cells::Cells;
use crate::kind::number::{Numbers, Surroundings, as_amount};
use crate::text::{is_missing, quoted};

/// The words for a missing value that are also names: North America, "not applicable", the null
/// hypothesis.
const NAMES_TOO: [&str; 5] = ["NA", "N/A", "n/a", "null", "NULL"];
/// Fewer labels may all differ by design.
const LEAST_IDS: usize = 10;
/// Labels name their rows if there are this many different ones for each row.
const ID_SHARE: f64 = 0.9;

/// Whether a word for a missing value may also be the name of a class.
pub fn may_name_class(word: &str) -> bool {
    NAMES_TOO.contains(&word)
}

/// If such a word stands among labels that are words too, it is a class, and this note says so.
pub fn missing_word_as_class(labels: &[&str]) -> Option<Warning> {
    let word = labels.iter().find(|label| may_name_class(label))?;
    let others = labels.iter().filter(|label| !is_missing(label));
    let numbers = others.clone().filter(|label| as_amount(label, Decimal::Point).is_some()).count();
    let note = format!("the label {} is taken as a class", quoted(word));
    (2 * numbers < others.count()).then(|| Warning::new(WarningKind::Assumption, note))
}

/// For each label, the position of the first that is the same level of a category.
pub fn first_alike(labels: &[&str]) -> Vec<usize> {
    let mut column = Column::cells("", labels);
    let cells = Cells::new(&mut column, &without_missing_words());
    let names = category::levels(&cells);
    let mut firsts = HashMap::new();
    let levels = cells.into_levels(&names).0.into_iter().enumerate();
    levels.map(|(row, level)| *firsts.entry(level.to_bits()).or_insert(row)).collect()
}

/// The value of each label by the rules for a feature, or NaN.
pub fn values(labels: &[&str]) -> Result<Vec<f64>> {
    let (mut column, conventions) = (Column::cells("", labels), Conventions::default());
    let cells = Cells::new(&mut column, &conventions);
    let (mut reading, around) = (Reading::default(), Surroundings::default());
    let values = Numbers::new(&cells, None).read(&cells, &mut reading, &conventions, around);
    Ok(cells.into_values(&values.map_err(|stray| stray.fault)?))
}

fn without_missing_words() -> Conventions {
    Conventions { missing_words: Some(Vec::new()), ..Conventions::default() }
}

/// Refuses classes that are about as many as their rows.
pub fn check_classes(classes: usize, rows: usize, column: Option<&str>) -> Result<()> {
    ensure!(
        rows < LEAST_IDS || (classes as f64) < ID_SHARE * rows as f64,
        Data,
        "the label{} differs in {}every row, so it holds no classes",
        column.map(|name| format!(", {},", quoted(name))).unwrap_or_default(),
        if classes < rows { "nearly " } else { "" },
        hint = ("choose another with ", Setting::Label)
    );
    Ok(())
}
