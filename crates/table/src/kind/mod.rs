//! The rules for each kind of column, and the order in which they are asked.

pub(crate) mod amount;
pub(crate) mod category;
pub(crate) mod cells;
pub(crate) mod date;
pub(crate) mod id;
pub mod number;
mod prose;

use cells::{Cells, Stray, Word};
use date::Dates;
use number::{Numbers, Surroundings};
use rkbs_kernel::{Kind, Reading, error};

use crate::conventions::Conventions;
use crate::text::quoted;

/// Why a column is no feature.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Unused {
    Empty,
    Id,
}

/// A column whose kind is decided.
pub(crate) struct Typed {
    pub reading: Reading,
    /// Numbers, seconds, or positions among the levels. A missing value is NaN.
    pub values: Vec<f64>,
    pub levels: Option<Vec<String>>,
    pub unused: Option<Unused>,
    /// The first cell that is unlike the column's numbers or dates, and how many there are.
    pub odd: Option<(String, usize)>,
}

/// What becomes of a word among numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OddWords {
    /// It is a level beside them.
    #[default]
    Levels,
    /// It is missing.
    Missing,
    /// It is an error.
    Refused,
}

/// What a column's own cells say that it holds.
pub(crate) enum Content {
    Numbers(Numbers),
    Dates(Dates),
    Words(Kind),
}

/// What holds for all the columns of a table.
pub(crate) struct Rules<'a> {
    pub conventions: &'a Conventions,
    pub around: Surroundings,
    pub odd_words: OddWords,
}

impl Content {
    /// The kind of an earlier reading holds, whatever the cells look like.
    pub fn of(cells: &Cells<'_>, earlier: Option<&Reading>) -> Self {
        match earlier.map(|reading| reading.kind) {
            Some(Kind::Number) => return Self::Numbers(Numbers::new(cells, earlier)),
            Some(Kind::Date) => return Self::Dates(Dates::new(cells)),
            Some(kind) => return Self::Words(kind),
            None if cells.column.declared == Some(Kind::Category) => {
                return Self::Words(Kind::Category);
            }
            None => {}
        }
        let dates = Dates::new(cells);
        if dates.prevail(cells) {
            return Self::Dates(dates);
        }
        let is_declared = cells.column.declared == Some(Kind::Number);
        let numbers = cells.column.may_be_numbers().then(|| Numbers::new(cells, None));
        match numbers.filter(|numbers| is_declared || numbers.prevail(cells)) {
            Some(numbers) => Self::Numbers(numbers),
            None => Self::Words(if prose::is_text(cells) { Kind::Text } else { Kind::Category }),
        }
    }

    /// Reads the cells. What they leave open is told by the rules, or else by an earlier reading.
    pub fn read(
        self,
        cells: Cells<'_>,
        earlier: Option<&Reading>,
        rules: &Rules<'_>,
    ) -> Result<Typed, Stray> {
        let filled = cells.filled();
        let mut unused = (filled == 0).then_some(Unused::Empty);
        let mut reading = earlier.cloned().unwrap_or_default();
        let (values, levels, odd) = match self {
            Self::Numbers(numbers) => {
                let values = numbers.read(&cells, &mut reading, rules.conventions, rules.around)?;
                let odd = tally(numbers.others(&cells));
                let (values, levels) = read_numbers(&numbers, cells, values, rules.odd_words)?;
                let odd = odd.filter(|_| levels.is_some());
                (values, levels, odd)
            }
            Self::Dates(dates) => {
                let known = rules.conventions.date_order.or(reading.date_order);
                reading.kind = Kind::Date;
                reading.date_order = dates.order(&cells, known)?;
                let mut odd = tally(dates.others(&cells));
                for number in cells.parsed().filter(|&it| date::compact(it).is_none()) {
                    odd.get_or_insert_with(|| (number.to_string(), 0)).1 += 1;
                }
                (dates.into_values(cells, reading.date_order), None, odd)
            }
            Self::Words(kind) => {
                reading.kind = kind;
                let is_new_category = kind == Kind::Category && earlier.is_none();
                let may_be_ids = is_new_category && cells.column.declared != Some(Kind::Category);
                let names = match is_new_category {
                    true => category::levels(&cells),
                    false => category::spellings(&cells),
                };
                let (values, levels) = cells.into_levels(&names);
                if may_be_ids && id::hardly_repeats(levels.len(), filled) {
                    unused = Some(Unused::Id);
                }
                (values, Some(levels), None)
            }
        };
        Ok(Typed { reading, values, levels, unused, odd })
    }
}

/// With words among them, numbers are held as levels too.
fn read_numbers(
    numbers: &Numbers,
    cells: Cells<'_>,
    values: Vec<Option<f64>>,
    odd_words: OddWords,
) -> Result<(Vec<f64>, Option<Vec<String>>), Stray> {
    let first = numbers.others(&cells).next().map(|word| (word.row, quoted(word.text)));
    match (first, odd_words) {
        (None, _) | (_, OddWords::Missing) => Ok((cells.into_values(&values), None)),
        (Some((row, word)), OddWords::Refused) => {
            Err(Stray { row, fault: error!(Data, "{word} is not a finite number") })
        }
        (Some(_), OddWords::Levels) => {
            let name =
                |(word, value): (String, Option<f64>)| value.map_or(word, |it| it.to_string());
            let names = Vec::from_iter(category::levels(&cells).into_iter().zip(values).map(name));
            let (codes, levels) = cells.into_levels(&names);
            Ok((codes, Some(levels)))
        }
    }
}

fn tally<'a>(mut words: impl Iterator<Item = &'a Word<'a>>) -> Option<(String, usize)> {
    let first = words.next()?;
    Some((first.text.into(), first.cells + words.map(|word| word.cells).sum::<usize>()))
}
