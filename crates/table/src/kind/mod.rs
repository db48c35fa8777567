//! The rules for each kind of column, and the order in which they are asked.

mod category;
mod date;
pub(crate) mod id;
pub mod number;

use number::Style;
use rkbs_kernel::{Error, Kind};

use crate::column::Column;

/// A column whose kind is decided.
pub(crate) struct Typed {
    pub kind: Kind,
    /// Numbers, or positions among the levels. A gap is NaN.
    pub values: Vec<f64>,
    pub levels: Option<Vec<String>>,
}

/// A cell that its column cannot hold.
pub(crate) struct Stray {
    pub row: usize,
    pub fault: Error,
}

/// Decides what a column holds. With `words_are_gaps`, a word among numbers is no stray.
pub(crate) fn decide(
    mut column: Column,
    style: Style,
    words_are_gaps: bool,
) -> Result<Typed, Stray> {
    let mut values = std::mem::take(&mut column.numbers);
    let mut words = Vec::new();
    for (row, word) in column.words() {
        match column.may_be_numbers().then(|| style.parse(word)).flatten() {
            Some(number) => values[row] = number,
            None => words.push((row, word)),
        }
    }
    let coded = category::Coded::new(&words);
    let holds_numbers = match column.declared {
        None => words.is_empty() || !coded.outweighs(&values),
        Some(declared) => declared == Kind::Number,
    };
    let levels = if holds_numbers {
        let is_stray = |(_, word): &&(usize, &str)| !words_are_gaps || number::is_amount(word);
        if let Some(&(row, word)) = words.iter().find(is_stray) {
            return Err(Stray { row, fault: style.fault(word) });
        }
        None
    } else {
        Some(coded.into_levels(&mut values))
    };
    let filled = values.iter().filter(|value| !value.is_nan()).count();
    let kind = match &levels {
        _ if filled == 0 => Kind::Text,
        None => Kind::Number,
        Some(_) if column.declared == Some(Kind::Category) => Kind::Category,
        Some(levels) if levels.iter().all(|level| date::is_date(level)) => Kind::Date,
        Some(levels) if id::hardly_repeats(levels.len(), filled) => Kind::Text,
        Some(_) => Kind::Category,
    };
    Ok(Typed { kind, values, levels })
}
