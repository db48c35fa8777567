//! What the cells of a table's points stand for.

use rkbs_kernel::{Cell, Kind, Points};
use rkbs_table::number::as_number;
use rkbs_table::text::finite;

/// What a column holds. Where no schema says, one with levels is a category.
pub(crate) fn kind_of(points: &Points, column: usize) -> Kind {
    let schema = points.schema().filter(|it| it.categories.is_some() || !it.readings.is_empty());
    match (schema.map(|schema| schema.kind(column)), points.levels(column)) {
        (Some(Kind::Date), None) => Kind::Date,
        (_, None) => Kind::Number,
        (Some(kind @ (Kind::Number | Kind::Text)), Some(_)) => kind,
        (_, Some(_)) => Kind::Category,
    }
}

/// The cell, with a level that spells a number as that number.
pub(crate) fn number_or_word(points: &Points, column: usize, value: f64) -> Cell<'_> {
    let cell = points.cell(column, value);
    let Cell::Level(name) = cell else { return cell };
    // Among numbers the table has settled what a comma means, and what it left is a word.
    let parse = if kind_of(points, column) == Kind::Number { finite } else { as_number };
    parse(name).map_or(cell, Cell::Number)
}
