//! The svmlight format: `label index:value index:value ...`.

mod syntax;

use rkbs_kernel::{Points, Result, Schema, Setting, ensure};
pub(super) use syntax::recognises;

use super::extras::Extras;
use super::lines::Lines;
use super::notes::Notes;
use super::options::{LabelColumn, Options, Purpose};
use crate::limits::has_room;
use rkbs_table::text::{is_missing, quoted};

pub(super) struct Svmlight {
    pub schema: Schema,
    /// The model's number of features. With a model, the index base is settled.
    model_features: Option<usize>,
    /// Whether the first row starts with a label, as all others then must.
    labelled: bool,
    keep_labels: bool,
    /// The lowest and highest index so far.
    span: Option<(u32, u32)>,
    is_too_wide: bool,
}

impl Svmlight {
    pub fn new(lines: &mut Lines, options: &Options, notes: &mut Notes) -> Result<Self> {
        let columns = [
            (&options.weights, Setting::WeightColumn),
            (&options.group, Setting::Group),
            (&options.time, Setting::Time),
        ];
        for (column, setting) in columns {
            ensure!(column.is_none(), Parameter, (setting, " needs a table with a header"));
        }
        ensure!(
            options.echo.as_ref().is_none_or(Vec::is_empty),
            Parameter,
            ("this is an svmlight file, which has no columns for ", Setting::Keep)
        );
        if options.mentioned().next().is_some() {
            let remark = "this is an svmlight file, and the options that choose columns \
                          apply to tables only";
            ensure!(!matches!(options.purpose, Purpose::Training), Parameter, "{remark}");
            notes.add(remark);
        }
        let head = lines.head();
        let has_content = |at: &usize| !syntax::content(&head[*at].text).is_empty();
        let first = (0..head.len()).find(has_content);
        if let Some(at) = first.filter(|&at| syntax::is_counts(&head[at].text)) {
            notes.add(format!("line {} holds counts, and is not a row", head[at].number));
            (0..=at).try_for_each(|_| lines.next().map(drop))?;
        }

        let rows = lines.head().iter().map(|line| syntax::content(&line.text));
        let rows = rows.filter(|row| !row.is_empty());
        let labels: Vec<_> = rows.map(|row| syntax::split_label(row).0).collect();
        let labelled = labels.first().is_none_or(Option::is_some);
        let all_missing = !labels.is_empty() && labels.iter().flatten().all(|l| is_missing(l));
        let unknown = options.model().is_some() && all_missing;
        if labelled && unknown {
            notes.add("the labels are missing in the first rows, so none are read");
        }
        let model = options.model();
        Ok(Self {
            schema: model.map(|model| model.schema.clone()).unwrap_or_default(),
            model_features: model.map(|model| model.features),
            labelled,
            keep_labels: labelled && !unknown && options.label != LabelColumn::Absent,
            span: None,
            is_too_wide: false,
        })
    }

    pub fn has_labels(&self) -> bool {
        self.keep_labels
    }

    /// Makes all chunks agree, which they otherwise do only once index 0 has been seen.
    pub fn fix_base(&mut self) {
        if self.model_features.is_none() {
            self.schema.zero_based = true;
        }
    }

    pub fn read_chunk(
        &mut self,
        lines: &mut Lines,
        extras: &mut Extras,
        notes: &mut Notes,
    ) -> Result<Points> {
        let mut offsets = vec![0];
        let mut entries = Vec::new();
        let mut row = Vec::new();
        let had_zero = self.has_zero();
        while has_room(extras.rows_held(offsets.len() - 1), entries.len())
            && let Some(line) = lines.next()?
        {
            let text = syntax::content(&line.text);
            let line = line.number;
            if text.is_empty() {
                continue;
            }
            let (label, pairs) = syntax::split_label(text);
            self.check_label(label, pairs, line)?;
            let label = label.filter(|_| self.keep_labels);
            let missing = syntax::parse_pairs(pairs, &mut row)
                .map_err(|error| error.context(format_args!("line {line}")))?;
            if let Some(token) = missing.or(label.filter(|label| is_missing(label))) {
                notes.drop_row(line, &format!(": {} is a missing value", quoted(token)))?;
                extras.echo([], true);
                continue;
            }
            extras.echo([], false);
            if let Some(label) = label {
                extras.labels.push(label, line)?;
            }
            if let (Some(&(low, _)), Some(&(high, _))) = (row.first(), row.last()) {
                let (lowest, highest) = self.span.unwrap_or((low, high));
                self.span = Some((lowest.min(low), highest.max(high)));
            }
            entries.extend(row.iter().filter(|entry| entry.1 != 0.0));
            offsets.push(entries.len());
        }
        if self.has_zero() && !had_zero && !self.schema.zero_based {
            match self.model_features {
                None => self.fix_base(),
                Some(_) => notes.advise(
                    "index 0 is used here but was not in training, so it counts as an extra \
                     feature",
                    "check that both files number their features alike",
                ),
            }
        }
        let points = self.points(offsets, entries)?;
        // Unknown words are normal in sparse data, but a table has no such thing.
        if let Some(names) = self.schema.feature_names.as_ref().map(Vec::len)
            && points.features() > names
            && !std::mem::replace(&mut self.is_too_wide, true)
        {
            notes.advise(
                format!(
                    "the model was trained on a table of {names} features, and this file has more"
                ),
                "check that it is the right file",
            );
        }
        Ok(points)
    }

    fn has_zero(&self) -> bool {
        self.span.is_some_and(|(lowest, _)| lowest == 0)
    }

    fn check_label(&self, label: Option<&str>, pairs: &str, line: u64) -> Result<()> {
        ensure!(
            label.is_some() == self.labelled,
            Data,
            "line {line}: it starts with {}, but the first row has {} label",
            quoted(label.unwrap_or(pairs)),
            if self.labelled { "a" } else { "no" }
        );
        let label = label.unwrap_or_default();
        ensure!(
            !label.contains([',', ';']),
            Data,
            "line {line}: {} is not one label",
            quoted(label),
            hint = "several labels in a row, and decimal commas, are not supported in svmlight \
                    files"
        );
        ensure!(!label.starts_with("```"), Data, "line {line}: remove the code fence \"```\"");
        Ok(())
    }

    /// Turns the file's indices into features.
    fn points(&self, offsets: Vec<usize>, mut entries: Vec<(u32, f64)>) -> Result<Points> {
        let known = self.model_features.unwrap_or(usize::MAX);
        let feature = |index: u32| match index as usize {
            index if self.schema.zero_based || index > known => index,
            0 => known,
            index => index - 1,
        };
        let width = self.span.map_or(0, |(low, high)| feature(low).max(feature(high)) + 1);
        entries.iter_mut().for_each(|entry| entry.0 = feature(entry.0) as u32);
        if self.has_zero() && !self.schema.zero_based {
            offsets.windows(2).for_each(|row| entries[row[0]..row[1]].sort_by_key(|entry| entry.0));
        }
        let (indices, values) = entries.into_iter().unzip();
        let features = width.max(self.model_features.unwrap_or(0));
        Points::from_csr_parts(offsets, indices, values, features)
    }
}
