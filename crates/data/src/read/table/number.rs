//! Numbers with a decimal point or a decimal comma.

use std::borrow::Cow;

use crate::text::{finite, is_digits, is_missing};

/// Why a cell gives no number.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fault {
    Missing,
    Word,
    /// Digits with separators that may stand for thousands.
    Grouped,
    /// A number with brackets or a symbol, such as `(5)`, `5-` or `5%`.
    Decorated,
    /// A decimal point after decimal commas, or the other way round.
    MixedMarks,
}

/// Reads the numbers of one file, which must all use one decimal mark.
#[derive(Default)]
pub(super) struct Numbers {
    /// Whether a comma is known to be a decimal mark, even in `1,234`.
    comma_is_decimal: bool,
    seen_point: bool,
    seen_comma: bool,
}

impl Numbers {
    pub fn new<'a>(delimiter: char, mut sample: impl Iterator<Item = &'a str>) -> Self {
        let comma_is_decimal = delimiter == ';' || sample.any(proves_decimal_comma);
        Self { comma_is_decimal, ..Self::default() }
    }

    #[inline]
    pub fn parse(&mut self, cell: &str) -> Result<f64, Fault> {
        let value = match finite(cell) {
            Some(value) => value,
            None => self.parse_unusual(cell)?,
        };
        self.seen_point = self.seen_point || cell.contains('.');
        if self.seen_point && self.seen_comma { Err(Fault::MixedMarks) } else { Ok(value) }
    }

    fn parse_unusual(&mut self, cell: &str) -> Result<f64, Fault> {
        let has_comma = cell.contains(',');
        match any_style(cell) {
            Some(_) if has_comma && !self.comma_is_decimal && !proves_decimal_comma(cell) => {
                Err(Fault::Grouped)
            }
            Some(value) => {
                self.seen_comma |= has_comma;
                self.comma_is_decimal |= has_comma;
                Ok(value)
            }
            None if let Some(value) = flag(cell) => Ok(value),
            None if is_missing(cell) => Err(Fault::Missing),
            None if is_grouped(cell, true) => Err(Fault::Grouped),
            None if is_decorated(cell) => Err(Fault::Decorated),
            None => Err(Fault::Word),
        }
    }

    /// A label that is a number in this file's style, respelled so that anyone can parse it.
    pub fn respell<'a>(&mut self, label: &'a str) -> Result<Cow<'a, str>, Fault> {
        if label.contains(',') && !self.comma_is_decimal {
            return Ok(label.into());
        }
        match self.parse(label) {
            Ok(_) if label.contains([',', '−']) => Ok(plain(label).into()),
            Ok(_) | Err(Fault::Word | Fault::Grouped | Fault::Decorated) => Ok(label.into()),
            Err(fault) => Err(fault),
        }
    }
}

/// 1 for true and 0 for false, in any letter case.
pub(super) fn flag(cell: &str) -> Option<f64> {
    ["false", "true"].iter().position(|word| word.eq_ignore_ascii_case(cell)).map(|at| at as f64)
}

/// The cell with a decimal point and a plain minus sign.
fn plain(cell: &str) -> String {
    cell.replace(',', ".").replace('−', "-")
}

fn unsigned(cell: &str) -> &str {
    cell.trim_start_matches(['+', '-', '−'])
}

fn proves_decimal_comma(cell: &str) -> bool {
    cell.contains(',') && any_style(cell).is_some() && !is_grouped(cell, false)
}

pub(super) fn is_decorated(cell: &str) -> bool {
    let bare = cell.trim_matches(|c: char| c.is_whitespace() || "()-%$€£¥".contains(c));
    any_style(bare).is_some() || (bare != cell && is_grouped(bare, true))
}

/// Whether the digits come in threes, as in `1,234`, `1.234,5` or `1'234`.
fn is_grouped(cell: &str, by_spaces_too: bool) -> bool {
    let is_separator = |c| ",.'\u{a0}\u{202f}".contains(c) || (by_spaces_too && c == ' ');
    let mut groups = unsigned(cell).split(is_separator);
    groups.clone().all(is_digits)
        && groups.next().is_some_and(|first| first.len() <= 3 && !first.starts_with('0'))
        && groups.next().is_some_and(|second| second.len() == 3)
}

/// The value of a cell, whichever decimal mark it has.
pub(super) fn any_style(cell: &str) -> Option<f64> {
    finite(&plain(cell))
}

/// Whether a cell is meant as a number, though perhaps not one that can be used.
pub(super) fn is_numeric(cell: &str) -> bool {
    !is_missing(cell)
        && (cell.parse::<f64>().is_ok()
            || !cell.ends_with(',') && any_style(cell).is_some()
            || is_grouped(cell, false))
}
