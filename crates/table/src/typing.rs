//! From columns of cells to a table.

use rkbs_kernel::{Error, ErrorKind, Kind, Phrase, Warning, WarningKind};
use rkbs_kernel::{Points, Positions, Result, Schema, Setting, SparseBuilder, ensure, error};

use crate::column::Column;
use crate::kind::number::Style;
use crate::kind::{Stray, Typed, decide, id};
use crate::text::{listed, lookalikes, mention, quoted};

/// Past this many faulty columns, an error only names them.
const MOST_DESCRIBED: usize = 5;

/// The kinds that are left out, as a note gives them.
const LEFT_OUT: [(Kind, &str); 2] = [
    (Kind::Date, "dates or times"),
    (Kind::Text, "text that is all but unique, such as IDs"),
];

/// For each row of a sparse table, the columns that have a cell in it, in order.
pub type Pattern = Vec<Vec<usize>>;

/// Makes features of columns of cells. The first cells settle the kinds, and later ones follow them.
#[derive(Clone, Debug)]
pub struct Typing {
    /// What the columns mean.
    pub schema: Schema,
    /// Where they lie in their source.
    pub positions: Positions,
    /// The kind of each, where it is known.
    pub kinds: Vec<Option<Kind>>,
    /// Whether the schema is final, so that no column is left out or remarked on.
    pub is_settled: bool,
    /// How numbers are written, as far as that is known.
    pub style: Style,
    /// Whether a word among numbers is a gap, and no error.
    pub words_are_gaps: bool,
}

impl Typing {
    /// For columns that are yet to be judged.
    pub fn new(schema: Schema, positions: Positions, kinds: Vec<Option<Kind>>) -> Self {
        let style = Style::default();
        Self { schema, positions, kinds, is_settled: false, style, words_are_gaps: false }
    }

    /// For the features of a model that was trained with this schema.
    pub fn settled(schema: Schema, positions: Positions) -> Self {
        let categories = schema.categories.as_deref().unwrap_or_default();
        let kind = |at| categories.binary_search(&at).map_or(Kind::Number, |_| Kind::Category);
        let kinds = (0..positions.features.len()).map(kind).map(Some).collect();
        Self { is_settled: true, ..Self::new(schema, positions, kinds) }
    }

    /// One of the columns, as messages give it.
    pub fn mention(&self, column: usize) -> String {
        mention(self.name(column), self.positions.features[column])
    }

    fn name(&self, column: usize) -> Option<&str> {
        Some(self.schema.feature_names.as_ref()?.get(column)?)
    }

    /// The columns as raw points, with notes on what was left out and warnings of likely mistakes.
    /// Messages give a row by its entry in `lines`, if it has one.
    pub fn points(
        &mut self,
        columns: Vec<Column>,
        pattern: Option<&Pattern>,
        lines: &[u64],
    ) -> Result<(Points, Vec<Warning>)> {
        let mut typed = self.decide_all(columns, pattern, lines)?;
        let is_judged = !self.is_settled && typed.iter().any(|column| !column.values.is_empty());
        let warnings = if is_judged { self.warnings(&typed) } else { Vec::new() };
        let levels = typed.iter_mut().map(|column| column.levels.take()).collect();
        let all = match pattern {
            Some(pattern) => sparse(&typed, pattern, levels)?,
            None => dense(&typed, levels)?,
        };
        let all = all.described(self.schema.clone());
        if !is_judged {
            return Ok((all, Vec::new()));
        }
        let kinds = Vec::from_iter(typed.into_iter().map(|column| column.kind));
        let notes = self.left_out(&kinds);
        let kept = self.settle(&kinds);
        if let ([], [.., last]) = (&kept[..], &notes[..]) {
            return Err(last.clone().causing(ErrorKind::Data, "no feature is left"));
        }
        Ok((all.pick(&kept).described(self.schema.clone()), [notes, warnings].concat()))
    }

    /// One error names every column at fault.
    fn decide_all(
        &mut self,
        columns: Vec<Column>,
        pattern: Option<&Pattern>,
        lines: &[u64],
    ) -> Result<Vec<Typed>> {
        for column in columns.iter().filter(|column| column.may_be_numbers()) {
            self.style.has_points |= column.has_point;
            column.words().for_each(|(_, word)| self.style.observe(word));
        }
        let (mut typed, mut strays) = (Vec::new(), Vec::new());
        for (at, column) in columns.into_iter().enumerate() {
            match decide(column, self.style, self.words_are_gaps) {
                Ok(column) => typed.push(column),
                Err(stray) => strays.push((at, stray)),
            }
        }
        if strays.is_empty() {
            return Ok(typed);
        }
        let describe = |(at, Stray { row, fault }): &(usize, Stray)| {
            let mut rows = pattern.into_iter().flatten().enumerate().filter(|it| it.1.contains(at));
            let row = rows.nth(*row).map_or(*row, |(row, _)| row);
            let place = lines.get(row).map_or(format!("row {row}"), |line| format!("line {line}"));
            format!("{place}, column {}: {}", self.mention(*at), fault.message())
        };
        let mut faults = Vec::from_iter(strays.iter().take(MOST_DESCRIBED).map(describe));
        let others = strays.iter().skip(MOST_DESCRIBED).map(|stray| self.mention(stray.0));
        faults.extend((others.len() > 0).then(|| format!("likewise {}", listed(others))));
        let mut hints = Vec::from_iter(strays.iter().map(|stray| stray.1.fault.hints()));
        let has_words = hints.iter().any(|hints| hints.is_empty());
        hints.dedup();
        let mut hints: Vec<Phrase> =
            hints.into_iter().take(MOST_DESCRIBED).flatten().cloned().collect();
        hints.extend(has_words.then(|| (Setting::DropMissing, " leaves out such rows").into()));
        if !self.is_settled {
            hints.push((Setting::Ignore, " leaves out a column").into());
            hints.push((Setting::Categorical, " reads a column as categories").into());
        }
        Err(hints.into_iter().fold(error!(Data, faults.join("; ")), Error::hint))
    }

    fn warnings(&self, typed: &[Typed]) -> Vec<Warning> {
        let warning = |(at, column): (usize, &Typed)| match (column.kind, &column.levels) {
            (Kind::Category, Some(levels)) => {
                let [first, second] = lookalikes(levels)?.map(|at| quoted(&levels[at]));
                let name = self.mention(at);
                let doubt = format!("in column {name}, {first} and {second} are two levels");
                Some(
                    Warning::new(WarningKind::Columns, doubt)
                        .hint("if they are one, spell them alike"),
                )
            }
            (Kind::Number, _) => {
                let suspicion = id::suspicion(self.name(at).unwrap_or_default(), &column.values)?;
                let name = self.mention(at);
                let doubt = format!("column {name} {suspicion}, yet is used as a feature");
                let hint = (Setting::Ignore.to(name), " leaves it out");
                Some(Warning::new(WarningKind::Columns, doubt).hint(hint))
            }
            _ => None,
        };
        typed.iter().enumerate().filter_map(warning).collect()
    }

    fn left_out(&self, kinds: &[Kind]) -> Vec<Warning> {
        let note = |(kind, content): (Kind, &str)| {
            let columns = Vec::from_iter((0..kinds.len()).filter(|&at| kinds[at] == kind));
            let noun = if columns.len() == 1 { "column" } else { "columns" };
            let names = listed(columns.iter().map(|&at| self.mention(at)));
            let note = format!("left out {noun} {names}, with {content}");
            let note = Warning::new(WarningKind::Assumption, note);
            let hint = Some((Setting::Categorical, " keeps one"));
            (!columns.is_empty()).then(|| hint.into_iter().fold(note, Warning::hint))
        };
        LEFT_OUT.into_iter().filter_map(note).collect()
    }

    /// Keeps only the columns that are features, and says which those were.
    fn settle(&mut self, kinds: &[Kind]) -> Vec<usize> {
        let is_feature = |&at: &usize| matches!(kinds[at], Kind::Number | Kind::Category);
        let (kept, gone): (Vec<_>, Vec<_>) = (0..kinds.len()).partition(is_feature);
        let Self { schema, positions, .. } = self;
        positions.features = kept.iter().map(|&at| positions.features[at]).collect();
        if !gone.is_empty() || schema.positions.is_some() {
            schema.positions = Some(positions.clone());
        }
        if let Some(names) = &mut schema.feature_names {
            schema.left_out.extend(gone.iter().map(|&at| names[at].clone()));
            *names = kept.iter().map(|&at| names[at].clone()).collect();
        }
        let is_category = |&at: &usize| kinds[kept[at]] == Kind::Category;
        schema.categories = Some((0..kept.len()).filter(is_category).collect());
        self.kinds = kept.iter().map(|&at| Some(kinds[at])).collect();
        self.is_settled = true;
        kept
    }
}

fn dense(columns: &[Typed], levels: Vec<Option<Vec<String>>>) -> Result<Points> {
    let rows = columns.first().map_or(0, |column| column.values.len());
    let is_even = columns.iter().all(|column| column.values.len() == rows);
    ensure!(is_even, Data, "the columns differ in length");
    let mut values = Vec::with_capacity(rows * columns.len());
    (0..rows).for_each(|row| values.extend(columns.iter().map(|column| column.values[row])));
    Points::from_cells(values, levels)
}

fn sparse(
    columns: &[Typed],
    pattern: &Pattern,
    levels: Vec<Option<Vec<String>>>,
) -> Result<Points> {
    let mut cells = Vec::from_iter(columns.iter().map(|column| column.values.iter()));
    let mut builder = SparseBuilder::default();
    for row in pattern {
        row.iter().for_each(|&at| builder.push(at as u32, *cells[at].next().unwrap_or(&0.0)));
        builder.end_row();
    }
    let points = builder.finish_table(levels)?;
    Ok(if points.is_mostly_filled() { points.to_dense() } else { points })
}
