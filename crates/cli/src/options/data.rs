//! How data files are read.

use std::path::Path;

use clap::Args;
use rkbs::data::{Dataset, Reader, Source};
use rkbs::{DateOrder, Decimal, Result};

use crate::console;

/// The options of every command that reads data.
#[derive(Args, Clone)]
#[command(next_help_heading = "Reading data")]
pub struct DataOptions {
    /// The label's column in a table, by name or by position from 1 [default: one named label,
    /// class or target, or else the last]
    #[arg(long, value_name = "COLUMN")]
    pub label: Option<String>,
    /// Read no labels: every column of a table is a feature
    #[arg(long, conflicts_with = "label")]
    pub no_label: bool,
    /// Use only these columns as features, such as width,height or 2-5
    #[arg(long, value_name = "A,B,...", value_delimiter = ',')]
    pub columns: Vec<String>,
    /// Leave out these columns
    #[arg(long, value_name = "A,B,...", value_delimiter = ',')]
    pub ignore: Vec<String>,
    /// Read these columns as categories, though they hold numbers, dates or IDs
    #[arg(long, value_name = "A,B,...", value_delimiter = ',')]
    pub categorical: Vec<String>,
    /// The words that mark a missing value, besides an empty cell [default: NA, ?, null and the like]
    #[arg(long, value_name = "WORD,...", value_delimiter = ',', allow_hyphen_values = true)]
    pub missing: Option<Vec<String>>,
    /// The decimal mark in columns that do not show theirs, as 1,234 does not: point or comma
    #[arg(long, value_name = "MARK", value_parser = decimal)]
    pub decimal: Option<Decimal>,
    /// The order in dates such as 01/02/2024: dmy, mdy or ymd [default: found from each column]
    #[arg(long, value_name = "ORDER", value_parser = date_order)]
    pub date_order: Option<DateOrder>,
    /// Drop incomplete rows and say how many, instead of filling their missing values
    #[arg(long)]
    pub drop_missing: bool,
    /// The first row of a table holds the names of its columns [default: judged from the file]
    #[arg(long)]
    pub header: bool,
    /// The first row of a table is data
    #[arg(long, conflicts_with = "header")]
    pub no_header: bool,
    /// What separates cells: one character, tab or space [default: found from the file]
    #[arg(long, value_name = "CHAR", value_parser = delimiter)]
    pub delimiter: Option<char>,
    /// The text encoding, such as latin1 or shift_jis [default: utf-8]
    #[arg(long, value_name = "NAME")]
    pub encoding: Option<String>,
    /// The sheet of an Excel workbook, by name or by position from 1 [default: the first]
    #[arg(long, value_name = "SHEET")]
    pub sheet: Option<String>,
}

impl DataOptions {
    /// A reader with these options.
    pub fn reader(&self) -> Reader {
        let reader = Reader::new().columns(&self.columns).ignore(&self.ignore);
        let reader = reader.categorical(&self.categorical);
        let reader = self.missing.iter().fold(reader, Reader::missing);
        let reader = self.decimal.into_iter().fold(reader, Reader::decimal);
        let reader = self.date_order.into_iter().fold(reader, Reader::date_order);
        let reader = self.label.iter().fold(reader, Reader::label);
        let reader = self.delimiter.into_iter().fold(reader, Reader::delimiter);
        let reader = self.encoding.iter().fold(reader, Reader::encoding);
        let reader = self.sheet.iter().fold(reader, Reader::sheet);
        let reader = if self.header { reader.header() } else { reader };
        let reader = if self.no_header { reader.no_header() } else { reader };
        if self.no_label { reader.no_label() } else { reader }.drop_missing(self.drop_missing)
    }

    /// Reads a whole file, and passes on the reader's notes.
    pub fn read(&self, path: &Path) -> Result<Dataset> {
        self.reader().read(source(path)).inspect(pass_on_notes)
    }
}

/// Tells what the reader left out, dropped or assumed.
pub fn pass_on_notes(data: &Dataset) {
    data.warnings().iter().for_each(console::tell);
}

/// A file, or for `-` the standard input.
pub fn source(path: &Path) -> Source<'static> {
    if path == "-" { Source::stream("standard input", std::io::stdin()) } else { path.into() }
}

fn decimal(text: &str) -> Result<Decimal, &'static str> {
    match text {
        "point" | "." => Ok(Decimal::Point),
        "comma" | "," => Ok(Decimal::Comma),
        _ => Err("give point or comma"),
    }
}

fn date_order(text: &str) -> Result<DateOrder, &'static str> {
    match text {
        "dmy" => Ok(DateOrder::Dmy),
        "mdy" => Ok(DateOrder::Mdy),
        "ymd" => Ok(DateOrder::Ymd),
        _ => Err("give dmy, mdy or ymd"),
    }
}

fn delimiter(text: &str) -> Result<char, &'static str> {
    match text {
        "tab" | "\\t" => Ok('\t'),
        "space" => Ok(' '),
        _ => text.parse().map_err(|_| "give one character, or the word tab or space"),
    }
}
