//! Which columns are features, and which is the label.

use std::collections::HashSet;

use rkbs_kernel::{Positions, Result, Schema, Setting, ensure, error};
use rkbs_table::text::{counted, is_digits, listed, quoted};
use rkbs_table::{Kind, Typing, matching};

use super::layout::{Layout, UNNAMED, is_label_name};
use crate::read::notes::Notes;
use crate::read::options::{Expected, LabelColumn, Options, Purpose};

pub(super) struct Roles {
    pub features: Vec<usize>,
    pub label: Option<usize>,
    pub weights: Option<usize>,
    pub group: Option<usize>,
    pub time: Option<usize>,
    /// Those whose cells are echoed.
    pub kept: Vec<usize>,
}

/// The features and the label.
type Chosen = (Vec<usize>, Option<usize>);

impl Roles {
    pub fn new(layout: &Layout, options: &Options, notes: &mut Notes) -> Result<Self> {
        let find = |name: &Option<String>, setting| {
            name.as_ref().map(|it| layout.single(it, setting)).transpose()
        };
        let weights = find(&options.weights, Setting::WeightColumn)?;
        let (group, time) =
            (find(&options.group, Setting::Group)?, find(&options.time, Setting::Time)?);
        let mut choice = Choice { layout, options, notes, free: vec![true; layout.width] };
        choice.leave_out()?;
        group.into_iter().for_each(|at| choice.free[at] = false);
        let names = options.expected().and_then(|expected| expected.schema.feature_names.as_ref());
        let (features, label) = match names.zip(layout.names.as_ref()) {
            Some((names, headings)) => choice.by_name(names, headings)?,
            None => choice.as_in_training().map_or_else(|| choice.by_position(weights), Ok)?,
        };
        ensure!(
            !features.is_empty(),
            Data,
            "no column is left as a feature, of {} in all",
            layout.width,
            hint = ("check ", Setting::Label, (" and ", Setting::Ignore)),
            hint = ("name the ", Setting::Delimiter)
        );
        if let Some(label) = label.filter(|&at| is_found_by_name(options, &features, at)) {
            let note = format!("the label is column {}, by its name", layout.mention(label));
            notes.advise(note, ("choose another with ", Setting::Label));
        }
        for (column, setting) in [(group, Setting::Group), (time, Setting::Time)] {
            let is_label = column.is_some() && column == label;
            ensure!(
                !is_label,
                Parameter,
                (setting, " names the label's column"),
                hint = ("choose the label with ", Setting::Label)
            );
        }
        let kept = layout.find_all(options.echo.as_deref().unwrap_or_default(), Setting::Keep)?;
        Ok(Self { features, label, weights, group, time, kept })
    }

    /// What is known of the features before their cells are read.
    pub fn typing(&self, layout: &Layout, options: &Options) -> Result<Typing> {
        let Self { features, label, .. } = self;
        let positions =
            Positions { width: layout.width, features: features.clone(), label: *label };
        if let Some(expected) = options.expected() {
            return Ok(Typing::settled(expected.schema.clone(), positions));
        }
        let mut schema = Schema::default();
        let names_of = |names: &Vec<String>| features.iter().map(|&at| names[at].clone()).collect();
        schema.feature_names = layout.names.as_ref().map(names_of);
        let needs_name = |&at: &usize| layout.name(at).is_some() || at + 1 < layout.width;
        schema.label_name = label.filter(needs_name).map(|at| layout.title(at));
        let used = HashSet::<&usize>::from_iter(features.iter().chain(label));
        let others = (0..layout.width).filter(|at| !used.contains(at));
        schema.left_out = others.filter_map(|at| layout.name(at)).map(String::from).collect();
        let is_selective =
            !options.columns.is_empty() || !options.ignore.is_empty() || self.group.is_some();
        let is_unusual =
            is_selective || label.is_some_and(|at| is_found_by_name(options, features, at));
        schema.positions = is_unusual.then(|| positions.clone());

        let categorical = layout.find_all(&options.categorical, Setting::Categorical)?;
        let categorical = HashSet::<usize>::from_iter(categorical);
        let kind = |column: &usize| match layout.declared.get(*column) {
            _ if options.numbers_only => Some(Kind::Number),
            _ if categorical.contains(column) => Some(Kind::Category),
            declared => declared.copied(),
        };
        let kinds = Vec::from_iter(features.iter().map(kind));
        if !options.numbers_only && !layout.is_sparse() {
            return Ok(Typing::new(schema, positions, kinds));
        }
        let is_category = |&at: &usize| kinds[at] != Some(Kind::Number);
        schema.categories = Some((0..kinds.len()).filter(is_category).collect());
        Ok(Typing::settled(schema, positions))
    }
}

struct Choice<'a> {
    layout: &'a Layout,
    options: &'a Options,
    notes: &'a mut Notes,
    /// Whether each column may yet become a feature or the label.
    free: Vec<bool>,
}

impl Choice<'_> {
    /// Takes away the ignored columns, and an index that pandas or R added.
    fn leave_out(&mut self) -> Result<()> {
        let Self { layout, options, notes, free } = self;
        for entry in &options.ignore {
            match layout.find(entry, Setting::Ignore) {
                Ok(columns) => columns.into_iter().for_each(|at| free[at] = false),
                Err(error) if matches!(options.purpose, Purpose::Training) => return Err(error),
                // The column may be in the other file only.
                Err(_) => notes.add(format!("there is no column {} to ignore", quoted(entry))),
            }
        }
        let wanted = options.columns.iter().chain(options.given_label());
        let wanted =
            Vec::from_iter(wanted.flat_map(|it| layout.find(it, Setting::Columns)).flatten());
        let is_index = |name: &&String| name.is_empty() || name.starts_with("Unnamed: 0");
        let indices = 0..layout.names.iter().flatten().take_while(is_index).count();
        let indices = Vec::from_iter(indices.filter(|at| free[*at] && !wanted.contains(at)));
        indices.iter().for_each(|&at| free[at] = false);
        if !indices.is_empty() {
            let positions = listed(indices.iter().map(|at| (at + 1).to_string()));
            notes.add(format!("left out column {positions}, an index without a name"));
        }
        Ok(())
    }

    /// The columns that are still free, besides these.
    fn spare(&mut self, taken: impl IntoIterator<Item = usize>) -> Vec<usize> {
        taken.into_iter().for_each(|at| self.free[at] = false);
        (0..self.free.len()).filter(|&at| self.free[at]).collect()
    }

    /// The columns where training had them, if the table is as wide as that one, with or without its
    /// label, and no option says otherwise.
    fn as_in_training(&mut self) -> Option<Chosen> {
        let Self { layout, options, .. } = *self;
        let expected = options.expected().filter(|_| options.columns.is_empty())?;
        let trained = expected.schema.positions.as_ref()?;
        let (features, usual) = match trained.without_label(layout.width) {
            _ if trained.width == layout.width => (trained.features.clone(), trained.label),
            // The one column after the features may as well be the label.
            Some(features) if features.iter().copied().ne(0..layout.width - 1) => (features, None),
            _ => return None,
        };
        let label = match &options.label {
            LabelColumn::Given(given) if Some(given) != expected.schema.label_name.as_ref() => {
                Some(layout.single(given, Setting::Label).ok()?)
            }
            LabelColumn::Absent => None,
            _ => usual.filter(|&at| at < layout.width),
        };
        let is_free = |&at: &usize| self.free.get(at) == Some(&true) && Some(at) != label;
        if features.len() != expected.features || !features.iter().all(is_free) {
            return None;
        }
        let note = format!(
            "the columns are matched by position, and the features are {}, as in {}",
            listed(features.iter().map(|at| (at + 1).to_string())),
            if options.model().is_some() { "training" } else { "the first sample" }
        );
        self.notes.advise(note, (Setting::Columns, " chooses others"));
        Some((features, label))
    }

    fn by_position(&mut self, weights: Option<usize>) -> Result<Chosen> {
        let Self { layout, options, .. } = *self;
        let mut chosen = layout.find_all(&options.columns, Setting::Columns)?;
        chosen.retain(|&at| self.free[at] && Some(at) != weights);
        let spare = self.spare(chosen.iter().copied().chain(weights));
        let is_named = |&at: &usize| layout.name(at).is_some_and(is_label_name);
        let label = match (&options.label, options.model()) {
            (LabelColumn::Given(label), _) => Some(layout.single(label, Setting::Label)?),
            (LabelColumn::Absent, _) => None,
            (_, None) => {
                let last = spare.last().copied().filter(|_| !options.label_is_optional);
                spare.into_iter().rfind(is_named).or(last)
            }
            (_, Some(model)) if chosen.is_empty() && spare.len() != model.features + 1 => None,
            (_, Some(model)) => {
                label_position(model).filter(|at| spare.contains(at)).or(spare.last().copied())
            }
        };
        if let Some(label) = label.filter(|at| chosen.contains(at) || weights == Some(*at)) {
            let other =
                if weights == Some(label) { Setting::WeightColumn } else { Setting::Columns };
            let both = format!("column {} is given by both ", layout.mention(label));
            return Err(error!(Parameter, ((both, Setting::Label), " and ", other)));
        }
        let features = if options.columns.is_empty() { self.spare(label) } else { chosen };
        if let Some(expected) = options.expected() {
            ensure!(
                features.len() == expected.features,
                Data,
                "the table has {}, but {} has {}",
                counted(features.len(), "feature column"),
                if options.model().is_some() { "the model" } else { "the first sample" },
                expected.features,
                hint = ("choose them with ", Setting::Columns, (" or ", Setting::Ignore)),
                hint = ("name the label with ", Setting::Label)
            );
            if expected.schema.feature_names.is_some() {
                self.notes.add("there is no header, so the columns are matched by position");
            }
        }
        Ok((features, label))
    }

    fn by_name(&mut self, names: &[String], headings: &[String]) -> Result<Chosen> {
        let Self { layout, options, .. } = *self;
        let features =
            matching::by_name(names, headings, self.free.clone()).map_err(|cause| match options
                .model()
            {
                Some(_) => cause.hint(("if the first row is data, use ", Setting::NoHeader)),
                None => cause.hint(("to compare the other columns, use ", Setting::Ignore)),
            })?;
        let spare = self.spare(features.iter().copied());
        let schema = options.expected().map(|expected| &expected.schema);
        let trained = schema.and_then(|schema| schema.label_name.as_ref());
        let usual = trained.and_then(|it| layout.named(it).into_iter().find(|at| self.free[*at]));
        let label = match &options.label {
            LabelColumn::Absent => None,
            // The options of training may come along, though its label column has moved or gone.
            LabelColumn::Given(label) if Some(label) != trained && is_digits(label) => {
                usual.or(layout.single(label, Setting::Label).ok().filter(|at| self.free[*at]))
            }
            LabelColumn::Given(label) if Some(label) != trained => {
                let column = layout.single(label, Setting::Label)?;
                let is_feature = features.contains(&column);
                ensure!(
                    !is_feature,
                    Parameter,
                    (Setting::Label.to(quoted(label)), " is a feature")
                );
                Some(column)
            }
            _ => usual,
        };
        let left_out = schema.into_iter().flat_map(|schema| &schema.left_out);
        let known = HashSet::<&String>::from_iter(left_out.chain(options.echo.iter().flatten()));
        let is_other = |at: &usize| Some(*at) != label && !known.contains(&headings[*at]);
        let others = Vec::from_iter(spare.into_iter().filter(is_other));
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
        Ok((features, label))
    }
}

/// Where a training file without a header had its label, if that was not last.
fn label_position(model: &Expected) -> Option<usize> {
    let position = model.schema.label_name.as_ref()?.strip_prefix(UNNAMED)?;
    position.parse::<usize>().ok()?.checked_sub(1)
}

/// Whether only its name made a column the label, since features follow it.
fn is_found_by_name(options: &Options, features: &[usize], label: usize) -> bool {
    matches!((&options.purpose, &options.label), (Purpose::Training, LabelColumn::Usual))
        && options.columns.is_empty()
        && features.last() > Some(&label)
}
