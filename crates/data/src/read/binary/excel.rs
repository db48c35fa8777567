//! One sheet of an Excel workbook.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::iter::{Peekable, repeat_n};
use std::ops::Range;
use std::vec;

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx};
use rkbs_kernel::{Error, Result, Setting, ensure, error};
use rkbs_output::text::printable;
use rkbs_table::text::{listed, quoted};
use zip::ZipArchive;

use super::Grid;
use super::cell::{self, NANOS_PER_DAY, NANOS_PER_MILLI};
use super::guard::{Allowance, decoding};
use crate::limits::{FREE_SHEET_CELLS, MAX_SHEET_EMPTINESS};
use crate::read::lines::{Line, LineSource};
use crate::read::notes::Notes;

type Workbook = Xlsx<BufReader<File>>;

const SECONDS_PER_DAY: f64 = 86_400.0;
/// The number of 1 January 1970, in workbooks that count days from 1900 and from 1904.
const DAYS_TO_1970: [i128; 2] = [25_569, 24_107];

struct FilledCell {
    row: u32,
    column: u32,
    /// Where its spelling lies among those of the sheet.
    spelling: Range<usize>,
}

/// The rows that hold something, from the first column that does to the last.
struct Sheet {
    cells: Peekable<vec::IntoIter<FilledCell>>,
    spellings: String,
    first_column: u32,
    last_column: u32,
}

pub(super) fn open(mut file: File, wanted: Option<&str>, notes: &mut Notes) -> Result<Grid> {
    decoding(damaged, || {
        let allowance = Allowance::of(&file)?;
        check_archive(&file, allowance)?;
        file.rewind()?;
        let mut workbook = Xlsx::new(BufReader::new(file)).map_err(damaged)?;
        let name = choose_sheet(&workbook, wanted, notes)?;
        let sheet = Sheet::read(&mut workbook, &name, allowance)?;
        Ok(Grid { lines: Box::new(sheet), nested: Vec::new() })
    })
}

fn damaged(cause: impl Display) -> Error {
    error!(
        Data,
        "this is a damaged Excel workbook, or another kind of zip archive ({})",
        printable(&cause.to_string()),
        hint = "save its table as .xlsx or CSV"
    )
}

/// Refuses a zip bomb, whether or not it states its true size.
fn check_archive(file: &File, mut allowance: Allowance) -> Result<()> {
    let mut archive = ZipArchive::new(BufReader::new(file)).map_err(damaged)?;
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(damaged)?;
        let stated = part.size();
        allowance.spend(stated)?;
        if io::copy(&mut part.take(stated + 1), &mut io::sink()).map_err(damaged)? > stated {
            return Err(damaged("a part is larger than it says"));
        }
    }
    Ok(())
}

/// The sheet of this name or position, or else the first. Only a name finds a hidden one.
fn choose_sheet(workbook: &Workbook, wanted: Option<&str>, notes: &mut Notes) -> Result<String> {
    let all = workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let shown = Vec::from_iter(all.clone().filter(|sheet| sheet.visible == SheetVisible::Visible));
    let names = |skipped| listed(shown[skipped..].iter().map(|sheet| quoted(&sheet.name)));
    let Some(wanted) = wanted else {
        let first = &shown.first().ok_or_else(|| damaged("it shows no sheet"))?.name;
        if shown.len() > 1 {
            let note = format!("read the sheet {}, and not {}", quoted(first), names(1));
            notes.advise(note, (Setting::Sheet, " chooses another"));
        }
        return Ok(first.clone());
    };
    let named = all.clone().find(|sheet| sheet.name.to_lowercase() == wanted.to_lowercase());
    let numbered = || shown.get(wanted.parse::<usize>().ok()?.checked_sub(1)?).copied();
    named.or_else(numbered).map(|sheet| sheet.name.clone()).ok_or_else(|| {
        error!(
            Parameter,
            (Setting::Sheet.to(quoted(wanted)), " matches no sheet"),
            hint = format!("give a position from 1 to {}, or one of {}", shown.len(), names(0))
        )
    })
}

impl Sheet {
    fn read(workbook: &mut Workbook, name: &str, mut allowance: Allowance) -> Result<Self> {
        let days_to_1970 = DAYS_TO_1970[usize::from(workbook.has_1904_epoch())];
        let mut reader = workbook.worksheet_cells_reader(name).map_err(damaged)?;
        let (mut cells, mut spellings) = (Vec::new(), String::new());
        while let Some(cell) = reader.next_cell().map_err(damaged)? {
            let Some(spelled) = spell(cell.get_value(), days_to_1970) else { continue };
            // Many cells can share one long text.
            allowance.spend(spelled.len() as u64)?;
            let ((row, column), start) = (cell.get_position(), spellings.len());
            spellings += &spelled;
            cells.push(FilledCell { row, column, spelling: start..spellings.len() });
        }
        cells.sort_by_key(|cell| (cell.row, cell.column));
        cells.dedup_by_key(|cell| (cell.row, cell.column));
        let Some(rightmost) = cells.iter().max_by_key(|cell| cell.column) else {
            let hint = (Setting::Sheet, " chooses another");
            return Err(error!(Data, "the sheet {} is empty", quoted(name), hint = hint));
        };
        let last_column = rightmost.column;
        let first_column = cells.iter().map(|cell| cell.column).fold(last_column, u32::min);
        let rows = cells.chunk_by(|a, b| a.row == b.row).count() as u64;
        let span = rows * (u64::from(last_column - first_column) + 1);
        ensure!(
            span <= FREE_SHEET_CELLS + MAX_SHEET_EMPTINESS * cells.len() as u64,
            Limit,
            "with the cell {} the sheet spans {span} cells, past the limit of \
             {MAX_SHEET_EMPTINESS} for each that is filled",
            rightmost.address(),
            hint = "clear the cells that lie far from the table"
        );
        Ok(Self { cells: cells.into_iter().peekable(), spellings, first_column, last_column })
    }
}

impl LineSource for Sheet {
    fn advance(&mut self, line: &mut Line) -> Result<bool> {
        let Some(row) = self.cells.peek().map(|cell| cell.row) else { return Ok(false) };
        line.number = u64::from(row) + 1;
        line.text.clear();
        let mut column = self.first_column;
        while let Some(cell) = self.cells.next_if(|cell| cell.row == row) {
            line.text.extend(repeat_n(',', (cell.column - column) as usize));
            line.text += &self.spellings[cell.spelling];
            column = cell.column;
        }
        line.text.extend(repeat_n(',', (self.last_column - column) as usize));
        Ok(true)
    }
}

impl FilledCell {
    /// Such as `AB12`.
    fn address(&self) -> String {
        let mut address = (u64::from(self.row) + 1).to_string();
        let mut rest = Some(self.column);
        while let Some(column) = rest {
            address.insert(0, char::from(b'A' + (column % 26) as u8));
            rest = (column / 26).checked_sub(1);
        }
        address
    }
}

/// The spelling of a cell that holds something.
fn spell(value: &DataRef, days_to_1970: i128) -> Option<String> {
    let text = |text: &str| (!text.trim().is_empty()).then(|| cell::text(text));
    match value {
        DataRef::Empty => None,
        DataRef::String(it) | DataRef::DateTimeIso(it) | DataRef::DurationIso(it) => text(it),
        DataRef::SharedString(it) => text(it),
        // A missing value, which keeps its row even if it stands alone.
        DataRef::Error(_) => Some(cell::text("")),
        DataRef::Int(number) => Some(number.to_string()),
        DataRef::Float(number) => Some(cell::number(*number)),
        DataRef::Bool(flag) => Some(flag.to_string()),
        DataRef::DateTime(time) => Some(spell_time(time, days_to_1970)),
    }
}

fn spell_time(time: &ExcelDateTime, days_to_1970: i128) -> String {
    // Excel keeps milliseconds, and the rest is rounding.
    let millis = (time.as_f64() * SECONDS_PER_DAY * 1e3).round();
    let nanos = i128::from(millis as i64) * NANOS_PER_MILLI;
    if time.is_duration() {
        cell::number(millis / 1e3)
    } else if (0..NANOS_PER_DAY).contains(&nanos) {
        cell::time_of_day(nanos)
    } else {
        cell::instant(nanos - days_to_1970 * NANOS_PER_DAY)
    }
}
