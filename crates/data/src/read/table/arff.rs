//! Weka's ARFF: a table whose columns are declared above it, with dense or sparse rows.

use std::collections::HashSet;

use rkbs_kernel::{Result, ensure, error};

use super::layout::Layout;
use super::record::Record;
use crate::limits::{MAX_COLUMNS, MAX_LINE_BYTES};
use crate::read::lines::{Line, Lines};
use rkbs_table::Kind;
use rkbs_table::text::{finite, is_missing, quoted};

const COMMENT: char = '%';
/// Without quotes, this is missing.
const MISSING: &str = "?";

/// Whether a file that starts with these lines is ARFF.
pub(in crate::read) fn recognises(head: &[Line]) -> bool {
    let first = head.iter().map(|line| line.text.trim_start()).find(|text| !is_over(text));
    first.is_some_and(|text| keyword(text).0 == "@relation")
}

/// Splits the rows of one file.
pub(super) struct Arff {
    attributes: Vec<Attribute>,
    /// The columns in which a sparse row's silence means another value than 0, with that value.
    defaults: Vec<(usize, String)>,
}

/// What the file declares of one column.
struct Attribute {
    name: String,
    kind: Kind,
    /// The values that it may hold, if they are listed.
    levels: Option<HashSet<String>>,
}

/// A name or a value, without its quotes.
struct Word {
    text: String,
    is_quoted: bool,
}

impl Arff {
    /// Reads the declarations, and leaves the lines at the first row.
    pub fn open(lines: &mut Lines) -> Result<(Self, Layout)> {
        let mut attributes = Vec::new();
        let mut defaults = Vec::new();
        while let Some(line) = next_declaration(lines)? {
            let (attribute, default) = attribute(&line.text).map_err(on_line(line.number))?;
            ensure!(
                attributes.len() < MAX_COLUMNS,
                Limit,
                "the columns are past the limit of {MAX_COLUMNS}"
            );
            defaults.extend(default.map(|level| (attributes.len(), level)));
            attributes.push(attribute);
        }
        ensure!(!attributes.is_empty(), Data, "this ARFF file has no @attribute line");
        let width = attributes.len();
        let names = Some(attributes.iter().map(|attribute| attribute.name.clone()).collect());
        let declared = attributes.iter().map(|attribute| attribute.kind).collect();
        let arff = Self { attributes, defaults };
        lines.fill_head()?;
        let mut sample = Vec::new();
        let mut row = Record::default();
        for line in lines.head() {
            if arff.split(line, &mut row)? {
                sample.push(row.clone());
            }
        }
        Ok((arff, Layout { delimiter: ',', width, names, declared, last_heading_line: 0, sample }))
    }

    pub fn levels(&self, column: usize) -> Option<&HashSet<String>> {
        self.attributes[column].levels.as_ref()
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
            None => self.split_dense(text, row),
        }
        .map_err(on_line(line.number))?;
        Ok(true)
    }

    fn split_sparse(&self, mut rest: &str, row: &mut Record) -> Result<()> {
        let width = self.attributes.len();
        let mut entries = Vec::new();
        while !rest.trim_start().starts_with('}') {
            ensure!(!is_over(rest), Data, "the row's brace is never closed");
            let index = take_word(&mut rest, |c| c.is_whitespace() || ",}".contains(c))?.text;
            let column = index.parse().ok().filter(|&column: &usize| column < width);
            let column = column.ok_or_else(|| {
                error!(Data, "{} is not an index from 0 to {}", quoted(&index), width - 1)
            })?;
            entries.push((column, take_word(&mut rest, |c| ",}".contains(c))?));
            rest = rest.strip_prefix(',').unwrap_or(rest);
        }
        let after = rest.trim_start()[1..].trim_start();
        if !is_over(after) {
            row.weight = Some(weight(after.strip_prefix(',').unwrap_or(after))?);
        }
        entries.sort_by_key(|entry| entry.0);
        if let Some(twice) = entries.windows(2).find(|two| two[0].0 == two[1].0) {
            return Err(error!(Data, "index {} is given twice", twice[0].0));
        }
        let unsaid = |level: &String| Word { text: level.clone(), is_quoted: true };
        entries.extend(self.defaults.iter().map(|(column, level)| (*column, unsaid(level))));
        entries.sort_by_key(|entry| entry.0);
        entries.dedup_by_key(|entry| entry.0);
        entries.iter().try_for_each(|(column, value)| self.push(*column, value, row))?;
        row.sparse = Some((entries.iter().map(|entry| entry.0).collect(), width));
        Ok(())
    }

    /// Commas separate the values, or else white space does.
    fn split_dense(&self, mut rest: &str, row: &mut Record) -> Result<()> {
        let has_commas = has_commas(rest);
        let mut values = Vec::new();
        loop {
            if values.len() == self.attributes.len() && rest.trim_start().starts_with('{') {
                row.weight = Some(weight(rest)?);
                break;
            }
            let is_last = values.len() + 1 == self.attributes.len();
            let ends = |c: char| match c {
                '{' => is_last,
                _ => c == ',' || (!has_commas && c.is_whitespace()),
            };
            values.push(take_word(&mut rest, ends)?);
            ensure!(
                values.len() <= MAX_COLUMNS,
                Limit,
                "the columns are past the limit of {MAX_COLUMNS}"
            );
            match rest.strip_prefix(',') {
                Some(after) => rest = after,
                None if is_over(rest) => break,
                None => {}
            }
        }
        if values.len() < self.attributes.len() {
            // The row is refused for its length, which is the cause of any misplaced level.
            values.iter().for_each(|value| row.texts.push(&value.text));
            return Ok(());
        }
        values.iter().enumerate().try_for_each(|(column, value)| self.push(column, value, row))
    }

    /// Adds a value to the row, as its column's declaration reads it.
    fn push(&self, column: usize, value: &Word, row: &mut Record) -> Result<()> {
        row.texts.push(&value.text);
        let text = value.text.trim();
        let is_absent = text.is_empty() || (text == MISSING && !value.is_quoted);
        let Some(Attribute { name, kind, levels }) =
            self.attributes.get(column).filter(|_| !is_absent)
        else {
            return Ok(());
        };
        ensure!(
            levels.as_ref().is_none_or(|levels| levels.contains(text)),
            Data,
            "{} is not a declared level of column {}",
            quoted(text),
            quoted(name),
            hint = "add it to the @attribute line",
            hint = "write a bare ? for a missing value"
        );
        if *kind != Kind::Number && (levels.is_some() || is_missing(text)) {
            row.literal.push(column);
        }
        Ok(())
    }
}

fn has_commas(text: &str) -> bool {
    text.split(COMMENT).next().is_some_and(|values| values.contains(','))
}

/// The weight in braces that ends a row.
fn weight(text: &str) -> Result<f64> {
    let braced = text.trim_start().strip_prefix('{').and_then(|rest| rest.split_once('}'));
    let last = braced.filter(|(_, after)| is_over(after.trim_start()));
    last.and_then(|(number, _)| finite(number.trim())).filter(|&weight| weight >= 0.0).ok_or_else(
        || {
            error!(
                Data,
                "{} follows the row, but is no weight from 0 up, such as {{5}}",
                quoted(text.trim())
            )
        },
    )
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
            // A comment after a level would swallow the lines below it.
            if let Some(at) = declaration.text.rfind(COMMENT)
                && !declaration.text[at..].contains(['\'', '"'])
            {
                declaration.text.truncate(at);
            }
            declaration.text.extend([" ", text]);
            is_open = !text.contains('}');
        }
    }
    Ok(Some(declaration))
}

/// A column's declaration, and the level that a sparse row leaves unsaid.
fn attribute(mut rest: &str) -> Result<(Attribute, Option<String>)> {
    let name = take_word(&mut rest, |c| c.is_whitespace() || c == '{')?.text;
    let name = name.replace(char::is_control, " ");
    if let Some(mut rest) = rest.strip_prefix('{') {
        let has_commas = rest.contains(',');
        let mut levels = Vec::new();
        while !rest.trim_start().starts_with('}') {
            ensure!(!is_over(rest.trim_start()), Data, "the brace is never closed");
            let ends = |c: char| ",}".contains(c) || (!has_commas && c.is_whitespace());
            levels.push(take_word(&mut rest, ends)?.text.trim().to_owned());
            rest = rest.strip_prefix(',').unwrap_or(rest);
        }
        // Such a column is its own indicator, and stays sparse.
        let (kind, default) = match levels == ["0", "1"] {
            true => (Kind::Number, None),
            false => (Kind::Category, levels.first().cloned()),
        };
        return Ok((Attribute { name, kind, levels: Some(HashSet::from_iter(levels)) }, default));
    }
    let kind = take_word(&mut rest, |c| !c.is_alphabetic())?.text;
    let unlisted = |kind| Attribute { name: name.clone(), kind, levels: None };
    match &*kind.to_lowercase() {
        "numeric" | "real" | "integer" => Ok((unlisted(Kind::Number), None)),
        "string" | "date" => Ok((unlisted(Kind::Text), Some(String::new()))),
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
fn take_word(rest: &mut &str, ends: impl Fn(char) -> bool) -> Result<Word> {
    let text = rest.trim_start();
    let mut characters = text.chars();
    let Some(quote @ ('\'' | '"')) = characters.next() else {
        let (word, after) =
            text.split_at(text.find(|c| c == COMMENT || ends(c)).unwrap_or(text.len()));
        *rest = after.trim_start();
        return Ok(Word { text: word.trim_end().into(), is_quoted: false });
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
    Ok(Word { text: word, is_quoted: true })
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
