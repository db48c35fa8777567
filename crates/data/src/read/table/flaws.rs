//! Cells that cannot be read, gathered so that one error names every column at fault.

use std::collections::BTreeMap;

use rkbs_kernel::{Error, Phrase, Result, Setting, error};

use super::advice;
use super::layout::Layout;
use super::number::Fault;
use super::record::Record;
use crate::read::options::Options;

/// Past this many columns, an error only names them.
const MOST_DESCRIBED: usize = 8;
/// Past this many, it only counts them.
const MOST_NAMED: usize = 200;

/// The first faulty cell of each column, described.
#[derive(Default)]
pub(super) struct Flaws(BTreeMap<usize, (Fault, String, Vec<Phrase>)>);

impl Flaws {
    pub fn add(&mut self, layout: &Layout, row: &Record, column: usize, fault: Fault) {
        let describe = || {
            (
                fault,
                advice::about_cell(layout, row, column, fault),
                advice::hints(layout, row, column, fault),
            )
        };
        self.0.entry(column).or_insert_with(describe);
    }

    /// Forgets a column's words, since they are its levels.
    pub fn forgive(&mut self, column: usize) {
        self.0.remove(&column);
    }

    pub fn check(&self, layout: &Layout, label: Option<usize>, options: &Options) -> Result<()> {
        let described = self.0.values().take(MOST_DESCRIBED).map(|flaw| flaw.1.as_str());
        let mut message = Vec::from_iter(described).join("; ");
        let count = self.0.len();
        match count {
            0 => return Ok(()),
            1 => {}
            _ => message = format!("{count} columns are at fault: {message}"),
        }
        let others = self.0.keys().take(MOST_NAMED).skip(MOST_DESCRIBED);
        let others = Vec::from_iter(others.map(|&column| layout.mention(column)));
        if !others.is_empty() {
            message += &format!("; likewise {}", others.join(", "));
        }
        let mut hints =
            Vec::from_iter(self.0.values().take(MOST_DESCRIBED).flat_map(|it| it.2.clone()));
        let has = |fault: Fault| self.0.values().any(|flaw| flaw.0 == fault);
        if has(Fault::Missing) || has(Fault::Word) {
            hints.push((Setting::DropMissing, " leaves out such rows").into());
        }
        let lacks_label = label.is_some_and(|label| self.0.contains_key(&label));
        match options.model() {
            Some(_) if lacks_label => hints.push((Setting::NoLabel, " predicts them all").into()),
            None if has(Fault::Word) && !options.numbers_only => {
                hints.push((Setting::Categorical, " reads a column as categories").into())
            }
            _ => {}
        }
        Err(hints.into_iter().fold(error!(Data, message), Error::hint))
    }
}
