//! The table that estimators take.

use rkbs_kernel::{Batch, Kind, Points, Positions, Result, Samples, Schema, Warning, ensure};

use crate::column::Column;
use crate::conventions::Conventions;
use crate::matching::find_features;
use crate::typing::Typing;

/// Named columns of numbers, categories, dates and text, perhaps with missing values. The rules for
/// files decide their kinds, and leave out IDs.
///
/// Estimators and searches take a table as it is. Their model knows the columns, and finds them by
/// name in any later table.
#[derive(Clone, Debug)]
pub struct Table {
    points: Points,
    warnings: Vec<Warning>,
}

impl Table {
    /// A table of these columns, which must be of one length. If all names are empty, later tables
    /// are matched by position.
    pub fn new(columns: impl IntoIterator<Item = Column>) -> Result<Self> {
        Self::following(Vec::from_iter(columns), &Conventions::default())
    }

    /// Like [`new`](Self::new), with these words for a missing value in place of `NA` and the like.
    /// A model keeps them. An empty cell is always a missing value.
    pub fn with_missing(
        columns: impl IntoIterator<Item = Column>,
        words: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Self> {
        let mut conventions = Conventions::default();
        conventions.set_missing_words(words);
        Self::following(Vec::from_iter(columns), &conventions)
    }

    fn following(columns: Vec<Column>, conventions: &Conventions) -> Result<Self> {
        let mut schema = Schema::default();
        schema.feature_names = names(&columns);
        let kinds = columns.iter().map(|column| column.declared).collect();
        let positions = before_label((0..columns.len()).collect(), columns.len());
        let mut typing = Typing::new(schema, positions, kinds);
        typing.follow(conventions, None);
        Self::typed(typing, columns)
    }

    /// A table for a model that was trained with this schema and number of features. The model's
    /// kinds hold, whatever the cells look like, and other columns are passed over.
    pub fn for_model(
        schema: &Schema,
        features: usize,
        columns: impl IntoIterator<Item = Column>,
    ) -> Result<Self> {
        let mut all = Vec::from_iter(columns);
        let found = find_features(schema, features, names(&all).as_deref(), all.len())?;
        let columns = Vec::from_iter(found.iter().map(|&at| std::mem::take(&mut all[at])));
        let typing = Typing::settled(schema.clone(), before_label(found, all.len()));
        Self::typed(typing, columns)
    }

    fn typed(mut typing: Typing, columns: Vec<Column>) -> Result<Self> {
        ensure!(!columns.is_empty(), Data, "a table needs a column");
        // The settings that hints name are those of a reader of files.
        let typed = typing.points(columns, None, None, &[]);
        let (points, warnings) = typed.map_err(|error| error.keeping_hints(|_| false))?;
        let warnings = warnings.into_iter().map(|it| it.keeping_hints(|_| false)).collect();
        Ok(Self { points, warnings })
    }

    /// Names the label, so that a model finds it in later files.
    pub fn label_name(self, name: impl Into<String>) -> Self {
        let mut schema = self.schema().clone();
        schema.label_name = Some(name.into());
        Self { points: self.points.described(schema), ..self }
    }

    /// The columns that are features, as [raw](Points::is_raw) points that know their names.
    pub fn points(&self) -> &Points {
        &self.points
    }

    /// The names of the features, and of the columns that were left out.
    pub fn schema(&self) -> &Schema {
        self.points.schema().expect("a table's points have a schema")
    }

    /// The kind of each feature.
    pub fn kinds(&self) -> impl Iterator<Item = Kind> {
        (0..self.points.features()).map(|at| self.schema().kind(at))
    }

    /// What was left out, or looks like a mistake.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}

impl Samples for Table {
    fn batch(&self) -> Batch {
        self.points.batch()
    }
}

/// The table that a reader made, if the points came from one.
pub fn table_of(points: &Points, warnings: &[Warning]) -> Option<Table> {
    points.is_table().then(|| Table { points: points.clone(), warnings: warnings.into() })
}

fn names(columns: &[Column]) -> Option<Vec<String>> {
    let names = columns.iter().map(|column| column.name.clone());
    columns.iter().any(|column| !column.name.is_empty()).then(|| names.collect())
}

/// Where the features would lie in a file of these columns, which has its label last.
fn before_label(features: Vec<usize>, columns: usize) -> Positions {
    Positions { width: columns + 1, features, label: Some(columns) }
}
