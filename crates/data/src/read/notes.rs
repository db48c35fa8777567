//! What a reader left out, for the user to see.

use rkbs_kernel::{Phrase, Result, Setting, Warning, WarningKind, ensure};

use crate::text::counted;

#[derive(Default)]
pub(super) struct Notes {
    all: Vec<Warning>,
    may_drop: bool,
    dropped: usize,
    first_dropped: String,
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

    /// Adds a remark about what is likely to be a mistake.
    pub fn warn(&mut self, remark: String, hint: impl Into<Phrase>) {
        self.all.push(Warning::new(WarningKind::Columns, remark).hint(hint));
    }

    /// Counts an incomplete row as dropped, or refuses it. `fault` starts with the row's line.
    pub fn drop_row(&mut self, fault: impl Fn() -> String) -> Result<()> {
        ensure!(
            self.may_drop,
            Data,
            "{}",
            fault(),
            hint = (Setting::DropMissing, " leaves out such rows")
        );
        self.count_dropped(fault);
        Ok(())
    }

    /// Counts a row as dropped, whether or not that was asked for.
    pub fn count_dropped(&mut self, fault: impl Fn() -> String) {
        if self.dropped == 0 {
            self.first_dropped = fault();
        }
        self.dropped += 1;
    }

    pub fn dropped(&self) -> usize {
        self.dropped
    }

    pub fn about_dropped(&self) -> Option<String> {
        let rows = counted(self.dropped, "incomplete row");
        (self.dropped > 0).then(|| format!("dropped {rows}, the first at {}", self.first_dropped))
    }

    pub fn of_file(&self, file: &str) -> Vec<Warning> {
        let dropped = self.about_dropped().map(|it| Warning::new(WarningKind::Assumption, it));
        self.all.iter().cloned().chain(dropped).map(|note| note.context(file)).collect()
    }
}
