//! Columns of numbers: their shared unit, their decimal mark, and the words among them.

use std::collections::BTreeMap;

use rkbs_kernel::{Decimal, Reading, Setting, error};

use super::amount::{Amount, flag, is_currency};
use super::cells::{Cells, Stray, Word, distinct, prevail};
use crate::conventions::Conventions;
use crate::text::{finite, is_missing, quoted};

/// A unit of letters needs this many different numbers, since `1Story` and `2Story` are levels.
const LEAST_MEASURES: usize = 3;
/// It must be this many times as common as bare numbers, which `500` beside `2k` shows to differ.
const UNITS_PER_BARE_NUMBER: usize = 9;

/// The value of a number with either decimal mark, or of a flag.
pub fn as_number(cell: &str) -> Option<f64> {
    match cell.contains([',', '−']) {
        true => finite(&plain(cell)),
        false => finite(cell).or_else(|| flag(cell)),
    }
}

/// The value of a cell in whatever unit. The mark counts only in doubt.
pub fn as_amount(cell: &str, mark: Decimal) -> Option<f64> {
    Amount::parse(cell)?.value(mark)
}

/// The cell with a decimal point and a plain minus sign.
pub(crate) fn plain(cell: &str) -> String {
    cell.replace(',', ".").replace('−', "-")
}

/// Whether a cell is meant as a number or a flag, though perhaps not a finite one.
pub fn is_numeric(cell: &str) -> bool {
    let is_bare = || Amount::parse(cell).is_some_and(|amount| amount.unit.is_empty());
    !is_missing(cell) && (cell.parse::<f64>().is_ok() || (!cell.contains([' ', '(']) && is_bare()))
}

/// What a table says of the decimal mark of a column whose own cells leave it open.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Surroundings {
    /// Whether some column shows a decimal point, and whether some shows a comma.
    pub shown: [bool; 2],
    pub delimiter: Option<char>,
}

impl Surroundings {
    pub fn observe(&mut self, column: &Numbers) {
        self.shown = [0, 1].map(|mark| self.shown[mark] || column.shown[mark]);
    }
}

/// A column's words as numbers.
pub(crate) struct Numbers {
    /// For each word, its amount if it is one in the column's unit.
    amounts: Vec<Option<Amount>>,
    pub unit: Option<String>,
    /// Whether some cell shows a decimal point, and whether some shows a comma.
    pub shown: [bool; 2],
}

impl Numbers {
    /// Reads the words in the unit of an earlier reading, or else in the one that they share.
    pub fn new(cells: &Cells<'_>, earlier: Option<&Reading>) -> Self {
        let mut amounts = Vec::from_iter(cells.words.iter().map(|word| Amount::parse(word.text)));
        let unit = match earlier.and_then(|reading| reading.unit.clone()) {
            None => shared_unit(cells, &amounts).filter(|it| earlier.is_none() || is_currency(it)),
            known => known,
        };
        for amount in &mut amounts {
            amount.take_if(|it| !it.unit.is_empty() && Some(&it.unit) != unit.as_ref());
        }
        let shows = |mark| amounts.iter().flatten().any(|it| it.shown_mark() == Some(mark));
        let shown = [cells.column.has_point || shows(Decimal::Point), shows(Decimal::Comma)];
        Self { amounts, unit, shown }
    }

    /// The words that are no numbers.
    pub fn others<'a>(&self, cells: &'a Cells<'_>) -> impl Iterator<Item = &'a Word<'a>> {
        cells.words.iter().zip(&self.amounts).filter(|it| it.1.is_none()).map(|it| it.0)
    }

    /// Whether the column is one of numbers, whatever words it has too.
    pub fn prevail(&self, cells: &Cells<'_>) -> bool {
        let others = self.others(cells).count();
        if others == 0 {
            return true;
        }
        let values = self.values(Decimal::Point);
        let different = distinct(cells.parsed().chain(values.into_iter().flatten()));
        let (filled, words) =
            (cells.filled(), self.others(cells).map(|it| it.cells).sum::<usize>());
        prevail(different, others, filled - words, filled)
    }

    /// The value of each word.
    pub fn values(&self, mark: Decimal) -> Vec<Option<f64>> {
        self.amounts.iter().map(|amount| amount.as_ref()?.value(mark)).collect()
    }

    /// Takes amounts with a unit as words.
    pub fn forget_unit(&mut self) {
        self.unit = None;
        for amount in &mut self.amounts {
            amount.take_if(|it| !it.unit.is_empty());
        }
    }

    /// The value of each word, in the style that this adds to the column's reading.
    pub fn read(
        &self,
        cells: &Cells<'_>,
        reading: &mut Reading,
        conventions: &Conventions,
        around: Surroundings,
    ) -> Result<Vec<Option<f64>>, Stray> {
        let mark = self.mark(cells, conventions.decimal.or(reading.decimal), around)?;
        // Plain numbers give the same model from a file as from a source that holds them parsed.
        let is_plain = mark == Some(Decimal::Point)
            && around.delimiter != Some(';')
            && !cells.words.iter().any(|word| word.text.contains(','));
        reading.decimal = mark.filter(|_| !is_plain || reading.decimal.is_some());
        reading.unit.clone_from(&self.unit);
        Ok(self.values(mark.unwrap_or(Decimal::Point)))
    }

    /// The column's decimal mark, if anything tells it. One that is `known` yields to the cells.
    fn mark(
        &self,
        cells: &Cells<'_>,
        known: Option<Decimal>,
        around: Surroundings,
    ) -> Result<Option<Decimal>, Stray> {
        let told = sole(self.shown).or(known);
        let pairs = cells.words.iter().zip(&self.amounts);
        let doubtful = pairs.filter(|it| it.1.as_ref().is_some_and(Amount::is_doubtful));
        let doubtful = Vec::from_iter(doubtful.map(|it| it.0));
        let Some(first) = doubtful.first().filter(|_| told.is_none()) else { return Ok(told) };
        let has_commas = first.text.contains(',');
        let is_uniform = self.shown == [false; 2]
            && doubtful.iter().all(|word| word.text.contains(',') == has_commas);
        let inferred = is_uniform.then(|| self.infer(cells, &doubtful, around)).flatten();
        inferred.map(Some).ok_or_else(|| {
            let (cell, mark) = (quoted(first.text), if has_commas { "comma" } else { "point" });
            let fault = error!(Data, "the {mark} in {cell} may mark decimals or thousands")
                .hint((
                    ("say which with ", Setting::Decimal.to("point")),
                    " or ",
                    Setting::Decimal.to("comma"),
                ))
                .hint("write the column as plain numbers");
            Stray { row: first.row, fault }
        })
    }

    /// The mark of a column in which every separator is the same, and has three digits after it.
    fn infer(
        &self,
        cells: &Cells<'_>,
        doubtful: &[&Word<'_>],
        around: Surroundings,
    ) -> Option<Decimal> {
        let has_commas = doubtful[0].text.contains(',');
        let if_thousands = if has_commas { Decimal::Point } else { Decimal::Comma };
        let whole = self.amounts.iter().flatten().filter(|amount| !amount.is_doubtful());
        let whole = cells.parsed().chain(whole.filter_map(|it| it.value(Decimal::Point)));
        let hundreds = whole.clone().map(f64::abs).filter(|size| *size >= 100.0);
        let goes_on_from_hundreds =
            distinct(hundreds.clone()) > 1 && hundreds.clone().all(|size| size < 1000.0);
        let is_padded = |word: &&Word<'_>| {
            word.text.trim_end_matches(|c: char| !c.is_ascii_digit()).ends_with('0')
        };
        // Whatever wrote 1.06 as `1.060` would have written 480 as `480.000`.
        if goes_on_from_hundreds && doubtful.iter().any(is_padded) {
            return Some(if_thousands);
        }
        let is_money = self.unit.as_deref().is_some_and(is_currency);
        sole(around.shown).or(match (has_commas, around.delimiter) {
            (true, Some(';')) => (!goes_on_from_hundreds && !is_money).then_some(Decimal::Comma),
            (true, Some(',')) => Some(Decimal::Point),
            (true, _) => (goes_on_from_hundreds || is_money).then_some(Decimal::Point),
            (false, Some(';')) => None,
            (false, _) => (!goes_on_from_hundreds).then_some(Decimal::Point),
        })
    }
}

fn sole(shown: [bool; 2]) -> Option<Decimal> {
    match shown {
        [true, false] => Some(Decimal::Point),
        [false, true] => Some(Decimal::Comma),
        _ => None,
    }
}

/// The commonest unit, if it is a currency or most cells have it.
fn shared_unit(cells: &Cells<'_>, amounts: &[Option<Amount>]) -> Option<String> {
    let mut counts = BTreeMap::<&str, (usize, usize)>::new();
    for (word, amount) in cells.words.iter().zip(amounts) {
        let Some(amount) = amount else { continue };
        let (count, different) = counts.entry(&amount.unit).or_default();
        *count += word.cells;
        *different += 1;
    }
    let bare = counts.remove("").map_or(0, |it| it.0);
    let (unit, (count, different)) = counts.into_iter().max_by_key(|it| it.1)?;
    let is_usual = 2 * count > cells.filled();
    let is_measure = different >= LEAST_MEASURES
        && count >= UNITS_PER_BARE_NUMBER * (bare + cells.parsed().count());
    (is_currency(unit) || (is_usual && (unit == "%" || is_measure))).then(|| unit.into())
}
