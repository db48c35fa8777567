//! Where the title of a table ends, and whether a header follows.

use std::collections::HashSet;

use rkbs_kernel::{Result, Setting, error};
use rkbs_table::number::{as_number, is_numeric};
use rkbs_table::text::{counted, quoted};

use super::layout::{Layout, is_label_name};
use super::record::{Record, is_word};
use super::sample::Sample;
use crate::read::notes::Notes;
use crate::read::options::{Expected, Options};

/// The layout of a table that starts with these rows.
pub(super) fn layout(mut sample: Sample, options: &Options, notes: &mut Notes) -> Result<Layout> {
    let titles = if options.header == Some(false) { 0 } else { title_length(&sample) };
    if titles > 0 {
        let (lines, title) = (counted(titles, "line"), quoted(sample.rows[0].cell(0)));
        notes.add(format!("skipped {lines} above the table, starting {title}"));
    }
    let last_title = sample.rows.drain(..titles).next_back();
    let has_header = match (sample.rows.split_first(), options.header) {
        (None, _) => false,
        (_, Some(given)) => given,
        (Some((first, below)), None) => is_header(first, below, options, notes)?,
    };
    let header = has_header.then(|| sample.rows.remove(0));
    let names = header.as_ref().map(|header| names(header, &sample));
    Ok(Layout {
        delimiter: sample.delimiter,
        width: names.as_ref().map_or(sample.used, Vec::len),
        names,
        declared: Vec::new(),
        last_heading_line: header.or(last_title).map_or(0, |row| row.line),
        sample: sample.rows,
    })
}

/// A title ends at the first row of words that spans the table, if no data comes before that.
/// Otherwise it is the leading rows of one cell.
fn title_length(Sample { rows, cells, used, .. }: &Sample) -> usize {
    let spans = |row: &Record| (*used..=*cells).contains(&row.used());
    let is_data = |row: &Record| !is_words(row) && (spans(row) || !row.cells().any(is_word));
    let above_data = rows.iter().take_while(|row| !is_data(row)).count();
    // A title may happen to span the table too. A blank line and the true header give it away.
    let is_title = |at: usize| match &rows[at + 1..] {
        [next, below @ ..] if next.line > rows[at].line + 1 && !below.is_empty() => {
            spans(next) && is_words(next) && recurring(next, below) == 0
        }
        _ => false,
    };
    let is_one_word = |two: &&[Record]| two[0].used() == 1 && is_words(&two[0]);
    (0..above_data)
        .find(|&at| spans(&rows[at]) && !is_title(at))
        .unwrap_or_else(|| rows.windows(2).take_while(is_one_word).count())
}

/// Whether the first row holds names. Where it could be either, an error asks.
fn is_header(row: &Record, below: &[Record], options: &Options, notes: &mut Notes) -> Result<bool> {
    let line = row.line;
    let doubt = |reason: &str| {
        error!(
            Data,
            "line {line} could be a header or data, since {reason}",
            hint = ("if it is data, use ", Setting::NoHeader),
            hint = ("if it is a header, use ", Setting::Header)
        )
    };
    let trained = options.expected().map(|expected| expected.schema.feature_names.is_some());
    if is_words(row) {
        if trained == Some(false) && options.expected().is_some_and(|it| fits_levels(row, it)) {
            let note = format!("line {line} is taken as data, as in training");
            notes.advise(note, ("if it is a header, use ", Setting::Header));
            return Ok(false);
        }
        let are_names = 2 * recurring(row, below) <= filled(row);
        return are_names.then_some(true).ok_or_else(|| doubt("its words come again below it"));
    }
    let under = |column: usize| below.iter().map(move |row| row.cell(column));
    let is_name = |&(at, cell): &(usize, &str)| is_word(cell) && under(at).all(|it| it != cell);
    let words = Vec::from_iter(row.cells().enumerate().filter(is_name));
    let schema = options.expected().into_iter().map(|expected| &expected.schema);
    let known = schema.flat_map(|it| it.feature_names.iter().flatten().chain(&it.label_name));
    let known = HashSet::<&str>::from_iter(options.mentioned().chain(known).map(String::as_str));
    let heads_numbers = |at: usize| 2 * under(at).filter(|it| is_numeric(it)).count() > below.len();
    let over_numbers = words.iter().filter(|word| heads_numbers(word.0)).count();
    let numbers = Vec::from_iter(row.cells().filter_map(as_number));
    // So pandas names columns that have no names.
    let mut positions = row.cells().skip_while(|cell| cell.is_empty()).zip(0_usize..);
    let is_counting = filled(row) > 2 && positions.all(|(cell, at)| cell.parse() == Ok(at));
    let has_header = if words.iter().any(|word| known.contains(word.1) || is_label_name(word.1)) {
        true
    } else if over_numbers > 0 && trained != Some(false) {
        let rise = numbers.len() > 1 && numbers.is_sorted_by(|a, b| a < b);
        let is_plain = over_numbers > numbers.len() || rise;
        is_plain.then_some(true).ok_or_else(|| doubt("it mixes words and numbers above numbers"))?
    } else if is_counting {
        let is_fraction = |cell| as_number(cell).is_some_and(|number| number.fract() != 0.0);
        let is_plain = row.cell(0).is_empty() || under(0).any(is_fraction);
        trained.or(is_plain.then_some(true)).ok_or_else(|| doubt("it counts 0, 1, 2, …"))?
    } else {
        false
    };
    if has_header {
        let note = format!("line {line} holds numbers, but is taken as the header");
        notes.advise(note, ("if it is data, use ", Setting::NoHeader));
    }
    Ok(has_header)
}

/// Whether a row of words leaves enough empty cells for the numbers that a model takes.
fn fits_levels(row: &Record, Expected { schema, features }: &Expected) -> bool {
    let categories = schema.categories.as_ref().map_or(0, Vec::len);
    categories > 0 && filled(row) + features.saturating_sub(categories) <= row.len()
}

/// How many cells of a row come again in their columns, but for copies of the whole row.
fn recurring(row: &Record, below: &[Record]) -> usize {
    let others = Vec::from_iter(below.iter().filter(|other| other.cells().ne(row.cells())));
    let recurs = |&(column, cell): &(usize, &str)| {
        !cell.is_empty() && others.iter().any(|other| other.cell(column) == cell)
    };
    row.cells().enumerate().filter(recurs).count()
}

fn filled(row: &Record) -> usize {
    row.cells().filter(|cell| !cell.is_empty()).count()
}

fn is_words(row: &Record) -> bool {
    row.cells().all(|cell| cell.is_empty() || is_word(cell)) && 2 * filled(row) >= row.used()
}

fn names(header: &Record, sample: &Sample) -> Vec<String> {
    let starts_with_name = |(row, number): (&Record, usize)| {
        row.starts_quoted || is_word(row.cell(0)) || row.cell(0).parse() == Ok(number)
    };
    // R writes no heading above its row names.
    let omits_row_names = header.len() + 1 == sample.used
        && sample.rows.len() > 1
        && sample.rows.iter().zip(1..).all(starts_with_name)
        && HashSet::<&str>::from_iter(sample.rows.iter().map(|row| row.cell(0))).len()
            == sample.rows.len();
    let width = header.used().max(header.len().min(sample.used));
    let cells = omits_row_names.then_some("").into_iter().chain(header.cells().take(width));
    let mut names = Vec::from_iter(cells.map(|name| name.replace(char::is_control, " ")));
    // NumPy writes its header as a comment.
    if let Some(name) = names[0].strip_prefix("# ") {
        names[0] = name.into();
    }
    names
}
