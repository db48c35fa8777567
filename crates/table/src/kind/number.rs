//! Numbers, with a decimal point or a decimal comma, and flags.

use rkbs_kernel::{Error, error};

use crate::text::{finite, is_digits, is_missing, quoted};

/// How the numbers of one table are written. Commas are read only where no number has a point,
/// since one of the two would then separate thousands.
#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    /// Whether a comma is known to be a decimal mark, even in `1,234`.
    pub comma_is_decimal: bool,
    /// Whether some number has a decimal point.
    pub has_points: bool,
}

impl Style {
    /// Learns from a cell such as `0,5`, which rules out thousands.
    pub fn observe(&mut self, cell: &str) {
        self.comma_is_decimal = self.comma_is_decimal
            || (cell.contains(',') && as_number(cell).is_some() && !is_grouped(cell, false));
    }

    /// The value of a cell in this style.
    pub fn parse(self, cell: &str) -> Option<f64> {
        let takes_commas = self.comma_is_decimal && !self.has_points;
        (takes_commas || !cell.contains(',')).then(|| as_number(cell)).flatten()
    }

    /// Why a cell that is no gap has no value.
    pub fn fault(self, cell: &str) -> Error {
        let fault = |trouble: &str| error!(Data, "{} {trouble}", quoted(cell));
        if self.comma_is_decimal && as_number(cell).is_some() {
            fault("has a comma where other numbers have points, so one may separate thousands")
                .hint("save the numbers in one style")
        } else if is_grouped(cell, true) {
            fault("may hold a thousands separator").hint("save the numbers without one")
        } else if is_amount(cell) {
            fault("has brackets, a symbol or a misplaced sign").hint("save plain numbers")
        } else {
            fault("is not a finite number")
        }
    }
}

/// The value of a number with either decimal mark, or of a flag.
pub fn as_number(cell: &str) -> Option<f64> {
    match cell.contains([',', '−']) {
        true => finite(&plain(cell)),
        false => finite(cell).or_else(|| flag(cell)),
    }
}

/// The cell with a decimal point and a plain minus sign.
pub fn plain(cell: &str) -> String {
    cell.replace(',', ".").replace('−', "-")
}

/// Whether a cell is meant as a number or a flag, though perhaps not one that can be used.
pub fn is_numeric(cell: &str) -> bool {
    !is_missing(cell)
        && (cell.parse::<f64>().is_ok() || as_number(cell).is_some() || is_grouped(cell, false))
}

/// Whether a cell is a number in a form that is not read, such as `5%`, `(5)` or `1,234`.
pub(crate) fn is_amount(cell: &str) -> bool {
    let bare = cell.trim_matches(|c: char| c.is_whitespace() || "()-%$€£¥".contains(c));
    as_number(bare).is_some() || is_grouped(bare, true)
}

fn flag(cell: &str) -> Option<f64> {
    ["false", "true"].iter().position(|word| word.eq_ignore_ascii_case(cell)).map(|at| at as f64)
}

/// Whether the digits come in threes, as in `1,234`, `1.234,5` or `1'234`.
fn is_grouped(cell: &str, by_spaces_too: bool) -> bool {
    let is_separator = |c| ",.'\u{a0}\u{202f}".contains(c) || (by_spaces_too && c == ' ');
    let mut groups = cell.trim_start_matches(['+', '-', '−']).split(is_separator);
    groups.clone().all(is_digits)
        && groups.next().is_some_and(|first| first.len() <= 3 && !first.starts_with('0'))
        && groups.next().is_some_and(|second| second.len() == 3)
}
