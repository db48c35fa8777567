//! Sorting the cells of a file's rows into columns, labels and weights.

use rkbs_kernel::{Levels, Points, Result, Setting, ensure};
use rkbs_table::number::as_number;
use rkbs_table::text::{Texts, counted, level_key, listed, quoted};
use rkbs_table::{Column, Kind, OddWords, Pattern, Typing, label};

use super::body::{Body, Verdict};
use super::layout::{Layout, is_label_name};
use super::record::Record;
use super::roles::Roles;
use super::rows::Rows;
use crate::limits::has_room;
use crate::read::extras::Extras;
use crate::read::lines::Lines;
use crate::read::notes::Notes;
use crate::read::options::{Options, Purpose};

pub(in crate::read) struct TableParser {
    pub typing: Typing,
    options: Options,
    rows: Rows,
    body: Body,
    layout: Layout,
    roles: Roles,
    /// For a sparse file, the feature that each column is.
    feature_of: Option<Vec<Option<usize>>>,
    takes_missing: bool,
}

/// The cells of a chunk's rows.
#[derive(Default)]
struct Chunk {
    columns: Vec<Column>,
    pattern: Pattern,
    cells: usize,
    lines: Vec<u64>,
    labels: Texts,
    weights: Vec<Option<f64>>,
    groups: Vec<u32>,
    group_names: Levels,
    times: Column,
}

impl TableParser {
    pub fn new(lines: &mut Lines, options: &Options, notes: &mut Notes) -> Result<Box<Self>> {
        let (rows, layout) = Rows::open(lines, options, notes)?;
        let roles = Roles::new(&layout, options, notes)?;
        let mut typing = roles.typing(&layout, options)?;
        let feature_of = layout.is_sparse().then(|| {
            let mut feature_of = vec![None; layout.width];
            roles.features.iter().enumerate().for_each(|(at, &of)| feature_of[of] = Some(at));
            feature_of
        });
        typing.follow(&options.conventions, Some(layout.delimiter));
        typing.keeps_ids = !options.columns.is_empty();
        // In a sparse table an absent cell is 0, which as a code would be some level.
        if options.numbers_only || layout.is_sparse() || typing.odd_words == OddWords::Refused {
            typing.odd_words =
                if options.drop_missing { OddWords::Missing } else { OddWords::Refused };
        }
        let takes_missing = !options.drop_missing
            && !options.numbers_only
            && options.model().is_none_or(|model| model.schema.categories.is_some());
        let options = options.clone();
        let body = Body::new(&layout);
        Ok(Box::new(Self { typing, options, rows, body, layout, roles, feature_of, takes_missing }))
    }

    /// The name of the label's column, or else its position.
    pub fn label_column(&self) -> Option<String> {
        self.roles.label.map(|column| self.layout.title(column))
    }

    /// Whether the cells of a column are put to any use.
    pub fn reads(&self, column: usize) -> bool {
        let Roles { features, label, weights, group, time, kept } = &self.roles;
        let single = [label, weights, group, time].into_iter().flatten();
        features.iter().chain(single).chain(kept).any(|&used| used == column)
    }

    /// The names of the columns whose cells are echoed.
    pub fn kept_names(&self) -> Vec<String> {
        self.roles.kept.iter().map(|&column| self.layout.title(column)).collect()
    }

    /// Reads one chunk, which may be the whole file.
    pub fn read_chunk(
        &mut self,
        lines: &mut Lines,
        is_whole: bool,
        extras: &mut Extras,
        notes: &mut Notes,
    ) -> Result<Points> {
        let Typing { kinds, positions, .. } = &self.typing;
        let is_for_model = self.options.model().is_some();
        let first = positions.features.iter().position(|&column| column == 0);
        let mark_is_text = is_for_model && first.is_none_or(|at| kinds[at] != Some(Kind::Number));
        let columns = kinds.iter().map(|&kind| Column::new("", kind)).collect();
        let mut chunk = Chunk { columns, ..Chunk::default() };
        if let Some(column) = self.roles.time {
            chunk.times = Column::new(self.layout.title(column), None);
        }
        let mut row = Record::default();
        while (is_whole || has_room(extras.rows_held(chunk.lines.len()), chunk.cells))
            && let Some(verdict) = self.body.next(&self.layout, &mut row, notes, |row, notes| {
                self.rows.next(lines, &self.layout, mark_is_text, row, notes)
            })?
        {
            if verdict != Verdict::Data {
                extras.echo(self.roles.kept.iter().map(|&column| row.exact(column)), true);
                continue;
            }
            let is_empty = row.used() == 0;
            // Answers are matched to rows by their order, so for a model no row may vanish.
            if is_empty && (!is_for_model || row.len() < self.layout.width) {
                continue;
            }
            if let Some(column) = self.lacking_label(&row) {
                let column = self.layout.mention(column);
                notes.count_dropped(row.line, &format!(", column {column}: the label is missing"));
                extras.echo(self.roles.kept.iter().map(|&column| row.exact(column)), true);
                continue;
            }
            let fault = self.take_row(&row, &mut chunk)?;
            extras.echo(self.roles.kept.iter().map(|&column| row.exact(column)), fault.is_some());
            match fault {
                Some(_) if is_empty => notes.count_dropped(row.line, ": every cell is empty"),
                Some(fault) => notes.drop_row(row.line, &fault)?,
                None => {}
            }
        }
        self.finish(chunk, extras, notes)
    }

    /// Whether the row's label is missing, and cannot be a class such as `NA`.
    fn is_unlabelled(&self, row: &Record, column: usize) -> bool {
        let cell = row.cell(column);
        self.typing.conventions().is_missing(cell)
            && !row.is_literal(column)
            && !(self.doubts_missing() && label::may_name_class(cell))
    }

    /// Whether nothing has said which words mark a missing value.
    fn doubts_missing(&self) -> bool {
        self.typing.conventions().missing_words.is_none()
            && self.layout.declared.is_empty()
            && !self.options.numbers_only
    }

    /// The label's column, if the row is of the right length but cannot be learned from.
    fn lacking_label(&self, row: &Record) -> Option<usize> {
        let Options { purpose, numbers_only, .. } = &self.options;
        let column = self.roles.label.filter(|&column| self.is_unlabelled(row, column))?;
        let may_skip = matches!(purpose, Purpose::Training) && !numbers_only;
        (may_skip && self.layout.misfit(row).is_none()).then_some(column)
    }

    /// Adds a row to the chunk, or says what is wrong with it.
    fn take_row(&mut self, row: &Record, chunk: &mut Chunk) -> Result<Option<String>> {
        let label =
            self.roles.label.map(|at| if self.is_unlabelled(row, at) { "" } else { row.cell(at) });
        let Self { layout, roles, typing, options, .. } = self;
        let is_sample = matches!(options.purpose, Purpose::Sample(_));
        ensure!(
            row.weight.is_none_or(|weight| weight == 1.0) || !(is_sample || options.numbers_only),
            Data,
            "line {}: the row has a weight, which this command cannot use",
            row.line
        );
        let blame =
            |at, trouble: &str| Ok(Some(format!(", column {}: {trouble}", layout.mention(at))));
        if let Some((column, trouble)) = layout.misfit(row) {
            return blame(column, &trouble);
        }
        let is_labelled = |at| layout.sample.iter().any(|row| !row.is_missing(at));
        let lacks_all =
            row.used() == 0 && (!self.takes_missing || roles.label.is_some_and(is_labelled));
        let needed_label = roles.label.filter(|_| options.numbers_only && !is_sample);
        let needed_label = needed_label.filter(|&at| options.model().is_none() || is_labelled(at));
        let mut needed =
            needed_label.into_iter().chain(roles.weights).chain(lacks_all.then_some(0));
        if let Some(column) = needed.find(|&column| row.is_missing(column)) {
            return blame(column, "the value is missing");
        }
        let mut weight = row.weight;
        if let Some(column) = roles.weights {
            let Some(factor) = typing.number(row.cell(column)) else {
                return blame(
                    column,
                    &format!("{} is not a finite number", quoted(row.cell(column))),
                );
            };
            weight = Some(weight.unwrap_or(1.0) * factor);
        }
        if let Some(label) = label {
            chunk.labels.push(label);
        }
        if let Some(column) = roles.group {
            // No cell starts with a line break, so a missing value's name is its own.
            let is_missing = typing.conventions().is_missing(row.cell(column));
            let name =
                if is_missing { format!("\n{}", row.line) } else { level_key(row.cell(column)) };
            chunk.groups.push(chunk.group_names.code(&name));
        }
        roles.time.into_iter().for_each(|column| chunk.times.push(row.cell(column)));
        let features = &typing.positions.features;
        let mut push = |at: usize| match row.is_literal(features[at]) {
            true => chunk.columns[at].push_word(row.cell(features[at])),
            false => chunk.columns[at].push_parsed(row.exact(features[at])),
        };
        let given = self.feature_of.as_ref().map(|feature_of| row.given_features(feature_of));
        match &given {
            Some(given) => given.iter().for_each(|&at| push(at)),
            None => (0..features.len()).for_each(push),
        }
        chunk.cells += given.as_ref().map_or(features.len(), Vec::len);
        chunk.pattern.extend(given);
        chunk.weights.push(weight);
        chunk.lines.push(row.line);
        Ok(None)
    }

    /// Tells which columns become more than one feature, and if the label may be among them.
    fn note_encoding(&self, points: &Points, labels: &Texts, notes: &mut Notes) {
        let Self { typing, layout, roles, options, .. } = self;
        let of = |kind| (0..points.features()).filter(move |&at| typing.schema.kind(at) == kind);
        let categories = Vec::from_iter(of(Kind::Category));
        let is_guessed = |&at: &usize| {
            options.given_label().is_none() && !layout.name(at).is_some_and(is_label_name)
        };
        if let Some(label) = roles.label.filter(is_guessed)
            && (&categories[..], typing.positions.features[0]) == (&[0], 0)
            && as_number(labels.get(0)).is_some()
        {
            let first = Setting::Label.to(layout.name(0).unwrap_or("1"));
            let hint = ("if it is rather the first, which alone holds words, use ", first);
            notes.advise(format!("the label is column {}", layout.mention(label)), hint);
        }
        let missing = |at: usize| points.rows().filter(|row| row.get(at).is_nan()).count();
        let numbers = of(Kind::Number).filter(|_| self.takes_missing && points.is_raw());
        let incomplete = numbers.map(|at| (at, missing(at))).filter(|it| it.1 > 0);
        let incomplete =
            incomplete.map(|(at, missing)| format!("{} ({missing})", typing.mention(at))).collect();
        let names = |kind| Vec::from_iter(of(kind).map(|at| typing.mention(at)));
        for (names, content) in [
            (
                names(Kind::Category),
                "categories, with one feature for each level, the missing value among them",
            ),
            (names(Kind::Date), "dates or times"),
            (names(Kind::Text), "free text"),
            (incomplete, "numbers with missing values, which take the median and a flag"),
        ] {
            let columns = counted(names.len(), "column");
            if !names.is_empty() {
                notes.add(format!("{columns} of {content}: {}", listed(names.into_iter())));
            }
        }
    }

    /// Has the columns typed, and then drops the rows whose missing values cannot be filled.
    fn finish(&mut self, chunk: Chunk, extras: &mut Extras, notes: &mut Notes) -> Result<Points> {
        let Chunk { columns, pattern, lines, mut labels, weights, groups, times, .. } = chunk;
        let pattern = self.feature_of.is_some().then_some(&pattern);
        let is_new = !self.typing.is_settled;
        let levels = self.roles.label.and_then(|label| self.rows.levels(label));
        let undeclared = levels.is_none().then_some(&mut labels);
        let (points, warnings) = self.typing.points(columns, undeclared, pattern, &lines)?;
        notes.all.extend(warnings);
        if is_new && !points.is_empty() {
            self.note_encoding(&points, &labels, notes);
        }
        levels.inspect(|levels| extras.labels.declare(levels));
        let labels = Vec::from_iter((0..labels.ends.len()).map(|row| labels.get(row)));
        let may_be_missing =
            self.doubts_missing() && matches!(self.options.purpose, Purpose::Training);
        let as_class = may_be_missing.then(|| label::missing_word_as_class(&labels)).flatten();
        let are_missing = may_be_missing && as_class.is_none();
        notes.all.extend(as_class.map(|note| {
            note.hint(("if it marks a missing value, name it with ", Setting::Missing))
        }));
        let may_drop = !self.takes_missing && points.is_raw();
        let mut whole = Vec::new();
        for (row, &line) in lines.iter().enumerate() {
            if may_drop && let Some((at, _)) = points.row(row).entries().find(|it| it.1.is_nan()) {
                let column = self.typing.mention(at);
                notes.drop_row(line, &format!(", column {column}: the value is missing"))?;
                continue;
            }
            if let Some(&label) = labels.get(row) {
                if are_missing && label::may_name_class(label) {
                    notes.count_dropped(line, &format!(": the label {} is missing", quoted(label)));
                    continue;
                }
                extras.labels.push(label, line)?;
            }
            whole.push(row);
        }
        if weights.iter().any(Option::is_some) {
            extras.weights = whole.iter().map(|&row| weights[row].unwrap_or(1.0)).collect();
        }
        extras.groups = self.roles.group.map(|_| whole.iter().map(|&row| groups[row]).collect());
        if self.roles.time.is_some() && !lines.is_empty() {
            let times = rkbs_table::times(times, self.typing.conventions(), &lines)?;
            extras.times = Some(whole.iter().map(|&row| times[row]).collect());
        }
        extras.keep_only(&whole);
        if whole.len() < lines.len() { points.select(&whole) } else { Ok(points) }
    }
}
