//! Reading svmlight files, tables, ARFF, Excel workbooks and Parquet.

mod binary;
mod chunks;
mod compression;
mod dataset;
mod extras;
mod foreign;
mod lines;
mod notes;
mod options;
mod source;
mod stack;
mod svmlight;
mod table;

pub use chunks::Chunks;
pub use dataset::Dataset;
use options::{Expected, LabelColumn, Options, Purpose};
use rkbs_kernel::{DateOrder, Decimal, Result, Schema};
pub use source::Source;

/// Reads svmlight files, tables and ARFF, plain or compressed. The content decides which, not the
/// name. A table may have categories and missing values, which estimators take as they are.
/// The features `excel` and `parquet` add those two formats.
///
/// A column is given by its name or by its position, counted from 1. Messages name each option
/// as its method is called, such as `drop_missing`.
///
/// ```
/// use rkbs_data::{Reader, Source};
///
/// let text = "id;kind;mass\nA1;oak;2,5\nA2;elm;4\n";
/// let source = Source::stream("trees", text.as_bytes());
/// let data = Reader::new().label("kind").ignore(["id"]).read(source)?;
/// assert_eq!(data.points().as_slice(), Some(&[2.5, 4.0][..]));
/// assert_eq!(data.class_labels()?, ["oak".into(), "elm".into()]);
/// # Ok::<(), rkbs_kernel::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Reader {
    options: Options,
}

impl Reader {
    /// A reader that takes a column named `label`, `class` or `target` as the label, or else the
    /// last one, and the others as features.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes the label from this column of a table.
    pub fn label(mut self, column: impl Into<String>) -> Self {
        self.options.label = LabelColumn::Given(column.into());
        self
    }

    /// Reads no labels: every column of a table is a feature, and svmlight labels are passed over.
    pub fn no_label(mut self) -> Self {
        self.options.label = LabelColumn::Absent;
        self
    }

    /// Takes no label from a table, unless [`Self::label`] chooses one or a column is named `label`,
    /// `class` or `target`. That suits a search for outliers.
    pub fn optional_label(mut self) -> Self {
        self.options.label_is_optional = true;
        self
    }

    /// Takes each row's weight from this column, which is then no feature.
    pub fn weight_column(mut self, name: impl Into<String>) -> Self {
        self.options.weights = Some(name.into());
        self
    }

    /// Takes each row's [group](Dataset::groups) from this column, which is then no feature.
    pub fn group(mut self, column: impl Into<String>) -> Self {
        self.options.group = Some(column.into());
        self
    }

    /// Takes each row's [time](Dataset::times) from this column of dates or numbers, which may
    /// still be a feature.
    pub fn time(mut self, column: impl Into<String>) -> Self {
        self.options.time = Some(column.into());
        self
    }

    /// Takes only these columns as features, in this order, even if they are IDs. `2-5` is a range
    /// of positions.
    pub fn columns(mut self, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.options.columns = columns.into_iter().map(Into::into).collect();
        self
    }

    /// Leaves out these columns. `2-5` is a range of positions.
    pub fn ignore(mut self, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.options.ignore = columns.into_iter().map(Into::into).collect();
        self
    }

    /// Reads these columns as categories, even if they hold numbers, dates or IDs. A column of
    /// words is one anyway.
    pub fn categorical(mut self, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.options.categorical = columns.into_iter().map(Into::into).collect();
        self
    }

    /// Takes these words as missing values in a table, in place of `NA` and the like. A model keeps
    /// them. An empty cell is always a missing value.
    pub fn missing(mut self, words: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.options.conventions.set_missing_words(words);
        self
    }

    /// Sets the decimal mark of the columns that do not show theirs, as `1,234` does not.
    pub fn decimal(mut self, mark: Decimal) -> Self {
        self.options.conventions.decimal = Some(mark);
        self
    }

    /// Sets the order in dates such as `01/02/2024`.
    pub fn date_order(mut self, order: DateOrder) -> Self {
        self.options.conventions.date_order = Some(order);
        self
    }

    /// Refuses categories and missing values.
    pub fn numbers_only(mut self) -> Self {
        self.options.numbers_only = true;
        self
    }

    /// Makes each chunk tell of every row of the input, with its cells in these columns.
    pub fn keep(mut self, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.options.echo = Some(columns.into_iter().map(Into::into).collect());
        self
    }

    /// Drops and counts the rows that lack a value or have the wrong number of cells. By default
    /// a missing value in a table's features is kept for the model to fill, and the others are errors.
    pub fn drop_missing(mut self, drop: bool) -> Self {
        self.options.drop_missing = drop;
        self
    }

    /// Takes the first row of a table, below any title, as the names of its columns, even if they
    /// are numbers.
    pub fn header(mut self) -> Self {
        self.options.header = Some(true);
        self
    }

    /// Takes the first row of a table as data, even if it is all words. There is then no title
    /// either.
    pub fn no_header(mut self) -> Self {
        self.options.header = Some(false);
        self
    }

    /// Sets what separates the cells of a table; a space stands for any run of spaces and tabs.
    /// By default it is found among comma, semicolon, tab, bar and spaces.
    pub fn delimiter(mut self, delimiter: char) -> Self {
        self.options.delimiter = Some(delimiter);
        self
    }

    /// Sets the text encoding by its name, such as `latin1` or `shift_jis`. The default is UTF-8.
    /// A byte-order mark overrides both.
    pub fn encoding(mut self, name: impl Into<String>) -> Self {
        self.options.encoding = Some(name.into());
        self
    }

    /// Reads this sheet of an Excel workbook, given by its name or by its position from 1. The
    /// default is the first.
    pub fn sheet(mut self, sheet: impl Into<String>) -> Self {
        self.options.sheet = Some(sheet.into());
        self
    }

    /// Reads data for a model that was trained with this schema and number of features.
    ///
    /// Columns are matched by name, or by position where names are lacking, and labels are
    /// optional. svmlight indices mean what they meant in training. Indices that lie outside the
    /// model's become extra features after them: first index 0, then the higher ones.
    pub fn for_model(mut self, schema: &Schema, features: usize) -> Self {
        self.options.purpose = Purpose::Prediction(Expected { schema: schema.clone(), features });
        self
    }

    /// Reads a whole file. A table is held dense, and so is svmlight data that is mostly filled.
    pub fn read<'a>(&self, source: impl Into<Source<'a>>) -> Result<Dataset> {
        Chunks::open(&self.options, source.into())?.gather()
    }

    /// Reads a file in pieces of bounded size, so that memory does not grow with the rows.
    ///
    /// Without a model, an svmlight feature is its index, since index 0 may yet turn up, and the
    /// first piece of a table decides which columns are categories or are left out.
    pub fn chunks<'a>(&self, source: impl Into<Source<'a>>) -> Result<Chunks<'a>> {
        Ok(Chunks::open(&self.options, source.into())?.with_fixed_base())
    }

    /// Reads two samples so that their features agree: columns are matched by name, and svmlight
    /// indices share one base. Every column is a feature, unless [`Self::label`] names one.
    pub fn read_pair<'a, 'b>(
        &self,
        first: impl Into<Source<'a>>,
        second: impl Into<Source<'b>>,
    ) -> Result<(Dataset, Dataset)> {
        let mut options = Options { purpose: Purpose::Sample(None), ..self.options.clone() };
        if options.label == LabelColumn::Usual {
            options.label = LabelColumn::Absent;
        }
        let first = Chunks::open(&options, first.into())?.gather()?;
        if first.is_table {
            let features = first.points().features();
            options.purpose =
                Purpose::Sample(Some(Expected { schema: first.schema().clone(), features }));
        }
        dataset::align(first, Chunks::open(&options, second.into())?.gather()?)
    }
}
