//! From columns of cells to a table.

mod labels;
mod remarks;

use std::collections::HashSet;

use rkbs_kernel::{Decimal, ErrorKind, Kind, Reading, Warning};
use rkbs_kernel::{Points, Positions, Result, Schema, SparseBuilder, ensure};

use crate::column::Column;
use crate::conventions::Conventions;
use crate::kind::amount::Amount;
use crate::kind::cells::Cells;
use crate::kind::number::{Surroundings, as_number};
use crate::kind::{Content, OddWords, Rules, Typed, Unused, id};
use crate::text::{Texts, mention, place};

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
            conventions: Conventions {
                missing_words: schema.missing_words.clone(),
                ..Default::default()
            },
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
        let missing_words = said.missing_words.clone().or(self.schema.missing_words.clone());
        if !self.is_settled {
            self.schema.missing_words.clone_from(&missing_words);
        }
        self.conventions = Conventions { missing_words, ..said.clone() };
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
        if let Some(labels) = labels.filter(|labels| !labels.ends.is_empty()) {
            self.respell(labels)
                .map_err(|it| it.fault.context(place(it.row, lines) + ", the label"))?;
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
        if strays.is_empty() { Ok(typed) } else { Err(self.refusal(&strays, pattern, lines)) }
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
