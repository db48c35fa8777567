//! Where the title ends, whether there is a header, and how wide the table is.

use std::collections::HashSet;

use rkbs_kernel::{Result, Setting, ensure};

use super::kind::Kind;
use super::number::{any_style, flag, is_numeric};
use super::record::{Record, SPACES};
use super::sample::Sample;
use crate::read::notes::Notes;
use crate::read::options::{Expected, Options};
use crate::text::{counted, is_missing, quoted};

/// A column without a heading is named by this and its position.
pub(super) const UNNAMED: &str = "column ";

pub(super) struct Layout {
    pub delimiter: char,
    pub width: usize,
    /// The name of each column, if there is a header. Some may be empty.
    pub names: Option<Vec<String>>,
    /// The kind of each column, if the file declares them.
    pub declared: Vec<Kind>,
    /// Rows that start on this line or earlier are title or header.
    pub last_heading_line: u64,
    /// The first rows of data.
    pub sample: Vec<Record>,
}

impl Layout {
    pub fn new(sample: Sample, options: &Options, notes: &mut Notes) -> Result<Self> {
        let is_comment = |row: &&Record| row.is_comment(sample.used, sample.delimiter);
        let mut start = match options.header {
            Some(false) => sample.rows.iter().take_while(is_comment).count(),
            _ => plain_header(&sample).unwrap_or_else(|| title_length(&sample)),
        };
        ensure!(start < sample.rows.len(), Data, "the file has no rows of data");
        let has_header = match options.header {
            Some(given) => given,
            None => judge_header(&sample.rows[start], &sample.rows[start + 1..], options, notes)?,
        };
        // A model's columns will show whether such a row is a comment.
        let may_be_data = |row: &Record, width| {
            options.model().is_some()
                && row.has_comment_mark(sample.delimiter)
                && row.spans(width, sample.delimiter)
        };
        while !has_header && start > 0 && may_be_data(&sample.rows[start - 1], sample.used) {
            start -= 1;
        }
        if start > 0 {
            let lines = counted(start, "line");
            let title = quoted(sample.rows[0].cell(0));
            notes.add(format!("skipped {lines} above the table, starting {title}"));
        }
        let names = has_header.then(|| names(&sample, start));
        let data_start = start + usize::from(has_header);
        let Sample { delimiter, mut rows, used, .. } = sample;
        let last_heading_line = rows.drain(..data_start).next_back().map_or(0, |row| row.line);
        let width = names.as_ref().map_or(used, Vec::len);
        rows.retain(|row| !row.is_comment(width, delimiter) || may_be_data(row, width));
        Ok(Self { delimiter, width, names, declared: Vec::new(), last_heading_line, sample: rows })
    }

    pub fn name(&self, column: usize) -> Option<&str> {
        Some(self.names.as_ref()?.get(column)?.as_str()).filter(|name| !name.is_empty())
    }

    /// A column as messages and options give it: by name if it has one, else by position.
    pub fn mention(&self, column: usize) -> String {
        self.name(column).map_or_else(|| (column + 1).to_string(), quoted)
    }

    /// A column as the value of an option: by name if that is a plain word, else as it is mentioned.
    pub fn argument(&self, column: usize) -> String {
        let is_plain =
            |name: &&str| name.len() < 40 && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        self.name(column).filter(is_plain).map_or_else(|| self.mention(column), String::from)
    }

    /// A heading for a column, whether or not it has a name.
    pub fn title(&self, column: usize) -> String {
        self.name(column).map_or_else(|| format!("{UNNAMED}{}", column + 1), String::from)
    }

    /// The first values of a column that are not missing.
    pub fn values(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        self.sample.iter().filter(move |row| !row.is_gap(column)).map(move |row| row.cell(column))
    }
}

/// Whether the first row is a header. Where that is in doubt, a note names the way to settle it.
fn judge_header(
    first: &Record,
    below: &[Record],
    options: &Options,
    notes: &mut Notes,
) -> Result<bool> {
    let line = first.line;
    if is_words(first) && could_be_levels(first, below, options) {
        // A model that learned without a header has settled the question.
        ensure!(
            options.expected().is_some_and(|expected| expected.schema.feature_names.is_none()),
            Data,
            "line {line} could be a header or data, since its words come again below it",
            hint = ("use ", Setting::NoHeader, " if it is data"),
            hint = ("else ", Setting::Header)
        );
        notes.advise(
            format!("line {line} is taken as data, as in training"),
            ("if it is a header, use ", Setting::Header),
        );
        return Ok(false);
    }
    let has_header = is_words(first) || is_header_with_numbers(first, below, options);
    if has_header && first.has_number() {
        notes.advise(
            format!("line {line} holds numbers, but is taken as the header"),
            ("if it is data, use ", Setting::NoHeader),
        );
    } else if !has_header && first.used() > 2 && is_positions(first) {
        notes.advise(
            format!("line {line} counts 0, 1, 2, … but is taken as data"),
            ("if it is a header, use ", Setting::Header),
        );
    }
    Ok(has_header)
}

/// Whether a row of words could be the levels of categories just as well as their names.
fn could_be_levels(row: &Record, below: &[Record], options: &Options) -> bool {
    if let Some(Expected { schema, features }) = options.expected()
        && let (None, Some(categories @ [_, ..])) =
            (&schema.feature_names, schema.categories.as_deref())
    {
        return filled(row) + features.saturating_sub(categories.len()) <= row.len();
    }
    2 * recurring(row, below) > filled(row)
}

/// How many cells of a row come again in their columns, but for copies of the whole row.
fn recurring(row: &Record, below: &[Record]) -> usize {
    let others = Vec::from_iter(below.iter().filter(|other| other.cells().ne(row.cells())));
    let recurs = |&(column, cell): &(usize, &str)| {
        !cell.is_empty() && others.iter().any(|other| other.cell(column) == cell)
    };
    row.cells().enumerate().filter(recurs).count()
}

/// Whether a column's name says that it is the label.
pub(super) fn is_label_name(name: &str) -> bool {
    ["label", "class", "target"].iter().any(|usual| usual.eq_ignore_ascii_case(name))
}

fn filled(row: &Record) -> usize {
    row.cells().filter(|cell| !cell.is_empty()).count()
}

fn is_word(cell: &str) -> bool {
    !is_missing(cell) && !is_numeric(cell) && flag(cell).is_none()
}

fn is_words(row: &Record) -> bool {
    row.cells().all(|cell| cell.is_empty() || is_word(cell)) && 2 * filled(row) >= row.used()
}

/// The first row of words that spans the table, if no data comes before it.
fn plain_header(sample: &Sample) -> Option<usize> {
    let Sample { rows, cells, used, delimiter, .. } = sample;
    let is_comment = |row: &Record| row.is_comment(*used, *delimiter);
    let is_data = |row: &Record| {
        let spans = row.used() >= *used && row.len() <= *cells;
        !is_comment(row) && row.has_number() && (spans || row.cells().all(|cell| !is_word(cell)))
    };
    let above_data = rows.iter().position(is_data).unwrap_or(rows.len());
    let mut headers = (0..above_data).filter(|&at| {
        let spans = (*used..=*cells).contains(&rows[at].used()) || omits_row_names(sample, at);
        spans && is_words(&rows[at]) && !is_comment(&rows[at])
    });
    let first = headers.next()?;
    // A title may happen to be as wide as the table; an empty row below it gives it away.
    // Where rows of data are all words too, such a gap may lie among them.
    let is_set_apart = |&at: &usize| {
        let below = &rows[at + 1..];
        rows[at].line > rows[at - 1].line + 1
            && !below.is_empty()
            && (at == first + 1 || below[0].has_number())
            && 2 * recurring(&rows[at], below) < filled(&rows[at])
            && recurring(&rows[at - 1], &rows[at..]) == 0
    };
    Some(headers.rfind(is_set_apart).unwrap_or(first))
}

/// The number of leading rows that can be neither data nor a faulty header.
fn title_length(sample: &Sample) -> usize {
    let is_title = |pair: &&[Record]| {
        let row = &pair[0];
        let set_apart = pair[1].line > row.line + 1;
        let is_sentence = sample.delimiter == SPACES && row.used() + 1 != sample.used;
        let is_prose = row.used() == 1 || is_sentence || set_apart;
        row.is_comment(sample.used, sample.delimiter) || (is_prose && is_words(row))
    };
    sample.rows.windows(2).take_while(is_title).count()
}

/// R writes no heading for its column of row names, so the header is one cell short.
fn omits_row_names(sample: &Sample, at: usize) -> bool {
    let (header, below) = (&sample.rows[at], &sample.rows[at + 1..]);
    let row_names = || below.iter().map(|row| row.cell(0));
    header.len() + 1 == sample.used
        && header.len() == filled(header)
        && header.len() > 1
        && !below.is_empty()
        && below.iter().all(|row| row.len() == sample.cells && !is_words(row))
        && all_differ(row_names())
        && (below.iter().all(|row| row.starts_quoted)
            || row_names().all(is_word)
            || (below.len() > 2 && row_names().zip(1..).all(|(name, n)| name.parse() == Ok(n))))
}

pub(super) fn all_differ<'a>(mut cells: impl Iterator<Item = &'a str>) -> bool {
    let mut seen = HashSet::new();
    cells.all(|cell| seen.insert(cell))
}

/// Whether a row is a header although some names are numbers: years, wavelengths or positions.
fn is_header_with_numbers(row: &Record, below: &[Record], options: &Options) -> bool {
    let under = |column| below.iter().map(move |row: &Record| row.cell(column));
    // A word that comes again in its column is a value.
    let is_name =
        |&(column, cell): &(usize, &str)| is_word(cell) && under(column).all(|c| c != cell);
    let words: Vec<_> = row.cells().enumerate().filter(is_name).collect();

    let schema = options.expected().map(|expected| &expected.schema);
    let trained =
        schema.into_iter().flat_map(|s| s.feature_names.iter().flatten().chain(&s.label_name));
    let known: HashSet<&str> = options.mentioned().chain(trained).map(String::as_str).collect();
    let is_known = |word: &str| known.contains(word) || is_label_name(word);
    if words.iter().any(|word| is_known(word.1)) {
        return true;
    }

    let heads_numbers = |column| 2 * under(column).filter(|c| is_numeric(c)).count() > below.len();
    let over_numbers = words.iter().filter(|word| heads_numbers(word.0)).count();
    let numbers: Vec<f64> = row.cells().filter_map(any_style).collect();
    let in_order = numbers.is_sorted_by(|a, b| a < b) || numbers.is_sorted_by(|a, b| a > b);
    if over_numbers > 0 {
        return over_numbers > numbers.len()
            || counts_up(&numbers)
            || (in_order && numbers.len() >= 8);
    }
    // A row of data could count from 0 too, but hardly above fractions, or beyond all later values.
    let has_fractions =
        |column| under(column).any(|cell| cell.contains(['.', ',']) && is_numeric(cell));
    let is_beyond = |last: usize| {
        below.len() >= 10 && under(last).filter_map(any_style).all(|value| value < last as f64)
    };
    let is_unlike_data = || (0..2).all(has_fractions) || is_beyond(numbers.len() - 1);
    is_positions(row) && (row.cell(0).is_empty() || (numbers.len() > 2 && is_unlike_data()))
}

fn counts_up(numbers: &[f64]) -> bool {
    numbers.len() > 1 && numbers.windows(2).all(|two| two[1] == two[0] + 1.0)
}

/// Whether the numbers of a row are 0, 1, 2, …, as pandas names its columns by default.
fn is_positions(row: &Record) -> bool {
    let numbers: Vec<f64> = row.cells().filter_map(any_style).collect();
    counts_up(&numbers) && numbers[0] == 0.0 && !row.cells().any(|cell| cell.contains(['.', ',']))
}

fn names(sample: &Sample, at: usize) -> Vec<String> {
    let header = &sample.rows[at];
    let width = header.used().max(header.len().min(sample.used));
    let unnamed = omits_row_names(sample, at).then_some("");
    let cells = unnamed.into_iter().chain(header.cells().take(width));
    let mut names: Vec<_> = cells.map(|name| name.replace(char::is_control, " ")).collect();
    // NumPy writes its header as a comment.
    if let Some(name) = names[0].strip_prefix("# ") {
        names[0] = name.into();
    }
    names
}
