//! The errors, warnings and notes about a table's columns.

use rkbs_kernel::{Error, Kind, Phrase, Setting, Warning, WarningKind, error};

use super::{Pattern, Typing};
use crate::kind::cells::Stray;
use crate::kind::{Typed, Unused, id};
use crate::text::{counted, listed, lookalikes, place, quoted};

/// Past this many faulty columns, an error only names them.
const MOST_DESCRIBED: usize = 5;

impl Typing {
    /// One error that names every column at fault.
    pub(super) fn refusal(
        &self,
        strays: &[(usize, Stray)],
        pattern: Option<&Pattern>,
        lines: &[u64],
    ) -> Error {
        let describe = |(at, Stray { row, fault }): &(usize, Stray)| {
            let mut rows = pattern.into_iter().flatten().enumerate().filter(|it| it.1.contains(at));
            let row = rows.nth(*row).map_or(*row, |(row, _)| row);
            format!("{}, column {}: {}", place(row, lines), self.mention(*at), fault.message())
        };
        let mut faults = Vec::from_iter(strays.iter().take(MOST_DESCRIBED).map(describe));
        let others = strays.iter().skip(MOST_DESCRIBED).map(|stray| self.mention(stray.0));
        faults.extend((others.len() > 0).then(|| format!("likewise {}", listed(others))));
        let mut hints = Vec::<Phrase>::new();
        for hint in strays.iter().flat_map(|stray| stray.1.fault.hints()) {
            if !hints.contains(hint) {
                hints.push(hint.clone());
            }
        }
        if strays.iter().any(|stray| stray.1.fault.hints().is_empty()) {
            hints.push((Setting::DropMissing, " leaves out such rows").into());
        }
        if !self.is_settled {
            hints.push((Setting::Ignore, " leaves out a column").into());
            hints.push((Setting::Categorical, " reads a column as categories").into());
        }
        hints.into_iter().fold(error!(Data, faults.join("; ")), Error::hint)
    }

    /// Tells once of each column with cells that are no dates, and in training of words among numbers.
    pub(super) fn odd_cells(&mut self, typed: &[Typed]) -> Vec<Warning> {
        let mut warnings = Vec::new();
        for (kind, concern, fate) in [
            (Kind::Number, WarningKind::Assumption, "words among numbers are levels beside them"),
            (Kind::Date, WarningKind::Columns, "cells among dates that are none count as missing"),
        ] {
            let mut columns = Vec::new();
            for (at, column) in typed.iter().enumerate().filter(|it| it.1.reading.kind == kind) {
                let is_told =
                    if self.is_settled { kind == Kind::Date } else { column.unused.is_none() };
                if let Some((example, count)) = column.odd.as_ref().filter(|_| is_told)
                    && self.remarked.insert(self.positions.features[at])
                {
                    let (name, cells) = (self.mention(at), counted(*count, "cell"));
                    columns.push(format!("column {name} ({cells}, such as {})", quoted(example)));
                }
            }
            if !columns.is_empty() {
                let note =
                    Warning::new(concern, format!("{fate}: {}", listed(columns.into_iter())));
                warnings.push(
                    note.hint((Setting::Missing, " names the words that mark a missing value")),
                );
            }
        }
        warnings
    }

    pub(super) fn doubt(&self, at: usize, column: &Typed) -> Option<Warning> {
        let name = self.name(at).unwrap_or_default();
        match (column.reading.kind, &column.levels) {
            _ if column.unused.is_some() => None,
            (Kind::Category, Some(levels)) => {
                let [first, second] = lookalikes(levels)?.map(|at| quoted(&levels[at]));
                let name = self.mention(at);
                let doubt = format!("in column {name}, {first} and {second} are two levels");
                let doubt = Warning::new(WarningKind::Columns, doubt);
                Some(doubt.hint("if they are one, spell them alike"))
            }
            (Kind::Number, None) if !self.keeps_ids && id::counts_rows(name, &column.values) => {
                let name = self.mention(at);
                let doubt = format!("column {name} counts the rows, yet is used as a feature");
                let hint = (Setting::Ignore.to(name), " leaves it out");
                Some(Warning::new(WarningKind::Columns, doubt).hint(hint))
            }
            _ => None,
        }
    }

    pub(super) fn left_out(&self, typed: &[Typed]) -> Vec<Warning> {
        let note = |(why, content): (Unused, &str)| {
            let columns =
                Vec::from_iter((0..typed.len()).filter(|&at| typed[at].unused == Some(why)));
            let noun = if columns.len() == 1 { "column" } else { "columns" };
            let names = listed(columns.iter().map(|&at| self.mention(at)));
            let note = format!("left out {noun} {names}, with {content}");
            let note = Warning::new(WarningKind::Assumption, note);
            let hint = (why == Unused::Id).then_some((Setting::Columns, " keeps those it names"));
            (!columns.is_empty()).then(|| hint.into_iter().fold(note, Warning::hint))
        };
        let ids = (Unused::Id, "values that are all but unique, such as IDs");
        [(Unused::Empty, "no values"), ids].into_iter().filter_map(note).collect()
    }
}
