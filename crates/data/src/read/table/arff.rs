//! Weka's ARFF: a table whose columns are declared above it, with dense or sparse rows.

use rkbs_kernel::{Result, ensure, error};

use super::kind::Kind;
use super::layout::Layout;
use super::record::Record;
use crate::limits::{MAX_COLUMNS, MAX_LINE_BYTES};
use crate::read::lines::{Line, Lines};
use crate::text::quoted;

const COMMENT: char = '%';

/// Whether a file that starts with these lines is ARFF.
pub(in crate::read) fn recognises(head: &[Line]) -> bool {
    let first = head.iter().map(|line| line.text.trim_start()).find(|text| !is_over(text));
    first.is_some_and(|text| keyword(text).0 == "@relation")
}

/// Splits the rows of one file.
pub(super) struct Arff {
    width: usize,
    /// The columns in which a sparse row's silence means another value than 0, with that value.
    defaults: Vec<(usize, String)>,
}

impl Arff {
    /// Reads the declarations, and leaves the lines at the first row.
    pub fn open(lines: &mut Lines) -> Result<(Self, Layout)> {
        let mut names = Vec::new();
        let mut declared = Vec::new();
        let mut defaults = Vec::new();
        while let Some(line) = next_declaration(lines)? {
            let (name, kind, default) = attribute(&line.text).map_err(on_line(line.number))?;
            ensure!(
                names.len() < MAX_COLUMNS,
                Limit,
                "the columns are past the limit of {MAX_COLUMNS}"
            );
            defaults.extend(default.map(|level| (names.len(), level)));
            names.push(name.replace(char::is_control, " "));
            declared.push(kind);
        }
        ensure!(!names.is_empty(), Data, "this ARFF file has no @attribute line");
        let arff = Self { width: names.len(), defaults };
        lines.fill_head()?;
        let mut sample = Vec::new();
        let mut row = Record::default();
        for line in lines.head() {
            if arff.split(line, &mut row)? {
                sample.push(row.clone());
            }
        }
        let width = names.len();
        let names = Some(names);
        Ok((arff, Layout { delimiter: ',', width, names, declared, last_heading_line: 0, sample }))
    }

    /// Fills in the row, and says whether the line holds one.
    pub fn split(&self, line: &Line, row: &mut Record) -> Result<bool> {
        let text = line.text.trim();
        if is_over(text) {
            return Ok(false);
        }
        row.start(line.number);
        match text.strip_prefix('{') {
            Some(entries) => self.split_sparse(entries, row),
            None => split_dense(text, row),
        }
        .map_err(on_line(line.number))?;
        Ok(true)
    }

    fn split_sparse(&self, mut rest: &str, row: &mut Record) -> Result<()> {
        let mut entries = Vec::new();
        while !rest.trim_start().starts_with('}') {
            ensure!(!is_over(rest), Data, "the row's brace is never closed");
            let index = take_word(&mut rest, |c| c.is_whitespace() || ",}".contains(c))?;
            let column = index.parse().ok().filter(|&column: &usize| column < self.width);
            let column = column.ok_or_else(|| {
                error!(Data, "{} is not an index from 0 to {}", quoted(&index), self.width - 1)
            })?;
            entries.push((column, take_word(&mut rest, |c| ",}".contains(c))?));
            rest = rest.strip_prefix(',').unwrap_or(rest);
        }
        let after = rest.trim_start()[1..].trim_start();
        ensure!(
            is_over(after),
            Data,
            "{} follows the row; weights of rows are not read",
            quoted(after)
        );
        entries.sort_by_key(|entry| entry.0);
        if let Some(twice) = entries.windows(2).find(|two| two[0].0 == two[1].0) {
            return Err(error!(Data, "index {} is given twice", twice[0].0));
        }
        entries.extend(self.defaults.iter().cloned());
        entries.sort_by_key(|entry| entry.0);
        entries.dedup_by_key(|entry| entry.0);
        entries.iter().for_each(|(_, value)| row.push(value));
        row.set_sparse(entries.iter().map(|entry| entry.0).collect(), self.width);
        Ok(())
    }
}

/// Commas separate the values, or else white space does.
fn split_dense(mut rest: &str, row: &mut Record) -> Result<()> {
    let has_commas = rest.split(COMMENT).next().is_some_and(|values| values.contains(','));
    loop {
        row.push(&take_word(&mut rest, |c| c == ',' || (!has_commas && c.is_whitespace()))?);
        ensure!(row.len() <= MAX_COLUMNS, Limit, "the columns are past the limit of {MAX_COLUMNS}");
        match rest.strip_prefix(',') {
            Some(after) => rest = after,
            None if is_over(rest) => return Ok(()),
            None => {}
        }
    }
}

/// What follows the next `@attribute`, or nothing at `@data`. A list of levels may span lines.
fn next_declaration(lines: &mut Lines) -> Result<Option<Line>> {
    let unfinished = || error!(Data, "this ARFF file ends before its @data line");
    let mut declaration = loop {
        let line = lines.next()?.ok_or_else(unfinished)?;
        let text = line.text.trim();
        let (word, rest) = keyword(text);
        match &*word {
            "@data" => return Ok(None),
            "@attribute" => break Line { number: line.number, text: rest.into() },
            _ => ensure!(
                is_over(text) || text.starts_with('@'),
                Data,
                "line {}: {} is no declaration, and there is no @data line above it",
                line.number,
                quoted(text)
            ),
        }
    };
    let code = declaration.text.split(COMMENT).next().unwrap_or_default();
    let mut is_open = code.contains('{') && !declaration.text.contains('}');
    while is_open {
        let text = lines.next()?.ok_or_else(unfinished)?.text.trim();
        ensure!(
            !text.starts_with('@') && declaration.text.len() < MAX_LINE_BYTES,
            Data,
            "line {}: the brace is never closed",
            declaration.number
        );
        if !is_over(text) {
            declaration.text += text;
            is_open = !text.contains('}');
        }
    }
    Ok(Some(declaration))
}

/// A column's name and kind, and the level that a sparse row leaves unsaid.
fn attribute(mut rest: &str) -> Result<(String, Kind, Option<String>)> {
    let name = take_word(&mut rest, |c| c.is_whitespace() || c == '{')?;
    if let Some(mut rest) = rest.strip_prefix('{') {
        let mut next_level = || {
            let level = take_word(&mut rest, |c| ",}".contains(c));
            rest = rest.strip_prefix(',').unwrap_or(rest);
            level
        };
        let first = next_level()?;
        // Such a column is its own indicator, and stays sparse.
        return Ok(match (&*first, &*next_level()?, &*next_level()?) {
            ("0", "1", "") => (name, Kind::Number, None),
            _ => (name, Kind::Category, Some(first)),
        });
    }
    let kind = take_word(&mut rest, |c| !c.is_alphabetic())?;
    match &*kind.to_lowercase() {
        "numeric" | "real" | "integer" => Ok((name, Kind::Number, None)),
        "string" | "date" => Ok((name, Kind::Text, Some(String::new()))),
        _ => Err(error!(
            Data,
            "column {} has the type {}, not numeric, string, date or a list of levels",
            quoted(&name),
            quoted(&kind)
        )),
    }
}

/// Takes a word off the front, with the spaces around it. It is in quotes, or runs up to a comment
/// or a character that `ends` it.
fn take_word(rest: &mut &str, ends: impl Fn(char) -> bool) -> Result<String> {
    let text = rest.trim_start();
    let mut characters = text.chars();
    let Some(quote @ ('\'' | '"')) = characters.next() else {
        let (word, after) =
            text.split_at(text.find(|c| c == COMMENT || ends(c)).unwrap_or(text.len()));
        *rest = after.trim_start();
        return Ok(word.trim_end().into());
    };
    let mut word = String::new();
    loop {
        match characters.next() {
            Some('\\') => word.extend(characters.next().map(|escaped| match escaped {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                other => other,
            })),
            Some(c) if c == quote => break,
            Some(c) => word.push(c),
            None => return Err(error!(Data, "a quote is never closed")),
        }
    }
    *rest = characters.as_str().trim_start();
    Ok(word)
}

/// The first word in lower case, and the rest.
fn keyword(text: &str) -> (String, &str) {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word.to_lowercase(), rest)
}

/// Whether nothing but a comment is left.
fn is_over(rest: &str) -> bool {
    rest.is_empty() || rest.starts_with(COMMENT)
}

fn on_line(number: u64) -> impl Fn(rkbs_kernel::Error) -> rkbs_kernel::Error {
    move |error| error.context(format_args!("line {number}"))
}
