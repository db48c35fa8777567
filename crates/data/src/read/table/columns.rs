//! Which columns are features, and which is the label.

use std::collections::HashSet;

use rkbs_kernel::{Positions, Result, Schema, Setting, ensure, error};

use super::layout::{Layout, UNNAMED, is_label_name};
use super::lookup::match_names;
use crate::read::notes::Notes;
use crate::read::options::{Expected, LabelColumn, Options, Purpose};
use crate::text::{counted, is_digits, listed, quoted};

pub(super) struct Columns {
    pub features: Vec<usize>,
    pub label: Option<usize>,
    pub weights: Option<usize>,
    /// Those whose cells are echoed.
    pub kept: Vec<usize>,
    /// For each column, whether the user calls it a category.
    pub is_categorical: Vec<bool>,
    /// Whether columns were chosen or left out, so that a later file needs their positions.
    pub is_selective: bool,
}

/// The columns that a model takes and predicts.
struct Roles {
    features: Vec<usize>,
    label: Option<usize>,
}

impl Columns {
    pub fn new(layout: &Layout, options: &Options, notes: &mut Notes) -> Result<Self> {
        let weights =
            options.weights.as_deref().map(|name| weight_column(layout, name)).transpose()?;
        let mut choice = Choice { layout, options, weights, notes };
        let names = options.expected().and_then(|expected| expected.schema.feature_names.as_ref());
        let Roles { features, mut label } = match names.filter(|_| layout.names.is_some()) {
            Some(names) => choice.by_name(names)?,
            None => choice.as_in_training().map_or_else(|| choice.by_position(), Ok)?,
        };
        ensure!(
            !features.is_empty(),
            Data,
            "no column is left as a feature, of {} in all",
            layout.width,
            hint =
                ((("check ", Setting::Label, ", "), Setting::Ignore, " and "), Setting::Delimiter)
        );
        if options.model().is_some()
            && let Some(label) = label.take_if(|at| layout.values(*at).next().is_none())
        {
            let label = layout.mention(label);
            notes.add(format!("column {label} is empty in the first rows, so no labels are read"));
        }
        let categorical = match options.expected() {
            Some(_) => Vec::new(),
            None => layout.find_all(&options.categorical, Setting::Categorical)?,
        };
        Ok(Self {
            features,
            label,
            weights,
            kept: layout.find_all(options.echo.as_deref().unwrap_or_default(), Setting::Keep)?,
            is_categorical: mask(layout.width, &categorical),
            is_selective: !options.columns.is_empty() || !options.ignore.is_empty(),
        })
    }

    /// For each of `width` columns, the feature that it is.
    pub fn feature_of(&self, width: usize) -> Vec<Option<usize>> {
        let mut feature_of = vec![None; width];
        self.features.iter().enumerate().for_each(|(at, &column)| feature_of[column] = Some(at));
        feature_of
    }

    pub fn schema(&self, layout: &Layout, categories: Vec<usize>) -> Schema {
        let mut schema = Schema::default();
        let names_of =
            |names: &Vec<String>| self.features.iter().map(|&at| names[at].clone()).collect();
        schema.feature_names = layout.names.as_ref().map(names_of);
        let needs_name = |&at: &usize| layout.name(at).is_some() || at + 1 < layout.width;
        schema.label_name = self.label.filter(needs_name).map(|at| layout.title(at));
        schema.categories = Some(categories);
        let is_feature = mask(layout.width, &self.features);
        let others = (0..layout.width).filter(|&at| !is_feature[at] && self.label != Some(at));
        schema.left_out = others.filter_map(|at| layout.name(at)).map(String::from).collect();
        schema.positions = self.is_selective.then(|| Positions {
            width: layout.width,
            features: self.features.clone(),
            label: self.label,
        });
        schema
    }
}

fn weight_column(layout: &Layout, name: &str) -> Result<usize> {
    let names = layout.names.as_ref();
    let names = names.ok_or_else(|| {
        error!(Parameter, (Setting::WeightColumn, " needs a table with a header"))
    })?;
    let column = names.iter().position(|known| known == name);
    column.ok_or_else(|| {
        error!(Parameter, (Setting::WeightColumn.to(quoted(name)), " is not a column"))
    })
}

struct Choice<'a> {
    layout: &'a Layout,
    options: &'a Options,
    weights: Option<usize>,
    notes: &'a mut Notes,
}

impl Choice<'_> {
    /// The columns where training had them, if the table is as wide as that one, with or without its
    /// label, and no option says otherwise.
    fn as_in_training(&mut self) -> Option<Roles> {
        let Self { layout, options, .. } = *self;
        let expected = options.expected().filter(|_| options.columns.is_empty())?;
        let Positions { width, features, label } = expected.schema.positions.as_ref()?;
        let gone = match width.checked_sub(layout.width)? {
            0 => None,
            1 => Some((*label)?),
            _ => return None,
        };
        let shifted = |&at: &usize| at - usize::from(gone.is_some_and(|label| label < at));
        let features = Vec::from_iter(features.iter().map(shifted));
        // The one column after the features may as well be the label.
        if gone.is_some() && features.iter().copied().eq(0..layout.width - 1) {
            return None;
        }
        let label = match &options.label {
            LabelColumn::Usual => label.filter(|&at| gone.is_none() && at < layout.width),
            LabelColumn::Given(given) if Some(given) == expected.schema.label_name.as_ref() => {
                label.filter(|&at| gone.is_none() && at < layout.width)
            }
            LabelColumn::Given(given) => Some(layout.single(given).ok()?),
            LabelColumn::Absent => None,
        };
        let ignored =
            options.ignore.iter().flat_map(|entry| layout.find(entry, Setting::Ignore)).flatten();
        let is_taken = mask(layout.width, &Vec::from_iter(ignored.chain(label)));
        let is_free = |&at: &usize| is_taken.get(at) == Some(&false);
        if features.len() != expected.features || !features.iter().all(is_free) {
            return None;
        }
        self.notes.advise(
            format!(
                "the columns are matched by position, and the features are {}, as in {}",
                listed(features.iter().map(|at| (at + 1).to_string())),
                if options.model().is_some() { "training" } else { "the first sample" }
            ),
            (Setting::Columns, " chooses others"),
        );
        Some(Roles { features, label })
    }

    fn by_position(&mut self) -> Result<Roles> {
        let Self { layout, options, .. } = *self;
        let given = options.given_label().map(|label| self.layout.single(label)).transpose()?;
        let mut free = self.free_columns(given)?;
        let chosen = self.layout.find_all(&self.options.columns, Setting::Columns)?;
        let is_chosen = mask(layout.width, &chosen);
        let label = match (&options.label, options.model()) {
            (LabelColumn::Usual, None) => (0..layout.width).rfind(|&at| {
                let is_named = layout.name(at).is_some_and(is_label_name);
                free[at] && !is_chosen[at] && (is_named || !options.label_is_optional)
            }),
            (LabelColumn::Usual, Some(model)) => self.spare_label(model, &free, &is_chosen),
            _ => given,
        };
        if let Some(label) = label {
            let mention = layout.mention(label);
            ensure!(
                !is_chosen[label],
                Parameter,
                (
                    (format!("column {mention} is both "), Setting::Label, " and in "),
                    Setting::Columns
                )
            );
            ensure!(
                self.weights != Some(label),
                Parameter,
                (Setting::WeightColumn.to(&mention), " is the label's column"),
                hint = ("name the label with ", Setting::Label)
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
                "the table has {}, but {} has {}",
                counted(features.len(), "feature column"),
                self.counterpart(),
                expected.features,
                hint = (
                    (("choose them with ", Setting::Columns, ", "), Setting::Ignore, " and "),
                    Setting::Label
                )
            );
            if expected.schema.feature_names.is_some() {
                self.notes.add("there is no header, so the columns are matched by position");
            }
        }
        Ok(Roles { features, label })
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

    fn by_name(&mut self, names: &[String]) -> Result<Roles> {
        let Self { layout, options, .. } = *self;
        let free = self.free_columns(None)?;
        let headings = layout.names.as_deref().unwrap_or_default();
        let found = match_names(names, headings, &free);
        let lacking: Vec<_> = names.iter().zip(&found).filter(|pair| pair.1.is_none()).collect();
        if !lacking.is_empty() {
            let error = error!(
                Data,
                "{} has columns that are lacking{} here: {}, and this table has {}",
                self.counterpart(),
                if options.ignore.is_empty() { "" } else { " or ignored" },
                listed(lacking.iter().map(|pair| quoted(pair.0))),
                self.layout.all_columns()
            );
            return Err(match options.model() {
                _ if lacking.len() == names.len() => {
                    error.hint(("if those are data, use ", Setting::NoHeader))
                }
                None => error.hint(("to compare the other columns, use ", Setting::Ignore)),
                Some(_) => error,
            });
        }
        let features: Vec<usize> = found.into_iter().flatten().collect();
        let is_feature = mask(layout.width, &features);
        let is_spare = |at: &usize| free[*at] && !is_feature[*at];

        let trained = options.expected().and_then(|expected| expected.schema.label_name.as_deref());
        let usual = trained.and_then(|name| self.layout.named(name).into_iter().find(is_spare));
        let label = match &options.label {
            LabelColumn::Absent => None,
            LabelColumn::Usual => usual,
            // The options of training may come along, though its label column has moved or gone.
            LabelColumn::Given(label) if Some(label.as_str()) == trained => usual,
            LabelColumn::Given(label) if is_digits(label) => {
                usual.or(self.layout.single(label).ok().filter(is_spare))
            }
            LabelColumn::Given(label) => {
                let column = self.layout.single(label)?;
                ensure!(
                    !is_feature[column],
                    Parameter,
                    (Setting::Label.to(quoted(label)), " is a feature")
                );
                Some(column)
            }
        };

        let left_out =
            options.expected().into_iter().flat_map(|expected| &expected.schema.left_out);
        let known: HashSet<&String> = left_out.chain(options.echo.iter().flatten()).collect();
        let is_other =
            |at: &usize| is_spare(at) && Some(*at) != label && !known.contains(&headings[*at]);
        let others = Vec::from_iter((0..layout.width).filter(is_other));
        if !others.is_empty() && options.columns.is_empty() {
            let others = listed(others.into_iter().map(|at| layout.mention(at)));
            ensure!(
                options.model().is_some(),
                Data,
                "these columns are not in the first sample: {others}",
                hint = ("leave them out with ", Setting::Ignore)
            );
            self.notes.add(format!("left out the columns that the model does not know: {others}"));
        }
        Ok(Roles { features, label })
    }

    /// Whether each column is neither ignored, nor the weights, nor an index that pandas or R added.
    fn free_columns(&mut self, label: Option<usize>) -> Result<Vec<bool>> {
        let mut free = vec![true; self.layout.width];
        self.weights.inspect(|&at| free[at] = false);
        for entry in &self.options.ignore {
            match self.layout.find(entry, Setting::Ignore) {
                Ok(columns) => columns.into_iter().for_each(|at| free[at] = false),
                Err(error) if matches!(self.options.purpose, Purpose::Training) => {
                    return Err(error);
                }
                // The column may be in the other file only.
                Err(_) => self.notes.add(format!("there is no column {} to ignore", quoted(entry))),
            }
        }
        let chosen = mask(
            free.len(),
            &self.layout.find_all(&self.options.columns, Setting::Columns).unwrap_or_default(),
        );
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

    fn counterpart(&self) -> &'static str {
        if self.options.model().is_some() { "the model" } else { "the first sample" }
    }
}

fn mask(width: usize, columns: &[usize]) -> Vec<bool> {
    let mut mask = vec![false; width];
    columns.iter().for_each(|&at| mask[at] = true);
    mask
}
