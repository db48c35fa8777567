//! Which columns are features, and which is the label.

use std::collections::{HashMap, VecDeque};

use rkbs_kernel::{Result, Schema, ensure, error};

use super::layout::Layout;
use crate::read::notes::Notes;
use crate::read::options::{Expected, LabelColumn, Options, Purpose};
use crate::text::{canonical, counted, is_digits, listed, quoted};

/// A schema names a label column without a heading by this and its position.
const UNNAMED: &str = "column ";

pub(super) struct Columns {
    pub features: Vec<usize>,
    pub label: Option<usize>,
}

impl Columns {
    pub fn new(layout: &Layout, options: &Options, notes: &mut Notes) -> Result<Self> {
        let mut choice = Choice { layout, options, notes };
        let names = options.expected().and_then(|expected| expected.schema.feature_names.as_ref());
        let mut columns = match names.filter(|_| layout.names.is_some()) {
            Some(names) => choice.by_name(names)?,
            None => choice.by_position()?,
        };
        ensure!(
            !columns.features.is_empty(),
            Data,
            "no column is left as a feature, of {} in all; check `label`, `ignore` and `delimiter`",
            layout.width
        );
        if options.model().is_some()
            && let Some(label) = columns.label.take_if(|at| layout.values(*at).next().is_none())
        {
            let label = layout.mention(label);
            notes.add(format!("column {label} is empty in the first rows, so no labels are read"));
        }
        Ok(columns)
    }

    pub fn schema(&self, layout: &Layout) -> Schema {
        let mut schema = Schema::default();
        let names_of =
            |names: &Vec<String>| self.features.iter().map(|&at| names[at].clone()).collect();
        schema.feature_names = layout.names.as_ref().map(names_of);
        schema.label_name = self.label.and_then(|at| match layout.name(at) {
            Some(name) => Some(name.into()),
            None => (at + 1 < layout.width).then(|| format!("{UNNAMED}{}", at + 1)),
        });
        schema
    }
}

struct Choice<'a> {
    layout: &'a Layout,
    options: &'a Options,
    notes: &'a mut Notes,
}

impl Choice<'_> {
    fn by_position(&mut self) -> Result<Columns> {
        let Self { layout, options, .. } = *self;
        let given = options.given_label().map(|label| self.single(label)).transpose()?;
        let mut free = self.free_columns(given)?;
        let chosen = self.chosen()?;
        let is_chosen = mask(layout.width, &chosen);
        let label = match (&options.label, options.model()) {
            (LabelColumn::Usual, None) => (0..layout.width).rfind(|&at| {
                let is_barred =
                    options.not_label.as_deref().is_some_and(|name| layout.name(at) == Some(name));
                free[at] && !is_chosen[at] && !is_barred
            }),
            (LabelColumn::Usual, Some(model)) => self.spare_label(model, &free, &is_chosen),
            _ => given,
        };
        if let Some(label) = label {
            let mention = layout.mention(label);
            ensure!(
                !is_chosen[label],
                Parameter,
                "column {mention} is both `label` and in `columns`"
            );
            free[label] = false;
        }
        let features: Vec<usize> = match chosen.is_empty() {
            true => (0..layout.width).filter(|&at| free[at]).collect(),
            false => chosen.into_iter().filter(|&at| free[at]).collect(),
        };
        if let Some(expected) = options.expected() {
            ensure!(
                features.len() == expected.features,
                Data,
                "the table has {}, but {} has {}; choose them with `columns`, `ignore` and `label`",
                counted(features.len(), "feature column"),
                self.counterpart(),
                expected.features
            );
            if expected.schema.feature_names.is_some() {
                self.notes.add("there is no header, so the columns are matched by position");
            }
        }
        Ok(Columns { features, label })
    }

    /// The label's column in a table that has more columns than the model has features.
    fn spare_label(&self, model: &Expected, free: &[bool], is_chosen: &[bool]) -> Option<usize> {
        let spare: Vec<usize> = (0..free.len()).filter(|&at| free[at] && !is_chosen[at]).collect();
        let position =
            model.schema.label_name.as_deref().and_then(|name| name.strip_prefix(UNNAMED));
        let trained = position.and_then(|position| position.parse::<usize>().ok()?.checked_sub(1));
        let has_label = !self.options.columns.is_empty() || spare.len() == model.features + 1;
        trained.filter(|at| spare.contains(at)).or(spare.last().copied()).filter(|_| has_label)
    }

    fn by_name(&mut self, names: &[String]) -> Result<Columns> {
        let Self { layout, options, .. } = *self;
        let free = self.free_columns(None)?;
        let headings = layout.names.as_deref().unwrap_or_default();
        let found = match_names(names, headings, &free);
        let lacking: Vec<_> = names.iter().zip(&found).filter(|pair| pair.1.is_none()).collect();
        ensure!(
            lacking.is_empty(),
            Data,
            "{} has columns that are lacking{} here: {}; this table has {}",
            self.counterpart(),
            if options.ignore.is_empty() { "" } else { " or ignored" },
            listed(lacking.iter().map(|pair| quoted(pair.0))),
            self.all_columns()
        );
        let features: Vec<usize> = found.into_iter().flatten().collect();
        let is_feature = mask(layout.width, &features);
        let is_spare = |at: &usize| free[*at] && !is_feature[*at];

        let trained = options.expected().and_then(|expected| expected.schema.label_name.as_deref());
        let usual = trained.and_then(|name| self.named(name).into_iter().find(is_spare));
        let label = match &options.label {
            LabelColumn::Absent => None,
            LabelColumn::Usual => usual,
            // The options of training may come along, though its label column has moved or gone.
            LabelColumn::Given(label) if Some(label.as_str()) == trained => usual,
            LabelColumn::Given(label) if is_digits(label) => {
                usual.or(self.single(label).ok().filter(is_spare))
            }
            LabelColumn::Given(label) => {
                let column = self.single(label)?;
                ensure!(!is_feature[column], Parameter, "`label={}` is a feature", quoted(label));
                Some(column)
            }
        };

        let others: Vec<_> =
            (0..layout.width).filter(|at| is_spare(at) && Some(*at) != label).collect();
        if !others.is_empty() && options.columns.is_empty() {
            let others = listed(others.into_iter().map(|at| layout.mention(at)));
            ensure!(
                options.model().is_some(),
                Data,
                "these columns are not in the first sample: {others}; leave them out with `ignore`"
            );
            self.notes.add(format!("left out the columns that the model does not know: {others}"));
        }
        Ok(Columns { features, label })
    }

    /// Whether each column is neither ignored nor an index that pandas or R added.
    fn free_columns(&mut self, label: Option<usize>) -> Result<Vec<bool>> {
        let mut free = vec![true; self.layout.width];
        for entry in &self.options.ignore {
            match self.find(entry, "ignore") {
                Ok(columns) => columns.into_iter().for_each(|at| free[at] = false),
                Err(error) if matches!(self.options.purpose, Purpose::Training) => {
                    return Err(error);
                }
                // The column may be in the other file only.
                Err(_) => self.notes.add(format!("there is no column {} to ignore", quoted(entry))),
            }
        }
        let chosen = mask(free.len(), &self.chosen().unwrap_or_default());
        let is_index = |name: &&String| name.is_empty() || name.starts_with("Unnamed: 0");
        let indices = 0..self.layout.names.iter().flatten().take_while(is_index).count();
        let indices: Vec<_> =
            indices.filter(|&at| free[at] && label != Some(at) && !chosen[at]).collect();
        indices.iter().for_each(|&at| free[at] = false);
        if !indices.is_empty() {
            let positions = listed(indices.iter().map(|at| (at + 1).to_string()));
            self.notes.add(format!("left out column {positions}, an index without a name"));
        }
        Ok(free)
    }

    /// The columns of `columns`, each once.
    fn chosen(&self) -> Result<Vec<usize>> {
        let mut chosen = Vec::new();
        let mut taken = vec![false; self.layout.width];
        for entry in &self.options.columns {
            let columns = self.find(entry, "columns")?.into_iter();
            chosen.extend(columns.filter(|&at| !std::mem::replace(&mut taken[at], true)));
        }
        Ok(chosen)
    }

    fn single(&self, label: &str) -> Result<usize> {
        match self.find(label, "label")?[..] {
            [column] => Ok(column),
            _ => Err(error!(
                Parameter,
                "`label={}` is several columns; give one position",
                quoted(label)
            )),
        }
    }

    /// The columns that a name, a position or a range of positions stands for.
    fn find(&self, entry: &str, option: &str) -> Result<Vec<usize>> {
        let entry = entry.trim();
        let width = self.layout.width;
        let named = self.named(entry);
        let (from, to) = entry.split_once('-').unwrap_or((entry, entry));
        match (from.parse::<usize>(), to.parse::<usize>()) {
            _ if !named.is_empty() => Ok(named),
            (Ok(from @ 1..), Ok(to)) if from <= to && to <= width => Ok((from - 1..to).collect()),
            _ => Err(error!(
                Parameter,
                "`{option}={}` matches no column; give a position from 1 to {width}{}",
                quoted(entry),
                match self.layout.names {
                    Some(_) => format!(", or one of {}", self.all_columns()),
                    None => ", since there is no header".into(),
                }
            )),
        }
    }

    /// The columns with exactly this name or, failing that, with this name in another case.
    fn named(&self, name: &str) -> Vec<usize> {
        let matches = KEYS.iter().map(|key| {
            let wanted = key(name);
            let headings = self.layout.names.iter().flatten().enumerate();
            headings.filter(|heading| key(heading.1) == wanted).map(|heading| heading.0).collect()
        });
        matches.into_iter().find(|columns: &Vec<usize>| !columns.is_empty()).unwrap_or_default()
    }

    fn all_columns(&self) -> String {
        listed((0..self.layout.width).map(|at| self.layout.mention(at)))
    }

    fn counterpart(&self) -> &'static str {
        if self.options.model().is_some() { "the model" } else { "the first sample" }
    }
}

/// The ways to compare names, the stricter first.
const KEYS: [fn(&str) -> String; 2] = [str::to_owned, |name| canonical(name).to_lowercase()];

/// The free column for each name. Names that repeat are matched in order.
fn match_names(names: &[String], headings: &[String], free: &[bool]) -> Vec<Option<usize>> {
    let mut found = vec![None; names.len()];
    let mut free = free.to_vec();
    for key in KEYS {
        let mut columns: HashMap<String, VecDeque<usize>> = HashMap::new();
        for (at, heading) in headings.iter().enumerate().filter(|heading| free[heading.0]) {
            columns.entry(key(heading)).or_default().push_back(at);
        }
        for (name, slot) in names.iter().zip(&mut found).filter(|pair| pair.1.is_none()) {
            *slot = columns.get_mut(&key(name)).and_then(VecDeque::pop_front);
            slot.inspect(|&at| free[at] = false);
        }
    }
    found
}

fn mask(width: usize, columns: &[usize]) -> Vec<bool> {
    let mut mask = vec![false; width];
    columns.iter().for_each(|&at| mask[at] = true);
    mask
}
