//! Telling the rows of data from the totals, remarks and repeated headers among them.
//!
//! A row that may be either is held back. It is skipped if the table ends or a header comes before
//! the next row of data, and is otherwise passed on as data.

use std::collections::{HashSet, VecDeque};

use rkbs_kernel::{Decimal, Result, ensure};
use rkbs_table::number::as_amount;
use rkbs_table::text::quoted;

use super::layout::Layout;
use super::record::{Record, is_word};
use super::totals::{Totals, names_total};
use crate::read::notes::Notes;

/// More doubtful rows than this in one run are data.
const MOST_HELD: usize = 200;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Verdict {
    Data,
    Header,
    Units,
    Total,
    /// A total if no data follows.
    LastTotal,
    /// A remark if no data follows.
    Remark,
}

pub(super) struct Body {
    names: HashSet<String>,
    holds_numbers: Vec<bool>,
    totals: Totals,
    /// The line on which the last row of data ended.
    last_line: Option<u64>,
    is_under_header: bool,
    held: Vec<(Record, Verdict)>,
    ready: VecDeque<(Record, Verdict)>,
    /// Whether a row of data was named like a total, so that such a name proves nothing.
    has_named_data: bool,
}

impl Body {
    pub fn new(layout: &Layout) -> Self {
        let is_of_numbers = |at| {
            let count =
                |is: fn(&str) -> bool| layout.sample.iter().filter(|row| is(row.cell(at))).count();
            layout.declared.is_empty()
                && count(is_amount) > count(|it| is_word(it) && !is_amount(it))
        };
        let holds_numbers = Vec::from_iter((0..layout.width).map(is_of_numbers));
        let names = layout.names.iter().flatten().filter(|name| !name.is_empty());
        Self {
            names: names.cloned().collect(),
            totals: Totals::new(&holds_numbers, layout.delimiter),
            holds_numbers,
            last_line: None,
            is_under_header: layout.names.is_some(),
            held: Vec::new(),
            ready: VecDeque::new(),
            has_named_data: false,
        }
    }

    /// Moves to the next row that `read` gives. What is skipped comes too, unless it ends the file.
    pub fn next(
        &mut self,
        layout: &Layout,
        row: &mut Record,
        notes: &mut Notes,
        mut read: impl FnMut(&mut Record, &mut Notes) -> Result<bool>,
    ) -> Result<Option<Verdict>> {
        loop {
            if let Some((ready, verdict)) = self.ready.pop_front() {
                *row = ready;
                return Ok(Some(verdict));
            }
            if !read(row, notes)? {
                self.release(true, notes);
                self.ready.clear();
                return Ok(None);
            }
            // A file that declares its columns holds nothing but data.
            let verdict =
                if layout.declared.is_empty() { self.judge(row, layout)? } else { Verdict::Data };
            self.is_under_header = verdict == Verdict::Header;
            let is_data = verdict == Verdict::Data && row.used() > 0;
            match verdict {
                Verdict::Header | Verdict::Total => self.totals.start_part(),
                _ if is_data => {
                    self.totals.add(row);
                    self.has_named_data |= row.first_filled().is_some_and(|it| names_total(it.1));
                    self.last_line = Some(row.last_line());
                }
                _ => {}
            }
            if verdict == Verdict::Data && self.held.is_empty() {
                return Ok(Some(verdict));
            }
            self.held.push((row.clone(), verdict));
            if is_data || verdict == Verdict::Header || self.held.len() > MOST_HELD {
                self.release(verdict == Verdict::Header, notes);
            }
        }
    }

    fn release(&mut self, has_ended: bool, notes: &mut Notes) {
        for (row, mut verdict) in self.held.drain(..) {
            let start = quoted(row.first_filled().map_or("", |(_, cell)| cell));
            match verdict {
                Verdict::Data => {}
                Verdict::Header => notes.count_skipped("repeated header", row.line, start),
                Verdict::Units => notes.count_skipped("unit line", row.line, start),
                Verdict::Remark if has_ended => notes.count_skipped("remark", row.line, start),
                Verdict::Remark => verdict = Verdict::Data,
                Verdict::LastTotal if !has_ended => {
                    if !std::mem::replace(&mut self.has_named_data, true) {
                        let line = row.line;
                        let doubt = format!("line {line} looks like a total, but is read as data");
                        notes.advise(doubt, "if it is a total, delete it");
                    }
                    verdict = Verdict::Data;
                }
                Verdict::Total | Verdict::LastTotal => {
                    notes.count_skipped("total", row.line, start)
                }
            }
            self.ready.push_back((row, verdict));
        }
    }

    fn judge(&self, row: &Record, layout: &Layout) -> Result<Verdict> {
        let Some((column, first)) = row.first_filled() else { return Ok(Verdict::Data) };
        if self.names.contains(first) && self.repeats_header(row, layout)? {
            return Ok(Verdict::Header);
        }
        if self.is_under_header && self.gives_units(row, layout) {
            return Ok(Verdict::Units);
        }
        let Some(last_line) = self.last_line else { return Ok(Verdict::Data) };
        let is_apart = row.line > last_line + 1;
        let is_named = names_total(first);
        let has_new_missing = || {
            let others = Vec::from_iter(layout.sample.iter().filter(|it| it.line < row.line));
            let is_filled = |at| others.iter().all(|other| !other.cell(at).is_empty());
            (0..layout.width).any(|at| row.cell(at).is_empty() && is_filled(at))
        };
        let is_unusual =
            || is_apart || self.holds_numbers.get(column) == Some(&true) || has_new_missing();
        Ok(if is_named && self.totals.bear_out_name(row) {
            Verdict::Total
        } else if self.totals.prove(row) || (is_named && !self.has_named_data && is_unusual()) {
            Verdict::LastTotal
        } else if self.reads_as_remark(row, layout, is_apart) {
            Verdict::Remark
        } else {
            Verdict::Data
        })
    }

    fn repeats_header(&self, row: &Record, layout: &Layout) -> Result<bool> {
        let filled = Vec::from_iter(row.cells().filter(|cell| !cell.is_empty()));
        let is_header = self.names.len() > 1
            && filled.iter().all(|&cell| self.names.contains(cell))
            && HashSet::<&&str>::from_iter(&filled).len() == self.names.len()
            && filled.iter().any(|cell| is_word(cell));
        ensure!(
            !is_header || layout.names.iter().flatten().filter(|it| !it.is_empty()).eq(filled),
            Data,
            "line {}: the header comes again, with its columns in another order",
            row.line,
            hint = "give all rows one order"
        );
        Ok(is_header)
    }

    /// Whether every column of numbers, and more than one, has a word here that no other row has.
    fn gives_units(&self, row: &Record, layout: &Layout) -> bool {
        let others = || layout.sample.iter().filter(|other| other.texts.joined != row.texts.joined);
        let is_unit = |at: usize| {
            let cell = row.cell(at);
            is_word(cell) && !is_amount(cell) && others().all(|other| other.cell(at) != cell)
        };
        let columns = Vec::from_iter((0..layout.width).filter(|&at| self.holds_numbers[at]));
        columns.len() > 1 && columns.into_iter().all(is_unit)
    }

    /// A row that starts with a word needs two signs of a remark, or one if its length is wrong.
    fn reads_as_remark(&self, row: &Record, layout: &Layout, is_apart: bool) -> bool {
        let Some((column, first)) = row.first_filled().filter(|it| is_word(it.1)) else {
            return false;
        };
        let is_phrase = row.used() == column + 1 && first.contains(' ');
        let amounts = row.cells().filter(|cell| is_amount(cell)).count();
        let is_misplaced = self.holds_numbers.get(column) == Some(&true) && amounts == 0;
        let signs = [is_apart, is_phrase, is_misplaced].into_iter().filter(|&sign| sign).count();
        match layout.misfit(row) {
            Some(_) => signs > 0 && amounts < 2,
            None => signs > 1,
        }
    }
}

fn is_amount(cell: &str) -> bool {
    as_amount(cell, Decimal::Point).is_some()
}
