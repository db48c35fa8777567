//! Writing Parquet, one group of rows at a time.

use std::collections::HashSet;
use std::io::Write;
use std::mem::take;
use std::sync::Arc;

use parquet::basic::{Compression, LogicalType, Type as Stored};
use parquet::column::writer::ColumnWriter;
use parquet::data_type::{ByteArray, ByteArrayType};
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::Type;
use rkbs::{Error, Result};
use rkbs_kernel::error;

use super::{Cell, Heading, Table};

/// A group ends when its cells take about this much memory.
const GROUP_BYTES: usize = 16 << 20;

pub(super) struct Groups {
    /// It writes to a buffer, since it takes only outputs that can cross threads.
    writer: SerializedFileWriter<Vec<u8>>,
    columns: Vec<Column>,
    held_bytes: usize,
}

#[derive(Clone, Default)]
struct Column {
    /// For each row 1, or 0 for a missing value.
    levels: Vec<i16>,
    numbers: Vec<f64>,
    texts: Vec<ByteArray>,
}

impl Groups {
    pub fn new(headings: &[Heading]) -> Result<Self> {
        let mut names = HashSet::new();
        if let Some(Heading { name, .. }) = headings.iter().find(|it| !names.insert(&it.name)) {
            let hint = "rename that column of the input, or write .csv";
            return Err(error!(
                Data,
                "Parquet cannot hold two columns named {name:?}",
                hint = hint
            ));
        }
        let field = |Heading { name, is_numeric }: &Heading| {
            let (stored, meaning) = match is_numeric {
                true => (Stored::DOUBLE, None),
                false => (Stored::BYTE_ARRAY, Some(LogicalType::String)),
            };
            Type::primitive_type_builder(name, stored).with_logical_type(meaning).build()
        };
        let fields = headings.iter().map(|heading| field(heading).map(Arc::new).map_err(failed));
        let schema = Type::group_type_builder("schema").with_fields(fields.collect::<Result<_>>()?);
        let schema = Arc::new(schema.build().map_err(failed)?);
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        let writer = SerializedFileWriter::new(Vec::new(), schema, properties.into());
        let columns = vec![Column::default(); headings.len()];
        Ok(Self { writer: writer.map_err(failed)?, columns, held_bytes: 0 })
    }

    fn write_group(&mut self) -> Result<(), ParquetError> {
        let mut group = self.writer.next_row_group()?;
        for Column { levels, numbers, texts } in self.columns.iter_mut().map(take) {
            let mut column = group.next_column()?.expect("each column has a heading");
            match column.untyped() {
                ColumnWriter::DoubleColumnWriter(to) => {
                    to.write_batch(&numbers, Some(&levels), None)
                }
                _ => column.typed::<ByteArrayType>().write_batch(&texts, Some(&levels), None),
            }?;
            column.close()?;
        }
        self.held_bytes = 0;
        group.close().map(drop)
    }
}

impl Table for Groups {
    fn push(&mut self, row: &[Cell], out: &mut dyn Write) -> Result<()> {
        for (column, &cell) in self.columns.iter_mut().zip(row) {
            column.levels.push(i16::from(!matches!(cell, Cell::Missing)));
            self.held_bytes += size_of::<ByteArray>();
            match cell {
                Cell::Missing => {}
                Cell::Number(number) => column.numbers.push(number),
                Cell::Text(text) => {
                    self.held_bytes += text.len();
                    column.texts.push(text.into());
                }
            }
        }
        if self.held_bytes >= GROUP_BYTES {
            self.write_group().map_err(failed)?;
            out.write_all(&take(self.writer.inner_mut()))?;
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>, out: &mut dyn Write) -> Result<()> {
        if self.held_bytes > 0 {
            self.write_group().map_err(failed)?;
        }
        Ok(out.write_all(&self.writer.into_inner().map_err(failed)?)?)
    }
}

fn failed(cause: ParquetError) -> Error {
    error!(Io, "cannot write Parquet: {cause}")
}
