//! Columns that can tell a model nothing: empty ones, IDs and dates.

use rkbs_kernel::{Result, Setting, ensure};

use super::feature::Feature;
use super::kind::Kind;
use super::layout::Layout;
use crate::read::notes::Notes;
use crate::text::{is_digits, listed};

/// Text is all but unique if it has this many different values for each cell, and enough cells.
const UNIQUE_SHARE: f64 = 0.9;
const UNIQUE_CELLS: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reason {
    Empty,
    Dates,
    Unique,
}

const CONTENTS: [(Reason, &str); 3] = [
    (Reason::Empty, "no values"),
    (Reason::Dates, "dates or times"),
    (Reason::Unique, "text that is all but unique, such as IDs"),
];

/// For each feature, the reason to leave it out, if there is one. Notes tell of them.
pub(super) fn judge(
    layout: &Layout,
    features: &[Feature],
    values: &[f64],
    levels: &[Option<Vec<String>>],
    notes: &mut Notes,
) -> Result<Vec<Option<Reason>>> {
    let reason = |(at, feature): (usize, &Feature)| {
        let filled = values.iter().skip(at).step_by(features.len()).filter(|value| !value.is_nan());
        match &levels[at] {
            _ if filled.clone().next().is_none() => Some(Reason::Empty),
            Some(levels) if feature.kind == Kind::Text => judge_text(levels, filled),
            _ => None,
        }
    };
    let reasons = Vec::from_iter(features.iter().enumerate().map(reason));
    let sentences = Vec::from_iter(CONTENTS.into_iter().filter_map(|(reason, content)| {
        let columns = features.iter().zip(&reasons).filter(|pair| *pair.1 == Some(reason));
        let names = Vec::from_iter(columns.map(|pair| layout.mention(pair.0.column)));
        let noun = if names.len() == 1 { "column" } else { "columns" };
        let names = (!names.is_empty()).then(|| listed(names.into_iter()))?;
        Some((reason, format!("left out {noun} {names}, with {content}")))
    }));
    let keep = (Setting::Categorical, " keeps one");
    let all = Vec::from_iter(sentences.iter().map(|it| it.1.as_str())).join(", and ");
    ensure!(reasons.contains(&None), Data, "no feature is left: {all}", hint = keep);
    for (reason, sentence) in sentences {
        match reason {
            Reason::Empty => notes.add(sentence),
            Reason::Dates => {
                notes.advise(sentence, ("turn one into numbers, or keep it with ", keep.0))
            }
            Reason::Unique => notes.advise(sentence, keep),
        }
    }
    Ok(reasons)
}

/// Of items that are laid out row after row, removes those of the columns with a reason to go.
pub(super) fn remove<T>(items: &mut Vec<T>, reasons: &[Option<Reason>]) {
    let mut reasons = reasons.iter().cycle();
    items.retain(|_| reasons.next() == Some(&None));
}

fn judge_text<'a>(levels: &[String], codes: impl Iterator<Item = &'a f64>) -> Option<Reason> {
    let mut counts = vec![0; levels.len()];
    codes.for_each(|&code| counts[code as usize] += 1);
    let cells: usize = counts.iter().sum();
    let distinct = counts.iter().filter(|&&count| count > 0).count();
    let is_unique = cells >= UNIQUE_CELLS && distinct as f64 >= UNIQUE_SHARE * cells as f64;
    match levels.iter().all(|level| is_date(level)) {
        true => Some(Reason::Dates),
        false => is_unique.then_some(Reason::Unique),
    }
}

/// Whether a cell starts as `2024-01-31`, `1/2/24`, `31.01.2024` or `12:30` does.
fn is_date(cell: &str) -> bool {
    let start = cell.split([' ', 'T']).next().unwrap_or(cell);
    let parts = |separator: char| Vec::from_iter(start.split(separator));
    let are_digits = |parts: &[&str]| parts.iter().all(|part| is_digits(part) && part.len() <= 4);
    let is_day = |separator: char| match &parts(separator)[..] {
        parts @ [_, _, year] => are_digits(parts) && (separator != '.' || year.len() == 4),
        _ => false,
    };
    ['-', '/', '.'].into_iter().any(is_day)
        || parts(':').get(..2).is_some_and(|time| are_digits(time) && time[1].len() == 2)
}
