//! What becomes of one column, whatever its kind.

use rkbs_kernel::{Cell, Kind, Points, Result, ensure, error};
use serde::{Deserialize, Serialize};

use super::category::{Category, Finder};
use super::cells::{kind_of, number_or_word};
use super::date::Date;
use super::number::Number;
use super::text::Text;

/// What becomes of one column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Encoding {
    Number(Number),
    Category(Category),
    Date(Date),
    Text(Text),
}

impl Encoding {
    pub(crate) fn kind(&self) -> Kind {
        match self {
            Self::Number(_) => Kind::Number,
            Self::Category(_) => Kind::Category,
            Self::Date(_) => Kind::Date,
            Self::Text(_) => Kind::Text,
        }
    }

    /// The quantity that the first feature stands for, if the column has one.
    pub(crate) fn measure(&self) -> Option<&Number> {
        match self {
            Self::Number(number) | Self::Date(Date { instant: number, .. }) => Some(number),
            Self::Category(_) | Self::Text(_) => None,
        }
    }

    /// The levels of a category, or the words among numbers.
    pub(crate) fn levels(&self) -> Option<&Category> {
        match self {
            Self::Category(category) => Some(category),
            other => other.measure()?.words.as_deref(),
        }
    }

    pub(super) fn width(&self) -> usize {
        match self {
            Self::Number(number) => number.width(),
            Self::Category(category) => category.width(),
            Self::Date(date) => date.width(),
            Self::Text(text) => text.width(),
        }
    }

    pub(super) fn names(&self, column: &str) -> Vec<String> {
        match self {
            Self::Number(number) => number.names(column),
            Self::Category(category) => category.names(column),
            Self::Date(date) => date.names(column),
            Self::Text(text) => text.names(column),
        }
    }

    pub(super) fn is_sound(&self) -> bool {
        match self {
            Self::Number(number) => number.is_sound(),
            Self::Category(category) => category.is_sound(),
            Self::Date(date) => date.is_sound(),
            Self::Text(text) => text.is_sound(),
        }
    }

    pub(super) fn finder(&self) -> Option<Finder<'_>> {
        self.levels().map(Category::finder)
    }

    /// Calls `set(place, value)` for the features of one value of the points, in rising order.
    pub(super) fn encode(
        &self,
        points: &Points,
        column: usize,
        value: f64,
        finder: Option<&Finder<'_>>,
        mut set: impl FnMut(usize, f64),
    ) -> Result<()> {
        let misfit = |cell: String, held: &str| {
            error!(Data, "feature {column} is {cell}, but held {held} in training")
        };
        match (self, points.cell(column, value)) {
            (Self::Number(number), _) => match number_or_word(points, column, value) {
                Cell::Level(name)
                    if finder.is_none() && kind_of(points, column) != Kind::Number =>
                {
                    return Err(misfit(format!("{name:?}"), "numbers"));
                }
                cell => number.encode(cell, finder, set),
            },
            (Self::Category(category), cell) => match finder.and_then(|it| it.indicator(cell)) {
                Some(place) => set(place, 1.0),
                // Codes from some other encoding would all pass for unknown levels.
                None => ensure!(
                    !matches!(cell, Cell::Number(_)) || category.has_numerals(),
                    Data,
                    "feature {column} is {value}, but held words in training"
                ),
            },
            (Self::Date(_), Cell::Level(name)) => return Err(misfit(format!("{name:?}"), "dates")),
            (Self::Date(date), _) => date.encode(value, set),
            (Self::Text(text), Cell::Level(cell)) => text.encode(cell, set),
            (Self::Text(text), Cell::Number(number)) => text.encode(&number.to_string(), set),
            (Self::Text(text), Cell::Missing) => text.encode("", set),
        }
        Ok(())
    }
}
