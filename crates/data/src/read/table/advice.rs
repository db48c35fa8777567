//! What to tell the user about a cell or a row that cannot be read.

use super::layout::Layout;
use super::number::Fault;
use super::record::Record;
use crate::text::quoted;
use rkbs_kernel::{Phrase, Setting};

/// Describes one faulty cell.
pub(super) fn about_cell(layout: &Layout, row: &Record, column: usize, fault: Fault) -> String {
    let cell = quoted(row.cell(column));
    let name = layout.mention(column);
    let trouble = match fault {
        Fault::Missing if layout.values(column).next().is_none() => {
            "the value is missing, as in all the first rows".into()
        }
        Fault::Missing if row.cell(column).is_empty() => "the cell is empty".into(),
        Fault::Missing => format!("{cell} is a missing value"),
        Fault::Word if layout.names.is_some() && layout.width > 2 && !row.has_number() => {
            format!("{cell} is not a number, and the row looks like a second header or a remark")
        }

        Fault::Word => format!("{cell} is not a finite number"),
        Fault::Decorated => format!("{cell} has brackets, a symbol or a misplaced sign"),
        Fault::Grouped => format!("{cell} may hold a thousands separator"),
        Fault::MixedMarks => format!(
            "with {cell} the file has both decimal commas and points, so one may separate \
             thousands"
        ),
    };
    format!("line {}, column {name}: {trouble}", row.line)
}

/// What to do about a faulty cell.
pub(super) fn hints(layout: &Layout, row: &Record, column: usize, fault: Fault) -> Vec<Phrase> {
    let ignore = ("leave out the column with ", Setting::Ignore.to(layout.mention(column))).into();
    let is_first = layout.sample.first().is_some_and(|first| first.line == row.line);
    match fault {
        Fault::Missing if layout.values(column).next().is_none() => vec![ignore],
        Fault::Word if layout.names.is_none() && is_first => {
            vec![("if the row is a header, use ", Setting::Header).into()]
        }
        Fault::Missing | Fault::Word => Vec::new(),
        Fault::Decorated => vec!["save plain numbers".into(), ignore],
        Fault::Grouped => {
            vec!["save the numbers without one and with decimal points".into(), ignore]
        }
        Fault::MixedMarks => vec!["save the numbers in one style".into()],
    }
}

/// Describes a row that is no row of data as a whole, if this is one.
pub(super) fn about_row(layout: &Layout, row: &Record) -> Option<String> {
    if row.len() < layout.width || row.used() > layout.width {
        return Some(about_ragged_row(layout, row));
    }
    let names = layout.names.as_ref().filter(|names| names.len() > 1)?;
    let is_header = names.iter().zip(row.cells()).all(|(name, cell)| name == cell);
    (is_header && !row.has_number()).then(|| format!("line {}: the header comes again", row.line))
}

fn about_ragged_row(layout: &Layout, row: &Record) -> String {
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
