//! The values of one Parquet column, spelled by what they mean.

use half::f16;
use parquet::basic::{ConvertedType, LogicalType};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::schema::types::ColumnDescriptor;
use rkbs_kernel::Result;

use super::pages::damaged;
use crate::read::binary::cell::{self, NANOS_PER_DAY, NANOS_PER_MILLI};
use crate::read::binary::guard::Allowance;

const NANOS_PER_MICRO: i128 = 1000;

pub(super) struct Column {
    reader: ColumnReader,
    meaning: Meaning,
}

/// What stored whole numbers or bytes stand for.
#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    Plain,
    Unsigned,
    HalfFloat,
    Decimal { places: i32 },
    Instant { nanos: i128 },
    TimeOfDay { nanos: i128 },
}

impl Column {
    pub fn new(reader: ColumnReader, described: &ColumnDescriptor) -> Self {
        // Old files have only a converted type, and the newer meanings have none.
        let meaning = match (described.converted_type(), described.logical_type_ref()) {
            (ConvertedType::UINT_32 | ConvertedType::UINT_64, _) => Meaning::Unsigned,
            (ConvertedType::DECIMAL, _) => Meaning::Decimal { places: described.type_scale() },
            (ConvertedType::DATE, _) => Meaning::Instant { nanos: NANOS_PER_DAY },
            (ConvertedType::TIMESTAMP_MILLIS, _) => Meaning::Instant { nanos: NANOS_PER_MILLI },
            (ConvertedType::TIMESTAMP_MICROS, _) => Meaning::Instant { nanos: NANOS_PER_MICRO },
            (ConvertedType::TIME_MILLIS, _) => Meaning::TimeOfDay { nanos: NANOS_PER_MILLI },
            (ConvertedType::TIME_MICROS, _) => Meaning::TimeOfDay { nanos: NANOS_PER_MICRO },
            (_, Some(LogicalType::Timestamp(_))) => Meaning::Instant { nanos: 1 },
            (_, Some(LogicalType::Time(_))) => Meaning::TimeOfDay { nanos: 1 },
            (_, Some(LogicalType::Float16)) => Meaning::HalfFloat,
            _ => Meaning::Plain,
        };
        Self { reader, meaning }
    }

    /// Adds the next cell to each line.
    pub fn append_to(&mut self, lines: &mut [String], allowance: &mut Allowance) -> Result<()> {
        let (meaning, mut to) = (self.meaning, Batch { lines, allowance });
        let is_unsigned = meaning == Meaning::Unsigned;
        match &mut self.reader {
            ColumnReader::BoolColumnReader(from) => to.append(from, bool::to_string),
            ColumnReader::Int32ColumnReader(from) => to.append(from, |&it| {
                meaning.whole(if is_unsigned { it.cast_unsigned().into() } else { it.into() })
            }),
            ColumnReader::Int64ColumnReader(from) => to.append(from, |&it| {
                meaning.whole(if is_unsigned { it.cast_unsigned().into() } else { it.into() })
            }),
            ColumnReader::Int96ColumnReader(from) => {
                to.append(from, |it| cell::instant(i128::from(it.to_micros()) * NANOS_PER_MICRO))
            }
            ColumnReader::FloatColumnReader(from) => to.append(from, |&it| cell::number(it)),
            ColumnReader::DoubleColumnReader(from) => to.append(from, |&it| cell::number(it)),
            ColumnReader::ByteArrayColumnReader(from) => {
                to.append(from, |it| meaning.bytes(it.data()))
            }
            ColumnReader::FixedLenByteArrayColumnReader(from) => {
                to.append(from, |it| meaning.bytes(it.data()))
            }
        }
    }
}

impl Meaning {
    fn whole(self, stored: i128) -> String {
        match self {
            Self::Decimal { places: places @ 1.. } => decimal(stored, places),
            Self::Instant { nanos } => cell::instant(stored * nanos),
            Self::TimeOfDay { nanos } => cell::time_of_day(stored * nanos),
            _ => stored.to_string(),
        }
    }

    fn bytes(self, stored: &[u8]) -> String {
        match (self, stored) {
            (Self::HalfFloat, &[low, high]) => cell::number(f16::from_le_bytes([low, high])),
            // Two's complement, with the highest byte first.
            (Self::Decimal { places }, [first, rest @ ..]) => {
                let first = first.cast_signed();
                let exact = |sum: i128, &byte: &u8| Some(sum.checked_mul(256)? + i128::from(byte));
                let rounded = |sum: f64, &byte: &u8| sum * 256.0 + f64::from(byte);
                match rest.iter().try_fold(first.into(), exact) {
                    Some(digits) => self.whole(digits),
                    None => decimal(rest.iter().fold(first.into(), rounded), places),
                }
            }
            _ => match str::from_utf8(stored) {
                Ok(text) => cell::text(text),
                Err(_) => stored.iter().fold("0x".into(), |hex, byte| hex + &format!("{byte:02x}")),
            },
        }
    }
}

/// Parsing rounds only once, where dividing by a power of ten would not.
fn decimal(digits: impl std::fmt::Display, places: i32) -> String {
    format!("{digits}e-{places}").parse::<f64>().map(cell::number).unwrap_or_default()
}

struct Batch<'a> {
    lines: &'a mut [String],
    allowance: &'a mut Allowance,
}

impl Batch<'_> {
    fn append<T: DataType>(
        &mut self,
        reader: &mut ColumnReaderImpl<T>,
        spell: impl Fn(&T::T) -> String,
    ) -> Result<()> {
        let (mut levels, mut values) = (Vec::new(), Vec::new());
        let read = reader.read_records(self.lines.len(), Some(&mut levels), None, &mut values);
        if read.map_err(damaged)?.0 != self.lines.len() {
            return Err(damaged("a column is too short"));
        }
        if levels.iter().any(|level| !(0..=1).contains(level)) {
            return Err(damaged("a value is neither null nor present"));
        }
        // Level 0 marks a null. A column that can have none has no levels.
        let filled = self.lines.iter_mut().enumerate().filter(|it| levels.get(it.0) != Some(&0));
        for ((_, line), value) in filled.zip(&values) {
            let spelled = spell(value);
            self.allowance.spend(spelled.len() as u64)?;
            *line += &spelled;
        }
        Ok(())
    }
}
