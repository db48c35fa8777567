//! One cell as an amount: a number with separators, a sign or brackets, and a currency or unit.

use rkbs_kernel::Decimal;

use crate::text::{finite, is_digits};

const CURRENCY_SIGNS: &str = "$€£¥₹₩₽₺₪₫₱₦฿¢￥";
const CURRENCY_CODES: [&str; 12] =
    ["usd", "eur", "gbp", "chf", "jpy", "cny", "inr", "cad", "aud", "rs", "rs.", "kr"];
/// Besides a point or a comma, these may separate thousands.
const GROUP_MARKS: &str = "'’ \u{a0}\u{202f}\u{2009}";
const MINUS: [char; 2] = ['-', '−'];
const LONGEST_UNIT: usize = 12;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Amount {
    /// The value if the decimal mark is a point, and if it is a comma. At least one is there.
    values: [Option<f64>; 2],
    /// In lower case, and empty for a bare number.
    pub unit: String,
}

impl Amount {
    pub fn parse(cell: &str) -> Option<Self> {
        if !may_be_grouped(cell)
            && let Some(number) = finite(cell).or_else(|| flag(cell))
        {
            let with_comma = (!cell.contains('.')).then_some(number);
            return Some(Self { values: [Some(number), with_comma], unit: String::new() });
        }
        let (before, digits, after) = split(cell)?;
        let (is_negative, unit) = sign_and_unit(before, after)?;
        let signed = |value: f64| if is_negative { -value } else { value };
        let values = [('.', ','), (',', '.')].map(|marks| magnitude(digits, marks).map(signed));
        values.iter().any(Option::is_some).then_some(Self { values, unit })
    }

    /// The decimal mark, if the cell can be read with one alone.
    pub fn shown_mark(&self) -> Option<Decimal> {
        match self.values {
            [_, None] => Some(Decimal::Point),
            [None, _] => Some(Decimal::Comma),
            _ => None,
        }
    }

    /// Whether the value depends on the decimal mark, as that of `1,234` does.
    pub fn is_doubtful(&self) -> bool {
        matches!(self.values, [Some(one), Some(other)] if one != other)
    }

    /// The value, for which the mark counts only in doubt.
    pub fn value(&self, mark: Decimal) -> Option<f64> {
        let [point, comma] = self.values;
        if mark == Decimal::Point { point.or(comma) } else { comma.or(point) }
    }
}

/// Whether a plain number's point may separate thousands, as in `1.060`.
#[inline]
pub fn may_be_grouped(cell: &str) -> bool {
    cell.bytes().nth_back(3) == Some(b'.') && is_grouped(cell.trim_start_matches(['+', '-']), '.')
}

pub(super) fn is_currency(unit: &str) -> bool {
    let country = unit.strip_suffix(|c| CURRENCY_SIGNS.contains(c));
    country.is_some_and(|it| it.len() <= 2 && it.bytes().all(|byte| byte.is_ascii_alphabetic()))
        || CURRENCY_CODES.contains(&unit)
}

pub(crate) fn flag(cell: &str) -> Option<f64> {
    ["false", "true"].iter().position(|word| word.eq_ignore_ascii_case(cell)).map(|at| at as f64)
}

/// What stands before the number, its digits with their marks and exponent, and what follows.
fn split(cell: &str) -> Option<(&str, &str, &str)> {
    let first = cell.find(|c: char| c.is_ascii_digit())?;
    let before = &cell[..first];
    let has_no_units_digit = |rest: &&str| !rest.ends_with(char::is_alphabetic);
    let before = before.strip_suffix(['.', ',']).filter(has_no_units_digit).unwrap_or(before);
    let rest = &cell[before.len()..];
    let is_inner = |c: char| c.is_ascii_digit() || ".,".contains(c) || GROUP_MARKS.contains(c);
    let run = &rest[..rest.find(|c| !is_inner(c)).unwrap_or(rest.len())];
    let (digits, after) = rest.split_at(run.trim_end_matches(|c: char| !c.is_ascii_digit()).len());
    let has_exponent = after.strip_prefix(['e', 'E']).is_some_and(|it| it.parse::<i16>().is_ok());
    Some(if has_exponent { (before, rest, "") } else { (before, digits, after) })
}

fn sign_and_unit(before: &str, after: &str) -> Option<(bool, String)> {
    let is_bracketed = before.contains('(') && after.contains(')');
    let [before, after] = [(before, '('), (after, ')')]
        .map(|(text, bracket)| text.replacen(bracket, "", is_bracketed.into()).to_lowercase());
    let trailing = after.trim().strip_suffix(MINUS);
    let negations =
        before.matches(MINUS).count() + usize::from(is_bracketed) + usize::from(trailing.is_some());
    let currency = before.replacen(['+', '-', '−'], "", 1);
    let (currency, unit) = (currency.trim(), trailing.unwrap_or(&after).trim());
    let is_sound = negations <= 1
        && (currency.is_empty() || currency == "%" || is_currency(currency))
        && (unit.is_empty() || is_unit(unit));
    is_sound.then(|| (negations == 1, [currency, unit].concat()))
}

fn is_unit(text: &str) -> bool {
    let is_symbol = |c: char| c.is_alphabetic() || "%‰°/".contains(c) || CURRENCY_SIGNS.contains(c);
    let without_power = text.strip_suffix(['2', '3', '²', '³']).unwrap_or(text);
    text.chars().count() <= LONGEST_UNIT
        && without_power.contains(|c| c != '/' && is_symbol(c))
        && without_power.starts_with(is_symbol)
        && without_power.chars().all(|c| is_symbol(c) || ". ".contains(c))
}

fn magnitude(digits: &str, (decimal, other): (char, char)) -> Option<f64> {
    let (whole, fraction) = digits.split_once(decimal).unwrap_or((digits, ""));
    let whole = match whole.chars().find(|&c| c == other || GROUP_MARKS.contains(c)) {
        Some(mark) => is_grouped(whole, mark).then(|| whole.replace(mark, ""))?,
        None => whole.to_owned(),
    };
    finite(&if fraction.is_empty() { whole } else { format!("{whole}.{fraction}") })
}

/// Whether digits come in threes, or as in India's `12,34,567`.
fn is_grouped(whole: &str, mark: char) -> bool {
    let mut groups = whole.split(mark);
    let are_all = |size| groups.clone().skip(1).all(|group| group.len() == size);
    let are_threes = are_all(3);
    groups.clone().all(is_digits)
        && groups.next().is_some_and(|first| first.len() <= 3 && !first.starts_with('0'))
        && groups.next_back().is_some_and(|last| last.len() == 3)
        && (are_threes || (mark == ',' && groups.all(|group| group.len() == 2)))
}
