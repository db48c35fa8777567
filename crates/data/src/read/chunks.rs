//! Reading a file piece by piece.

use std::fmt;
use std::sync::Arc;

use rkbs_kernel::{Result, Schema, Setting, Warning, ensure, error};
use rkbs_table::text::listed;

use super::binary::{Format, Grid};
use super::dataset::Dataset;
use super::extras::{Echo, Extras};
use super::lines::Lines;
use super::notes::Notes;
use super::options::Options;
use super::source::{Content, Source};
use super::stack::Stack;
use super::svmlight::{self, Svmlight};
use super::table::{TableParser, arff};
use crate::label::Labels;

/// The rows of a file, a bounded number at a time. It ends after the first error.
pub struct Chunks<'a> {
    file: Arc<str>,
    lines: Lines<'a>,
    parser: Parser,
    notes: Notes,
    echoes: bool,
    is_for_model: bool,
    any_rows: bool,
    ended: bool,
}

enum Parser {
    Svmlight(Box<Svmlight>),
    Table(Box<TableParser>),
}

impl Parser {
    fn open<'a>(
        options: &Options,
        source: Source<'a>,
        notes: &mut Notes,
    ) -> Result<(Lines<'a>, Self)> {
        let content = source.open(options.encoding.as_deref())?;
        if options.sheet.is_some() && !matches!(content, Content::Binary(Format::Excel, _)) {
            notes.add((Setting::Sheet, " does not apply, since this is no workbook"));
        }
        let mut lines = match content {
            Content::Text(text) => Lines::of_text(text)?,
            Content::Binary(format, file) => {
                let grid = format.open(file, options.sheet.as_deref(), notes)?;
                let header = if format == Format::Parquet { Some(true) } else { options.header };
                let options = Options { delimiter: Some(','), header, ..options.clone() };
                return Self::of_grid(grid, &options, notes);
            }
        };
        let is_svmlight =
            !arff::recognises(lines.head()) && svmlight::recognises(lines.head(), options);
        let parser = match is_svmlight {
            true => Self::Svmlight(Box::new(Svmlight::new(&mut lines, options, notes)?)),
            false => Self::Table(TableParser::new(&mut lines, options, notes)?),
        };
        Ok((lines, parser))
    }

    fn of_grid<'a>(grid: Grid, options: &Options, notes: &mut Notes) -> Result<(Lines<'a>, Self)> {
        let mut lines = Lines::new(grid.lines)?;
        let parser = TableParser::new(&mut lines, options, notes)?;
        let nested = Vec::from_iter(grid.nested.into_iter().filter(|it| parser.reads(it.0)));
        ensure!(
            nested.is_empty(),
            Data,
            "these columns hold lists or records, and not single values: {}",
            listed(nested.into_iter().map(|(_, name)| name)),
            hint = ("leave them out with ", Setting::Ignore)
        );
        Ok((lines, Self::Table(parser)))
    }
}

impl<'a> Chunks<'a> {
    pub(super) fn open(options: &Options, source: Source<'a>) -> Result<Self> {
        let file = source.name();
        let mut notes = Notes::new(options.drop_missing);
        let opened = Parser::open(options, source, &mut notes);
        let (lines, parser) = opened.map_err(|error| error.context(&file))?;
        Ok(Self {
            file,
            lines,
            parser,
            notes,
            echoes: options.echo.is_some(),
            is_for_model: options.model().is_some(),
            any_rows: false,
            ended: false,
        })
    }

    pub(super) fn with_fixed_base(mut self) -> Self {
        if let Parser::Svmlight(parser) = &mut self.parser {
            parser.fix_base();
        }
        self
    }

    /// What the columns mean.
    pub fn schema(&self) -> &Schema {
        match &self.parser {
            Parser::Svmlight(parser) => &parser.schema,
            Parser::Table(parser) => &parser.typing.schema,
        }
    }

    /// Whether the chunks come with labels.
    pub fn has_labels(&self) -> bool {
        match &self.parser {
            Parser::Svmlight(parser) => parser.has_labels(),
            Parser::Table(parser) => parser.label_column().is_some(),
        }
    }

    /// What has been left out, dropped or assumed so far, as sentences to show to the user.
    pub fn notes(&self) -> Vec<String> {
        self.warnings().iter().map(Warning::to_string).collect()
    }

    /// The [notes](Self::notes), with their kinds and hints.
    pub fn warnings(&self) -> Vec<Warning> {
        self.notes.of_file(&self.file)
    }

    /// The number of incomplete rows dropped so far.
    pub fn dropped(&self) -> usize {
        self.notes.dropped()
    }

    /// The headings of the columns that [`Reader::keep`](crate::Reader::keep) asked for.
    pub fn kept_names(&self) -> Vec<String> {
        match &self.parser {
            Parser::Svmlight(_) => Vec::new(),
            Parser::Table(parser) => parser.kept_names(),
        }
    }

    /// The next chunk. With `is_whole`, a table comes in one, so that all its rows judge its columns.
    fn read_chunk(&mut self, is_whole: bool) -> Result<Option<Dataset>> {
        let column = match &self.parser {
            Parser::Svmlight(_) => None,
            Parser::Table(parser) => parser.label_column(),
        };
        let labels = Labels::new(self.file.clone(), column, self.is_for_model);
        let mut extras = Extras {
            labels,
            weights: Vec::new(),
            groups: None,
            times: None,
            echo: self.echoes.then(Echo::default),
        };
        let dropped_before = self.dropped();
        let Self { lines, notes, parser, .. } = self;
        let points = match parser {
            Parser::Svmlight(parser) => parser.read_chunk(lines, &mut extras, notes)?,
            Parser::Table(parser) => parser.read_chunk(lines, is_whole, &mut extras, notes)?,
        };
        if extras.rows_held(points.len()) == 0 {
            return match (self.any_rows, notes.about_dropped()) {
                (true, _) => Ok(None),
                (false, Some(dropped)) => Err(error!(Data, "no rows are left: {dropped}")),
                (false, None) => Err(error!(Data, "the file has no rows of data")),
            };
        }
        self.any_rows |= !points.is_empty();
        let has_labels = self.has_labels() && extras.labels.spellings().any(|it| !it.is_empty());
        Ok(Some(Dataset {
            file: self.file.clone(),
            points,
            labels: has_labels.then_some(extras.labels),
            weights: extras.weights,
            groups: extras.groups,
            times: extras.times,
            echo: extras.echo,
            warnings: Vec::new(),
            schema: self.schema().clone(),
            is_table: matches!(self.parser, Parser::Table(_)),
            dropped: self.dropped() - dropped_before,
        }))
    }

    /// All chunks as one data set.
    pub(super) fn gather(mut self) -> Result<Dataset> {
        self.join().map_err(|error| error.context(&self.file))
    }

    fn join(&mut self) -> Result<Dataset> {
        let mut whole = self.read_chunk(true)?.expect("a file without rows is an error");
        if let Parser::Svmlight(_) = self.parser {
            whole = self.append_rest(whole)?;
        }
        Ok(Dataset { warnings: self.warnings(), dropped: self.dropped(), ..whole })
    }

    fn append_rest(&mut self, mut whole: Dataset) -> Result<Dataset> {
        let mut stack = Stack::default();
        stack.append(&whole.points)?;
        while let Some(chunk) = self.read_chunk(false)? {
            stack
                .widen(chunk.points.features(), chunk.schema.zero_based != whole.schema.zero_based);
            stack.append(&chunk.points)?;
            whole.schema = chunk.schema;
            if let (Some(labels), Some(more)) = (&mut whole.labels, chunk.labels) {
                labels.append(more);
            }
        }
        let points = stack.finish()?;
        ensure!(
            points.features() > 0,
            Data,
            "the rows have labels but no features",
            hint = ("if this is a table, name its ", Setting::Delimiter)
        );
        Ok(Dataset { points, ..whole })
    }
}

impl Iterator for Chunks<'_> {
    type Item = Result<Dataset>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.ended {
            return None;
        }
        let chunk = self.read_chunk(false).map_err(|error| error.context(&self.file)).transpose();
        self.ended = !matches!(chunk, Some(Ok(_)));
        chunk
    }
}

impl fmt::Debug for Chunks<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Chunks").field(&self.file).finish()
    }
}
