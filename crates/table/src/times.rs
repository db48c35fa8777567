//! The column that puts rows in order of time.

use rkbs_kernel::{Kind, Positions, Result, Schema, Setting, ensure};

use crate::text::place;
use crate::{Column, Conventions, Typing};

/// Each row's time, from a column of dates or numbers without missing values. Messages give a row
/// by its entry in `lines`, if it has one.
pub fn times(column: Column, conventions: &Conventions, lines: &[u64]) -> Result<Vec<f64>> {
    let mut schema = Schema::default();
    schema.feature_names = Some(vec![column.name.clone()]);
    let positions = Positions { width: 1, features: vec![0], label: None };
    let mut typing = Typing::new(schema, positions, vec![column.declared]);
    typing.follow(conventions, None);
    typing.keeps_ids = true;
    let (points, _) = typing.points(vec![column], None, None, lines)?;
    ensure!(
        matches!(typing.schema.kind(0), Kind::Date | Kind::Number) && points.levels(0).is_none(),
        Data,
        (Setting::Time, " needs a column of nothing but dates, or nothing but numbers")
    );
    let times = Vec::from_iter(points.rows().map(|row| row.get(0)));
    let missing = times.iter().position(|time| time.is_nan());
    ensure!(
        missing.is_none(),
        Data,
        (
            format!("{}: the row has no value for ", place(missing.unwrap_or(0), lines)),
            Setting::Time
        )
    );
    Ok(times)
}
