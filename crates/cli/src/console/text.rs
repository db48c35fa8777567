//! Text that is safe and tidy in a terminal.

use std::path::Path;

use rkbs_output::text::printable;
use rkbs_solver::notes::number;
use unicode_width::UnicodeWidthStr;

/// What to call an input in a picture.
pub fn name(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if path == "-" { "standard input".into() } else { name.into() }
}

/// A SPEC with its parameters rounded, for a caption or a table.
pub fn rounded(spec: &str) -> String {
    let round = |piece: &str| {
        let (value, separator) = piece.split_at(piece.trim_end_matches([',', ' ', ')']).len());
        value.parse().map_or_else(|_| piece.into(), |value| number(value) + separator)
    };
    spec.split_inclusive(['=', ',', ' ']).map(round).collect()
}

/// Lines up printable cells: the first `left` columns to the left, the others to the right.
pub fn table(rows: &[Vec<String>], left: usize) -> String {
    let rows: Vec<Vec<String>> =
        rows.iter().map(|row| row.iter().map(|cell| printable(cell).into()).collect()).collect();
    let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for row in &rows {
        widths.iter_mut().zip(row).for_each(|(width, cell)| *width = cell.width().max(*width));
    }
    let mut text = String::new();
    for row in &rows {
        let pad = |(column, cell): (usize, &String)| {
            let room = " ".repeat(widths[column] - cell.width());
            if column < left { format!("{cell}{room}") } else { format!("{room}{cell}") }
        };
        text += row.iter().enumerate().map(pad).collect::<Vec<_>>().join("  ").trim_end();
        text.push('\n');
    }
    text
}
