//! Writing an Excel workbook of one sheet, which is held whole until the end.

use std::io::Write;

use rkbs::{Error, Result};
use rkbs_kernel::error;
use rust_xlsxwriter::{Workbook, Worksheet, XlsxError};

use super::{Cell, Heading, Table};

pub(super) struct Sheet {
    sheet: Worksheet,
    rows: u32,
}

impl Sheet {
    pub fn new(headings: &[Heading]) -> Result<Self> {
        let mut sheet = Self { sheet: Worksheet::new(), rows: 0 };
        sheet.append(&Vec::from_iter(headings.iter().map(|heading| Cell::Text(&heading.name))))?;
        Ok(sheet)
    }

    fn append(&mut self, row: &[Cell]) -> Result<()> {
        for (column, &cell) in (0..=u16::MAX).zip(row) {
            let written = match cell {
                Cell::Missing => continue,
                Cell::Number(number) => self.sheet.write_number(self.rows, column, number),
                Cell::Text(text) => self.sheet.write_string(self.rows, column, text),
            };
            written.map_err(failed)?;
        }
        self.rows += 1;
        Ok(())
    }
}

impl Table for Sheet {
    fn push(&mut self, row: &[Cell], _: &mut dyn Write) -> Result<()> {
        self.append(row)
    }

    fn finish(self: Box<Self>, out: &mut dyn Write) -> Result<()> {
        let mut workbook = Workbook::new();
        workbook.push_worksheet(self.sheet);
        Ok(out.write_all(&workbook.save_to_buffer().map_err(failed)?)?)
    }
}

fn failed(cause: XlsxError) -> Error {
    let limit = match cause {
        XlsxError::RowColumnLimitError => "1,048,576 rows and 16,384 columns",
        XlsxError::MaxStringLengthExceeded => "32,767 characters in a cell",
        cause => return error!(Io, "cannot write the workbook: {cause}"),
    };
    error!(Limit, "a workbook holds at most {limit}", hint = "write .parquet or .csv")
}
