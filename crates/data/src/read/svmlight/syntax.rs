//! The parts of one svmlight line.

use rkbs_kernel::{Error, Result, error};

use crate::limits::MAX_INDEX;
use crate::read::lines::Line;
use crate::read::options::{LabelColumn, Options};
use rkbs_table::text::{finite, is_digits, is_missing, quoted};

/// Whether a file that starts with these lines is svmlight rather than a table.
pub(in crate::read) fn recognises(head: &[Line], options: &Options) -> bool {
    let rows = || head.iter().map(|line| content(&line.text)).filter(|row| !row.is_empty());
    let pairs = |row| tokens(split_label(row).1).map(is_pair);
    let is_clean = |row| pairs(row).next().is_some() && pairs(row).all(|is_pair| is_pair);
    // A table may hold a time such as 12:30, but its first line then looks like no label.
    let starts_as_table = rows().next().is_some_and(|row| {
        !row.contains(':') && row.contains([',', ';', '|']) && row.contains(char::is_alphabetic)
    });
    if !starts_as_table && rows().any(is_clean) {
        return true;
    }
    if options.delimiter.is_some()
        || options.header.is_some()
        || options.mentioned().next().is_some()
    {
        return false;
    }
    // Damaged svmlight is best refused as svmlight.
    let starts_as_svmlight = |row| {
        let (label, rest) = split_label(row);
        let is_indexed = rest.trim_start().split_once(':').is_some_and(|pair| is_digits(pair.0));
        pairs(row).next() == Some(true) || (is_indexed && label.and_then(finite).is_some())
    };
    if rows().next().is_some_and(starts_as_svmlight) {
        return true;
    }
    // One word a line is a table of one column where that could serve, else labels of zero rows.
    let one_column_serves = match options.model() {
        Some(model) => model.features == 1 || model.schema.feature_names.is_some(),
        None => options.label == LabelColumn::Absent,
    };
    !one_column_serves && rows().all(|row| !row.contains([' ', '\t', ',', ';', '|', ':']))
}

/// The words of a row, with a value that stands apart from its colon joined to it.
fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let word_length =
        |text: &str| text.bytes().position(|byte| byte.is_ascii_whitespace()).unwrap_or(text.len());
    let mut rest = text.trim_ascii_start();
    std::iter::from_fn(move || {
        let mut end = word_length(rest);
        if rest[..end].ends_with(':') {
            let after = rest[end..].trim_ascii_start();
            let next = &after[..word_length(after)];
            if !next.contains(':') {
                end = rest.len() - after.len() + next.len();
            }
        }
        let (token, after) = rest.split_at(end);
        rest = after.trim_ascii_start();
        (!token.is_empty()).then_some(token)
    })
}

/// The index and the value of a token.
fn halves(token: &str) -> Option<(&str, &str)> {
    token.split_once(':').map(|(index, value)| (index, value.trim_ascii_start()))
}

/// Whether a token has the shape of a pair, though perhaps with a faulty value.
fn is_pair(token: &str) -> bool {
    token.split_once(':').is_some_and(|(index, value)| {
        (is_digits(index.trim_start_matches(['+', '-'])) || index == "qid")
            && !value.contains([':', ';', '|'])
            && value.matches(',').count() <= usize::from(!value.contains('.'))
    })
}

/// A line without its comment and outer spaces.
pub(super) fn content(line: &str) -> &str {
    line.split_once('#').map_or(line, |parts| parts.0).trim()
}

/// Whether a line holds the counts of rows, features and perhaps classes.
pub(super) fn is_counts(line: &str) -> bool {
    let mut words = content(line).split_ascii_whitespace();
    (2..=3).contains(&words.clone().count()) && words.all(is_digits)
}

/// The label of a row, if it has one, and the rest.
pub(super) fn split_label(row: &str) -> (Option<&str>, &str) {
    let (first, rest) = row.split_at(row.find([' ', '\t']).unwrap_or(row.len()));
    if first.contains(':') { (None, row) } else { (Some(first), rest) }
}

/// Fills `row` with the pairs in order of index. Returns a token whose value is missing, if any.
pub(super) fn parse_pairs<'a>(
    pairs: &'a str,
    row: &mut Vec<(u32, f64)>,
) -> Result<Option<&'a str>> {
    row.clear();
    let mut missing = None;
    for token in tokens(pairs) {
        match parse_pair(token) {
            Some(pair) => row.push(pair),
            None => match halves(token) {
                Some(("qid", query)) if is_digits(query.trim_start_matches('-')) => {}
                Some((index, value)) if is_digits(index) && is_missing(value) => {
                    missing = missing.or(Some(token));
                }
                _ => return Err(fault(token)),
            },
        }
    }
    if !row.is_sorted_by(|a, b| a.0 < b.0) {
        row.sort_by_key(|pair| pair.0);
        if let Some(&[_, (index, value)]) = row.windows(2).find(|two| two[0].0 == two[1].0) {
            let token = quoted(&format!("{index}:{value}"));
            return Err(error!(Data, "{token} gives index {index} a second time"));
        }
    }
    Ok(missing)
}

#[inline]
fn parse_pair(token: &str) -> Option<(u32, f64)> {
    let colon = token.bytes().position(|byte| byte == b':')?;
    let index = token[..colon].parse().ok().filter(|&index| index <= MAX_INDEX)?;
    Some((index, finite(token[colon + 1..].trim_ascii_start())?))
}

/// Says why a token is not a pair.
#[cold]
fn fault(token: &str) -> Error {
    let shown = quoted(token);
    match halves(token) {
        None => error!(Data, "{shown} is not of the form index:value"),
        Some((index, _)) if !is_digits(index) => {
            error!(Data, "the index in {shown} is not a whole number from 0 up")
        }
        Some((_, value)) if finite(value).is_some() => {
            error!(Limit, "the index in {shown} is past the limit of {MAX_INDEX}")
        }
        Some((_, value)) if value.contains(',') => {
            error!(
                Data,
                "{shown} holds a comma",
                hint = "svmlight takes decimal points, and spaces between"
            )
        }
        Some(_) => error!(Data, "the value in {shown} is not a finite number"),
    }
}
