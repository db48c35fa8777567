//! What to tell the user about the columns that a table was found to have.

use rkbs_kernel::text::lookalikes;
use rkbs_kernel::{Points, Setting};

use super::columns::Columns;
use super::layout::{Layout, all_differ, is_label_name};
use super::number::is_numeric;
use crate::read::notes::Notes;
use crate::text::{counted, is_digits, listed, quoted};

/// Fewer rows may count up by chance.
const LEAST_COUNTED_ROWS: usize = 10;

/// Points to a first column of words, where the label was taken to be a last one of numbers.
pub(super) fn doubt_label(layout: &Layout, columns: &Columns, notes: &mut Notes) {
    let is_words = |column: usize| {
        layout.values(column).next().is_some() && !layout.values(column).any(is_numeric)
    };
    let is_doubtful =
        |&label: &usize| !is_words(label) && !layout.name(label).is_some_and(is_label_name);
    let mut of_words = columns.features.iter().copied().filter(|&column| is_words(column));
    if let Some(label) = columns.label.filter(is_doubtful)
        && (of_words.next(), of_words.next()) == (Some(0), None)
    {
        notes.advise(
            format!("the label is column {}", layout.mention(label)),
            (
                "if it is rather the first, which alone holds words, use ",
                Setting::Label.to(layout.argument(0)),
            ),
        );
    }
}

/// Warns of features that look like the label, an ID or a date, and says what will be encoded.
pub(super) fn remark(layout: &Layout, columns: &Columns, points: &Points, notes: &mut Notes) {
    let is_named_label = |column: &usize| layout.name(*column).is_some_and(is_label_name);
    if let Some(label) = columns.label.filter(|label| !is_named_label(label))
        && let Some(other) = columns.features.iter().copied().find(is_named_label)
    {
        notes.warn(
            format!(
                "column {} is used as a feature, and {} as the label",
                layout.mention(other),
                layout.mention(label)
            ),
            ("if the name says otherwise, use ", Setting::Label.to(layout.argument(other))),
        );
    }
    let mut gaps = vec![0; points.features()];
    if points.is_raw() {
        let entries = points.rows().flat_map(|row| row.entries());
        entries.filter(|entry| entry.1.is_nan()).for_each(|(feature, _)| gaps[feature] += 1);
    }
    let mut categories = Vec::new();
    let mut with_gaps = Vec::new();
    for (feature, &column) in columns.features.iter().enumerate() {
        if let Some(levels) = points.levels(feature) {
            if let Some([first, second]) =
                lookalikes(levels).map(|pair| pair.map(|at| quoted(&levels[at])))
            {
                notes.warn(
                    format!(
                        "in column {}, {first} and {second} are two levels",
                        layout.mention(column)
                    ),
                    "if they are one, spell them alike",
                );
            }
            categories.push(layout.mention(column));
            continue;
        }
        if gaps[feature] > 0 {
            with_gaps.push(format!("{} ({})", layout.mention(column), gaps[feature]));
        }
        let counts = counts_rows(points, feature).then_some("counts the rows");
        if let Some(suspicion) = counts.or_else(|| suspicious_name(layout, column)) {
            let name = layout.mention(column);
            notes.warn(
                format!("column {name} {suspicion}, yet is used as a feature"),
                (Setting::Ignore.to(&name), " leaves it out"),
            );
        }
    }
    if !categories.is_empty() {
        notes.add(format!(
            "{} of categories, with one feature for each level, a gap among them: {}",
            counted(categories.len(), "column"),
            listed(categories.into_iter())
        ));
    }
    if !with_gaps.is_empty() {
        notes.add(format!(
            "{} of numbers with gaps, which take the median and a flag: {}",
            counted(with_gaps.len(), "column"),
            listed(with_gaps.into_iter())
        ));
    }
}

/// Whether a feature rises through whole numbers, and nearly always by one.
fn counts_rows(points: &Points, feature: usize) -> bool {
    let value = |row: usize| points.row(row).get(feature);
    let mut steps = (1..points.len()).map(|row| value(row) - value(row - 1));
    points.len() >= LEAST_COUNTED_ROWS
        && steps.clone().all(|step| step >= 1.0 && step.fract() == 0.0)
        && 10 * steps.by_ref().filter(|&step| step > 1.0).count() <= points.len()
}

/// What a column of whole numbers is, if its name says that they measure nothing.
fn suspicious_name(layout: &Layout, column: usize) -> Option<&'static str> {
    let name = layout.name(column)?;
    let last_word = name.rsplit(['_', ' ', '.', '-']).next()?.to_lowercase();
    let stem = name.strip_suffix("Id").or(name.strip_suffix("ID"));
    let values = layout.values(column);
    let suspicion = match &*last_word {
        "date" | "timestamp" => "looks like a date",
        "id" => "looks like an ID",
        "index" | "#" if all_differ(values.clone()) => "looks like an ID",
        _ if stem.is_some_and(|stem| stem.ends_with(char::is_lowercase)) => "looks like an ID",
        _ => return None,
    };
    values.into_iter().all(is_digits).then_some(suspicion)
}
