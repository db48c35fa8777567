//! From columns of cells to a table.

use std::collections::HashSet;

use rkbs_kernel::{Decimal, Error, ErrorKind, Kind, Phrase, Reading, Warning, WarningKind};
use rkbs_kernel::{Points, Positions, Result, Schema, Setting, SparseBuilder, ensure, error};

use crate::column::Column;
use crate::conventions::Conventions;
use crate::kind::amount::{Amount, flag};
use crate::kind::cells::{Cells, Stray, distinct};
use crate::kind::number::{Numbers, Surroundings, as_number, plain};
use crate::kind::{Content, OddWords, Rules, Typed, Unused, id};
use crate::text::{Texts, counted, finite, listed, lookalikes, mention, quoted};

/// Past this many faulty columns, an error only names them.
const MOST_DESCRIBED: usize = 5;
/// Labels with a unit are classes, and keep their spelling, up to this many different ones.
const MOST_CLASSES: usize = 20;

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
    /// What becomes of a word among numbers.
    pub odd_words: OddWords,
    /// Whether the columns were chosen one by one, so that IDs stay.
    pub keeps_ids: bool,
    conventions: Conventions,
    around: Surroundings,
    /// How each column and the label have been read so far, which may be more than the schema knows.
    readings: Vec<Reading>,
    label_reading: Option<Reading>,
    /// The columns whose odd cells have been told of.
    remarked: HashSet<usize>,
}

impl Typing {
    /// For columns that are yet to be judged.
    pub fn new(schema: Schema, positions: Positions, kinds: Vec<Option<Kind>>) -> Self {
        Self {
            conventions: Conventions { gap_words: schema.gap_words.clone(), ..Default::default() },
            label_reading: schema.label_reading.clone(),
            schema,
            positions,
            kinds,
            is_settled: false,
            odd_words: OddWords::Levels,
            keeps_ids: false,
            around: Surroundings::default(),
            readings: Vec::new(),
            remarked: HashSet::new(),
        }
    }

    /// For the features of a model that was trained with this schema.
    pub fn settled(schema: Schema, positions: Positions) -> Self {
        let reading = |at| schema.readings.get(at).cloned().unwrap_or(schema.kind(at).into());
        let readings = Vec::from_iter((0..positions.features.len()).map(reading));
        let kinds = readings.iter().map(|reading| Some(reading.kind)).collect();
        let knows_tables = schema.categories.is_some();
        let odd_words = if knows_tables { OddWords::Levels } else { OddWords::Refused };
        Self { is_settled: true, readings, odd_words, ..Self::new(schema, positions, kinds) }
    }

    /// Follows what is said of the cells, before what the schema says. A file's delimiter hints at
    /// its decimal mark.
    pub fn follow(&mut self, said: &Conventions, delimiter: Option<char>) {
        let gap_words = said.gap_words.clone().or(self.schema.gap_words.clone());
        if !self.is_settled {
            self.schema.gap_words.clone_from(&gap_words);
        }
        self.conventions = Conventions { gap_words, ..said.clone() };
        self.around.delimiter = delimiter;
    }

    /// What is said of the cells.
    pub fn conventions(&self) -> &Conventions {
        &self.conventions
    }

    /// One of the columns, as messages give it.
    pub fn mention(&self, column: usize) -> String {
        mention(self.name(column), self.positions.features[column])
    }

    fn name(&self, column: usize) -> Option<&str> {
        Some(self.schema.feature_names.as_ref()?.get(column)?)
    }

    /// The value of a lone cell without a unit, such as a row's weight, unless it is in doubt.
    pub fn number(&self, cell: &str) -> Option<f64> {
        let amount = Amount::parse(cell).filter(|amount| amount.unit.is_empty())?;
        let is_decimal = !cell.contains(',') || self.around.delimiter == Some(';');
        match self.conventions.decimal {
            None if amount.is_doubtful() => as_number(cell).filter(|_| is_decimal),
            mark => amount.value(mark.unwrap_or(Decimal::Point)),
        }
    }

    /// The columns as raw points, with notes on what was left out and warnings of likely mistakes.
    /// Any `labels` that are amounts are respelled as plain numbers. Messages give a row by its
    /// entry in `lines`, if it has one.
    pub fn points(
        &mut self,
        columns: Vec<Column>,
        labels: Option<&mut Texts>,
        pattern: Option<&Pattern>,
        lines: &[u64],
    ) -> Result<(Points, Vec<Warning>)> {
        let mut typed = self.read_all(columns, labels, pattern, lines)?;
        let is_judged = !self.is_settled && typed.iter().any(|column| !column.values.is_empty());
        if is_judged {
            self.find_ids(&mut typed);
        }
        let mut warnings = self.odd_cells(&typed);
        if is_judged {
            warnings.extend(typed.iter().enumerate().filter_map(|(at, it)| self.doubt(at, it)));
        }
        let mut schema = self.schema.clone();
        if self.is_settled {
            self.readings = typed.iter().map(|column| column.reading.clone()).collect();
        } else {
            describe(&mut schema, &Vec::from_iter(&typed));
        }
        let notes = if is_judged { self.left_out(&typed) } else { Vec::new() };
        let kept = is_judged.then(|| self.settle(&typed));
        let levels = typed.iter_mut().map(|column| column.levels.take()).collect();
        let all = match pattern {
            Some(pattern) => sparse(&typed, pattern, levels)?,
            None => dense(&typed, levels)?,
        };
        let all = all.described(schema);
        let Some(kept) = kept else { return Ok((all, warnings)) };
        if let ([], [.., last]) = (&kept[..], &notes[..]) {
            return Err(last.clone().causing(ErrorKind::Data, "no feature is left"));
        }
        Ok((all.pick(&kept).described(self.schema.clone()), [notes, warnings].concat()))
    }

    /// One error names every column at fault.
    fn read_all(
        &mut self,
        mut columns: Vec<Column>,
        labels: Option<&mut Texts>,
        pattern: Option<&Pattern>,
        lines: &[u64],
    ) -> Result<Vec<Typed>> {
        let mut contents = Vec::new();
        for (at, column) in columns.iter_mut().enumerate() {
            let cells = Cells::new(column, &self.conventions);
            let content = Content::of(&cells, self.readings.get(at));
            if let Content::Numbers(numbers) = &content {
                self.around.observe(numbers);
            }
            contents.push((cells, content));
        }
        let place =
            |row: usize| lines.get(row).map_or(format!("row {row}"), |it| format!("line {it}"));
        if let Some(labels) = labels.filter(|labels| !labels.ends.is_empty()) {
            self.respell(labels).map_err(|it| it.fault.context(place(it.row) + ", the label"))?;
        }
        let Self { around, odd_words, .. } = *self;
        let rules = Rules { conventions: &self.conventions, around, odd_words };
        let (mut typed, mut strays) = (Vec::new(), Vec::new());
        for (at, (cells, content)) in contents.into_iter().enumerate() {
            match content.read(cells, self.readings.get(at), &rules) {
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
            format!("{}, column {}: {}", place(row), self.mention(*at), fault.message())
        };
        let mut faults = Vec::from_iter(strays.iter().take(MOST_DESCRIBED).map(describe));
        let others = strays.iter().skip(MOST_DESCRIBED).map(|stray| self.mention(stray.0));
        faults.extend((others.len() > 0).then(|| format!("likewise {}", listed(others))));
        let mut hints = Vec::<Phrase>::new();
        for hint in strays.iter().flat_map(|stray| stray.1.fault.hints()) {
            if !hints.contains(hint) {
                hints.push(hint.clone());
            }
        }
        if strays.iter().any(|stray| stray.1.fault.hints().is_empty()) {
            hints.push((Setting::DropMissing, " leaves out such rows").into());
        }
        if !self.is_settled {
            hints.push((Setting::Ignore, " leaves out a column").into());
            hints.push((Setting::Categorical, " reads a column as categories").into());
        }
        Err(hints.into_iter().fold(error!(Data, faults.join("; ")), Error::hint))
    }

    /// Spells the labels so that anyone can parse them, if they are numbers by the rules for a column.
    fn respell(&mut self, labels: &mut Texts) -> Result<(), Stray> {
        let rows = 0..labels.ends.len();
        let mut column = Column::default();
        rows.clone().for_each(|row| column.push_parsed(labels.get(row)));
        let cells = Cells::new(&mut column, &self.conventions);
        let earlier = self.label_reading.clone().or(self.is_settled.then(Reading::default));
        let mut numbers = Numbers::new(&cells, earlier.as_ref());
        let is_new_unit =
            numbers.unit.is_some() && earlier.as_ref().is_none_or(|it| it.unit.is_none());
        if is_new_unit
            && (self.is_settled
                || distinct(numbers.values(Decimal::Point).into_iter().flatten()) <= MOST_CLASSES)
        {
            numbers.forget_unit();
        }
        // Among words, `(1)` and `2-` are names of classes.
        let has_words = numbers.others(&cells).next().is_some();
        self.around.observe(&numbers);
        let mut reading = earlier.unwrap_or_default();
        let values = numbers.read(&cells, &mut reading, &self.conventions, self.around)?;
        self.label_reading = Some(reading).filter(|reading| *reading != Reading::default());
        if cells.words.is_empty() {
            return Ok(());
        }
        let mut respelled = Texts::default();
        for (row, value) in rows.zip(cells.into_values(&values)) {
            let label = labels.get(row);
            let is_name = flag(label).is_some() || (has_words && !label.contains([',', '−']));
            match plain(label) {
                _ if value.is_nan() || is_name => respelled.push(label),
                digits if finite(&digits) == Some(value) => respelled.push(&digits),
                _ => respelled.push(&value.to_string()),
            }
        }
        *labels = respelled;
        Ok(())
    }

    /// Marks the columns of numbers that are IDs, unless they are all that there is.
    fn find_ids(&self, typed: &mut [Typed]) {
        if self.keeps_ids {
            typed.iter_mut().for_each(|it| it.unused = it.unused.filter(|&why| why != Unused::Id));
            return;
        }
        let is_id = |&at: &usize| {
            let Typed { reading, values, levels, .. } = &typed[at];
            let is_first = self.positions.features[at] == 0 && levels.is_none();
            reading.kind == Kind::Number
                && id::is_id(self.name(at).unwrap_or_default(), values, is_first)
        };
        let used = (0..typed.len()).filter(|&at| typed[at].unused.is_none());
        let (ids, others): (Vec<_>, Vec<_>) = used.partition(is_id);
        if !others.is_empty() {
            ids.into_iter().for_each(|at| typed[at].unused = Some(Unused::Id));
        }
    }

    /// Tells once of each column with cells that are no dates, and in training of words among numbers.
    fn odd_cells(&mut self, typed: &[Typed]) -> Vec<Warning> {
        let mut warnings = Vec::new();
        for (kind, concern, fate) in [
            (Kind::Number, WarningKind::Assumption, "words among numbers are levels beside them"),
            (Kind::Date, WarningKind::Columns, "cells among dates that are none are gaps"),
        ] {
            let mut columns = Vec::new();
            for (at, column) in typed.iter().enumerate().filter(|it| it.1.reading.kind == kind) {
                let is_told =
                    if self.is_settled { kind == Kind::Date } else { column.unused.is_none() };
                if let Some((example, count)) = column.odd.as_ref().filter(|_| is_told)
                    && self.remarked.insert(self.positions.features[at])
                {
                    let (name, cells) = (self.mention(at), counted(*count, "cell"));
                    columns.push(format!("column {name} ({cells}, such as {})", quoted(example)));
                }
            }
            if !columns.is_empty() {
                let note =
                    Warning::new(concern, format!("{fate}: {}", listed(columns.into_iter())));
                warnings.push(note.hint((Setting::Missing, " names the words that mark a gap")));
            }
        }
        warnings
    }

    fn doubt(&self, at: usize, column: &Typed) -> Option<Warning> {
        let name = self.name(at).unwrap_or_default();
        match (column.reading.kind, &column.levels) {
            _ if column.unused.is_some() => None,
            (Kind::Category, Some(levels)) => {
                let [first, second] = lookalikes(levels)?.map(|at| quoted(&levels[at]));
                let name = self.mention(at);
                let doubt = format!("in column {name}, {first} and {second} are two levels");
                let doubt = Warning::new(WarningKind::Columns, doubt);
                Some(doubt.hint("if they are one, spell them alike"))
            }
            (Kind::Number, None) if !self.keeps_ids && id::counts_rows(name, &column.values) => {
                let name = self.mention(at);
                let doubt = format!("column {name} counts the rows, yet is used as a feature");
                let hint = (Setting::Ignore.to(name), " leaves it out");
                Some(Warning::new(WarningKind::Columns, doubt).hint(hint))
            }
            _ => None,
        }
    }

    fn left_out(&self, typed: &[Typed]) -> Vec<Warning> {
        let note = |(why, content): (Unused, &str)| {
            let columns =
                Vec::from_iter((0..typed.len()).filter(|&at| typed[at].unused == Some(why)));
            let noun = if columns.len() == 1 { "column" } else { "columns" };
            let names = listed(columns.iter().map(|&at| self.mention(at)));
            let note = format!("left out {noun} {names}, with {content}");
            let note = Warning::new(WarningKind::Assumption, note);
            let hint = (why == Unused::Id).then_some((Setting::Columns, " keeps those it names"));
            (!columns.is_empty()).then(|| hint.into_iter().fold(note, Warning::hint))
        };
        let ids = (Unused::Id, "values that are all but unique, such as IDs");
        [(Unused::Empty, "no values"), ids].into_iter().filter_map(note).collect()
    }

    /// Keeps only the columns that are features, and says which those were.
    fn settle(&mut self, typed: &[Typed]) -> Vec<usize> {
        let (kept, gone): (Vec<_>, Vec<_>) =
            (0..typed.len()).partition(|&at| typed[at].unused.is_none());
        let Self { schema, positions, .. } = self;
        positions.features = kept.iter().map(|&at| positions.features[at]).collect();
        if !gone.is_empty() || schema.positions.is_some() {
            schema.positions = Some(positions.clone());
        }
        if let Some(names) = &mut schema.feature_names {
            schema.left_out.extend(gone.iter().map(|&at| names[at].clone()));
            *names = kept.iter().map(|&at| names[at].clone()).collect();
        }
        describe(schema, &Vec::from_iter(kept.iter().map(|&at| &typed[at])));
        schema.label_reading.clone_from(&self.label_reading);
        self.readings = kept.iter().map(|&at| typed[at].reading.clone()).collect();
        self.kinds = self.readings.iter().map(|reading| Some(reading.kind)).collect();
        self.is_settled = true;
        kept
    }
}

/// Records the kinds, and the readings unless the categories say it all.
fn describe(schema: &mut Schema, columns: &[&Typed]) {
    let is_category = |&at: &usize| columns[at].reading.kind == Kind::Category;
    schema.categories = Some((0..columns.len()).filter(is_category).collect());
    let is_plain = |column: &&Typed| {
        let kind = if column.levels.is_some() { Kind::Category } else { Kind::Number };
        column.reading == Reading::from(kind)
    };
    if !columns.iter().all(is_plain) {
        schema.readings = columns.iter().map(|column| column.reading.clone()).collect();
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
