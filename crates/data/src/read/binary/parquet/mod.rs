//! A Parquet file, a few rows at a time.

mod column;
mod pages;

use std::fs::File;
use std::vec;

use parquet::basic::Repetition;
use parquet::column::reader::get_column_reader;
use parquet::file::metadata::FileMetaData;
use parquet::file::reader::{FileReader, SerializedFileReader};
use rkbs_kernel::{Result, ensure};
use rkbs_table::text::quoted;
use serde_json::Value;

use self::column::Column;
use self::pages::{CheckedPages, damaged};
use super::guard::{Allowance, decoding};
use super::{Grid, cell};
use crate::limits::MAX_COLUMNS;
use crate::read::lines::{Line, LineSource};

/// About this many cells are decoded at a time.
const BATCH_CELLS: usize = 1 << 16;
/// How pandas and Dask store an index that has no name.
const UNNAMED_INDICES: [&str; 2] = ["__index_level_", "__null_dask_index__"];

/// The header, as line 0, and then the rows.
struct Rows {
    file: SerializedFileReader<File>,
    /// Where the file stores each column that is not nested.
    leaves: Vec<Option<usize>>,
    next_group: usize,
    columns: Vec<Option<Column>>,
    left_in_group: usize,
    batch: vec::IntoIter<String>,
    next_line: u64,
    allowance: Allowance,
}

pub(super) fn open(file: File) -> Result<Grid> {
    decoding(damaged, || {
        let allowance = Allowance::of(&file)?;
        let file = SerializedFileReader::new(file).map_err(damaged)?;
        let (names, leaves): (Vec<_>, Vec<_>) =
            columns(file.metadata().file_metadata()).into_iter().unzip();
        ensure!(
            (1..=MAX_COLUMNS).contains(&names.len()),
            Limit,
            "a table has from 1 to {MAX_COLUMNS} columns, not {}",
            names.len()
        );
        check_sizes(&file, names.len(), allowance)?;
        let nested = (0..names.len()).filter(|&at| leaves[at].is_none());
        let nested = nested.map(|at| (at, quoted(&names[at]))).collect();
        let header = Vec::from_iter(names.iter().map(|name| cell::text(name))).join(",");
        let rows = Rows {
            file,
            leaves,
            next_group: 0,
            columns: Vec::new(),
            left_in_group: 0,
            batch: vec![header].into_iter(),
            next_line: 0,
            allowance,
        };
        Ok(Grid { lines: Box::new(rows), nested })
    })
}

/// Each column's name and leaf. pandas stores its index last, where it would pass for the label,
/// so that moves to the front, as in pandas' CSV.
fn columns(metadata: &FileMetaData) -> Vec<(String, Option<usize>)> {
    let schema = metadata.schema_descr();
    let fields = schema.root_schema().get_fields();
    let mut columns = Vec::from_iter(fields.iter().map(|field| (field.name().to_owned(), None)));
    for leaf in 0..schema.num_columns() {
        let root = schema.get_column_root(leaf);
        if root.is_primitive() && root.get_basic_info().repetition() != Repetition::REPEATED {
            columns[schema.get_column_root_idx(leaf)].1 = Some(leaf);
        }
    }
    let pandas = metadata.key_value_metadata().into_iter().flatten().find(|it| it.key == "pandas");
    let pandas = pandas.and_then(|it| serde_json::from_str::<Value>(it.value.as_ref()?).ok());
    let indices = pandas.as_ref().and_then(|it| it["index_columns"].as_array());
    columns.sort_by_key(|(name, _)| !indices.into_iter().flatten().any(|index| index == name));
    for (name, _) in &mut columns {
        if UNNAMED_INDICES.iter().any(|start| name.starts_with(start)) {
            name.clear();
        }
    }
    columns
}

/// Refuses at once a file whose own figures pass the limit.
fn check_sizes(file: &SerializedFileReader<File>, width: usize, limit: Allowance) -> Result<()> {
    let size = |stated: i64| u64::try_from(stated).map_err(|_| damaged("a size is negative"));
    let (mut cells, mut bytes) = (limit, limit);
    for group in file.metadata().row_groups() {
        cells.spend(size(group.num_rows())?.saturating_mul(width as u64))?;
        for column in group.columns() {
            size(column.dictionary_page_offset().unwrap_or(column.data_page_offset()))?;
            size(column.compressed_size())?;
            bytes.spend(size(column.uncompressed_size())?)?;
        }
    }
    Ok(())
}

impl Rows {
    fn start_group(&mut self) -> Result<()> {
        let group = self.file.get_row_group(self.next_group).map_err(damaged)?;
        let column = |leaf: usize| {
            let stored = group.metadata().column(leaf);
            let pages = CheckedPages::new(group.get_column_page_reader(leaf), stored)?;
            let reader = get_column_reader(stored.column_descr_ptr(), Box::new(pages));
            Ok(Column::new(reader, stored.column_descr()))
        };
        let columns = self.leaves.iter().map(|leaf| leaf.map(column).transpose());
        self.columns = columns.collect::<Result<_>>()?;
        self.left_in_group = group.metadata().num_rows() as usize;
        self.next_group += 1;
        Ok(())
    }

    /// The next lines. There are none only at the end.
    fn read_batch(&mut self) -> Result<Vec<String>> {
        while self.left_in_group == 0 && self.next_group < self.file.num_row_groups() {
            self.start_group()?;
        }
        let rows = self.left_in_group.min(BATCH_CELLS.div_ceil(self.leaves.len()));
        self.left_in_group -= rows;
        let mut lines = vec![String::new(); rows];
        for (at, column) in self.columns.iter_mut().enumerate().filter(|_| rows > 0) {
            if at > 0 {
                lines.iter_mut().for_each(|line| line.push(','));
            }
            if let Some(column) = column {
                column.append_to(&mut lines, &mut self.allowance)?;
            }
        }
        Ok(lines)
    }
}

impl LineSource for Rows {
    fn advance(&mut self, line: &mut Line) -> Result<bool> {
        if self.batch.len() == 0 {
            self.batch = decoding(damaged, || self.read_batch())?.into_iter();
        }
        let Some(text) = self.batch.next() else { return Ok(false) };
        // A lone missing value is a row, unlike a blank line.
        let text = if text.is_empty() { cell::text("") } else { text };
        *line = Line { number: self.next_line, text };
        self.next_line += 1;
        Ok(true)
    }
}
