//! What to tell the user about a column or cell that is not a number.

use super::layout::{Layout, all_differ};
use super::number::{Fault, flag, is_decorated, is_numeric};
use super::record::Record;
use crate::text::{is_digits, quoted};

/// Describes a column that holds no numbers at all, if this is one.
pub(super) fn about_text_column(layout: &Layout, column: usize) -> Option<String> {
    let values = layout.values(column);
    if values.clone().any(|cell| is_numeric(cell) || flag(cell).is_some()) {
        return None;
    }
    let example = values.clone().next()?;
    let line = layout.sample.iter().find(|row| row.cell(column) == example)?.line;
    let name = layout.mention(column);
    let (kind, alternative) = if is_decorated(example) {
        ("amounts with a symbol", "save them as plain numbers".into())
    } else if is_date(example) {
        ("dates or times", "turn them into numbers".into())
    } else if values.clone().count() > 2 && all_differ(values) {
        ("IDs or free text", format!("make it the label with `label={name}`"))
    } else {
        let encode = "turn it into one column of 0 and 1 for each category";
        ("categories", format!("make it the label with `label={name}`, or {encode}"))
    };
    Some(format!(
        "line {line}, column {name}: {} is not a number, and the column seems to hold {kind}; \
         leave it out with `ignore={name}`, or {alternative}",
        quoted(example)
    ))
}

fn is_date(cell: &str) -> bool {
    let parts = cell.split(['-', '/', '.', ':', ' ', 'T']);
    cell.starts_with(|c: char| c.is_ascii_digit()) && parts.filter(|p| is_digits(p)).count() >= 2
}

/// Warns of a feature whose name and values suggest an ID or a date written as a number.
pub(super) fn about_numeric_id(layout: &Layout, column: usize) -> Option<String> {
    let name = layout.name(column)?;
    let last_word = name.rsplit(['_', ' ', '.', '-']).next()?.to_lowercase();
    let is_date = matches!(&*last_word, "date" | "timestamp");
    let is_id = matches!(&*last_word, "id" | "index" | "#") || name.ends_with("Id");
    let mut values = layout.values(column);
    let suspect = (is_date || (is_id && all_differ(values.clone()))) && values.all(is_digits);
    let name = quoted(name);
    let kind = if is_date { "a date" } else { "an ID" };
    suspect.then(|| {
        format!("column {name} looks like {kind}, yet is used as a feature; `ignore={name}` leaves it out")
    })
}

/// Describes one faulty cell.
pub(super) fn about_cell(layout: &Layout, row: &Record, column: usize, fault: Fault) -> String {
    let cell = quoted(row.cell(column));
    let name = layout.mention(column);
    let trouble = match fault {
        Fault::Missing if layout.values(column).next().is_none() => {
            format!(
                "the value is missing, as in all the first rows (`ignore={name}` leaves out the column)"
            )
        }
        Fault::Missing if row.cell(column).is_empty() => "the cell is empty".into(),
        Fault::Missing => format!("{cell} is a missing value"),
        Fault::Word if layout.names.is_some() && !row.has_number() => {
            format!("{cell} is not a number, and the row looks like a second header or a remark")
        }
        Fault::Word
            if layout.names.is_none()
                && layout.sample.first().is_some_and(|first| first.line == row.line) =>
        {
            format!("{cell} is not a finite number; if the row is a header, use `header`")
        }
        Fault::Word => format!("{cell} is not a finite number"),
        Fault::Decorated => format!(
            "{cell} has brackets, a symbol or a misplaced sign; save plain numbers, or leave out \
             the column with `ignore={name}`"
        ),
        Fault::Grouped => format!(
            "{cell} may hold a thousands separator; save the numbers without one and with decimal \
             points, or leave out the column with `ignore={name}`"
        ),
        Fault::MixedMarks => format!(
            "with {cell} the file has both decimal commas and points, so one may separate \
             thousands; save the numbers in one style"
        ),
    };
    format!("line {}, column {name}: {trouble}", row.line)
}

/// Describes a row of the wrong length.
pub(super) fn about_ragged_row(layout: &Layout, row: &Record) -> String {
    let Layout { width, delimiter, .. } = *layout;
    let cells = row.len();
    let (column, trouble) = match cells < width {
        true => (cells, "the row ends before this column"),
        false => (width, "the row runs past the last column"),
    };
    format!(
        "line {}, column {}: {trouble} (split at {delimiter:?}, it has {cells} of {width} cells)",
        row.line,
        layout.mention(column)
    )
}
