//! What a reader left out, for the user to see.

use std::collections::BTreeMap;

use rkbs_kernel::{Phrase, Result, Setting, Warning, WarningKind, ensure};
use rkbs_table::text::counted;

#[derive(Default)]
pub(super) struct Notes {
    pub all: Vec<Warning>,
    may_drop: bool,
    dropped: usize,
    /// The line of the first dropped row, and its fault.
    first_dropped: (u64, String),
    /// For each kind of line that holds no data, how many there were, and where the first was.
    skipped: BTreeMap<&'static str, (usize, String)>,
}

impl Notes {
    pub fn new(may_drop: bool) -> Self {
        Self { may_drop, ..Self::default() }
    }

    pub fn add(&mut self, remark: impl Into<Phrase>) {
        self.all.push(Warning::new(WarningKind::Assumption, remark));
    }

    /// Adds a remark, and what to do if the reader assumed wrongly.
    pub fn advise(&mut self, remark: impl Into<Phrase>, hint: impl Into<Phrase>) {
        self.all.push(Warning::new(WarningKind::Assumption, remark).hint(hint));
    }

    /// Counts an incomplete row as dropped, or refuses it. `fault` is what follows its line.
    pub fn drop_row(&mut self, line: u64, fault: &str) -> Result<()> {
        ensure!(
            self.may_drop,
            Data,
            "line {line}{fault}",
            hint = (Setting::DropMissing, " leaves out such rows")
        );
        self.count_dropped(line, fault);
        Ok(())
    }

    /// Counts a row as dropped, whether or not that was asked for.
    pub fn count_dropped(&mut self, line: u64, fault: &str) {
        if self.dropped == 0 || line < self.first_dropped.0 {
            self.first_dropped = (line, fault.into());
        }
        self.dropped += 1;
    }

    /// Counts a line that holds no data.
    pub fn count_skipped(&mut self, kind: &'static str, line: u64, start: String) {
        self.skipped.entry(kind).or_insert((0, format!("line {line}, starting {start}"))).0 += 1;
    }

    pub fn dropped(&self) -> usize {
        self.dropped
    }

    pub fn about_dropped(&self) -> Option<String> {
        let rows = counted(self.dropped, "incomplete row");
        let (line, fault) = &self.first_dropped;
        (self.dropped > 0).then(|| format!("dropped {rows}, the first at line {line}{fault}"))
    }

    pub fn of_file(&self, file: &str) -> Vec<Warning> {
        let skipped = self.skipped.iter().map(|(kind, (count, place))| {
            let first = if *count > 1 { ", the first" } else { "" };
            format!("skipped {}{first} on {place}", counted(*count, kind))
        });
        let counts = skipped.chain(self.about_dropped());
        let counts = counts.map(|it| Warning::new(WarningKind::Assumption, it));
        self.all.iter().cloned().chain(counts).map(|note| note.context(file)).collect()
    }
}
