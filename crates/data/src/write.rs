//! Writing points and labels as svmlight or CSV.

use std::collections::HashSet;
use std::fmt::{self, Display};
use std::io::{BufWriter, Write};
use std::sync::Arc;

use rkbs_kernel::{Cell, Points, Result, Schema, ensure};
use rkbs_output::text::{guarded_cell, one_line};

use crate::limits::MAX_COLUMNS;
use rkbs_table::text::quoted;

const MOST_SHARED_LABELS: usize = 2000;

/// Writes points as svmlight or CSV. Every value reads back exactly.
///
/// ```
/// use rkbs_data::Writer;
/// use rkbs_kernel::Points;
///
/// let points = Points::from_rows(&[[0.5, 0.0], [1.0, 2.0]])?;
/// let mut text = Vec::new();
/// Writer::new(&points).labels([1, -1]).svmlight(&mut text)?;
/// assert_eq!(text, b"1 1:0.5\n-1 1:1 2:2\n");
/// # Ok::<(), rkbs_kernel::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Writer {
    points: Points,
    labels: Option<Vec<Arc<str>>>,
    schema: Schema,
}

impl Writer {
    /// A writer of these points, without labels.
    pub fn new(points: &Points) -> Self {
        Self { points: points.clone(), labels: None, schema: Schema::default() }
    }

    /// Adds one label to each row.
    pub fn labels(mut self, labels: impl IntoIterator<Item = impl Display>) -> Self {
        // Rows share their class's text, or millions of them would take more room than the points.
        let mut known: HashSet<Arc<str>> = HashSet::new();
        let share = |text: String| {
            known.get(&*text).cloned().unwrap_or_else(|| {
                let text = Arc::<str>::from(text);
                known.extend((known.len() < MOST_SHARED_LABELS).then(|| text.clone()));
                text
            })
        };
        self.labels = Some(labels.into_iter().map(|label| label.to_string()).map(share).collect());
        self
    }

    /// Sets the column names and the first svmlight index. The defaults are `x1`, `x2` and so on,
    /// `label`, and 1.
    pub fn schema(mut self, schema: &Schema) -> Self {
        self.schema = schema.clone();
        self
    }

    /// Writes svmlight lines, leaving out zeros. Fails if a label is not a single plain word, or
    /// the points have categories or missing values.
    pub fn svmlight(&self, out: impl Write) -> Result<()> {
        self.points.require_numbers()?;
        let is_special = |c: char| c.is_whitespace() || c.is_control() || ":#,;".contains(c);
        for label in self.checked_labels()?.into_iter().flatten() {
            let fits = !label.is_empty() && !label.contains(is_special);
            ensure!(
                fits,
                Data,
                "svmlight cannot hold the label {}",
                quoted(label),
                hint = "write CSV"
            );
        }
        let base = usize::from(!self.schema.zero_based);
        let mut out = BufWriter::new(out);
        for (index, row) in self.points.rows().enumerate() {
            let mut separator = "";
            if let Some(labels) = &self.labels {
                out.write_all(labels[index].as_bytes())?;
                separator = " ";
            }
            for (feature, value) in row.entries() {
                write!(out, "{separator}{}:{}", feature + base, Number(value))?;
                separator = " ";
            }
            // An empty line is not a row, and labels alone could pass for a table.
            if row.entries().next().is_none() && (self.labels.is_none() || index == 0) {
                write!(out, "{separator}{base}:0")?;
            }
            writeln!(out)?;
        }
        Ok(out.flush()?)
    }

    /// Writes CSV with a header, and the label last. Text that a spreadsheet would run as a formula
    /// gets an apostrophe in front.
    pub fn csv(&self, out: impl Write) -> Result<()> {
        let labels = self.checked_labels()?;
        let features = self.points.features();
        ensure!(
            (1..MAX_COLUMNS).contains(&features),
            Limit,
            "a table holds from 1 to {} features, not {features}",
            MAX_COLUMNS - 1,
            hint = "write svmlight"
        );
        let numbered = || (1..=features).map(|number| format!("x{number}")).collect();
        let mut names: Vec<String> = self.schema.feature_names.clone().unwrap_or_else(numbered);
        ensure!(names.len() == features, Data, "{} names for {features} features", names.len());
        names.extend(labels.map(|_| self.schema.label_name.clone().unwrap_or("label".into())));

        let mut out = BufWriter::new(out);
        writeln!(out, "{}", names.iter().map(|name| cell(name)).collect::<Vec<_>>().join(","))?;
        let mut values = vec![0.0; features];
        for (index, row) in self.points.rows().enumerate() {
            row.write_dense(&mut values);
            for (column, &value) in values.iter().enumerate() {
                let comma = if column > 0 { "," } else { "" };
                match self.points.cell(column, value) {
                    Cell::Number(number) => write!(out, "{comma}{}", Number(number))?,
                    Cell::Level(name) => write!(out, "{comma}{}", cell(name))?,
                    // A row of empty cells would be no row.
                    Cell::Missing => write!(out, "{comma}NA")?,
                }
            }
            if let Some(labels) = labels {
                write!(out, ",{}", cell(&labels[index]))?;
            }
            writeln!(out)?;
        }
        Ok(out.flush()?)
    }

    fn checked_labels(&self) -> Result<Option<&[Arc<str>]>> {
        let rows = self.points.len();
        let count = self.labels.as_ref().map_or(rows, Vec::len);
        ensure!(count == rows, Data, "there are {count} labels for {rows} rows");
        Ok(self.labels.as_deref())
    }
}

/// Text as one CSV cell on one line.
fn cell(text: &str) -> String {
    guarded_cell(&one_line(text))
}

/// The shortest digits that give the value back, with an exponent where zeros would pile up.
struct Number(f64);

impl Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 == 0.0 || (1e-5..1e16).contains(&self.0.abs()) {
            true => write!(f, "{}", self.0),
            false => write!(f, "{:e}", self.0),
        }
    }
}
