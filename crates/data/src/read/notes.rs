//! What a reader left out, for the user to see.

use rkbs_kernel::{Result, ensure};

use crate::text::counted;

#[derive(Default)]
pub(super) struct Notes {
    remarks: Vec<String>,
    warnings: Vec<String>,
    may_drop: bool,
    dropped: usize,
    first_dropped: String,
}

impl Notes {
    pub fn new(may_drop: bool) -> Self {
        Self { may_drop, ..Self::default() }
    }

    pub fn add(&mut self, remark: impl Into<String>) {
        self.remarks.push(remark.into());
    }

    /// Adds a remark about what is likely to be a mistake.
    pub fn warn(&mut self, remark: String) {
        self.warnings.push(remark);
    }

    /// Counts an incomplete row as dropped, or refuses it. `fault` starts with the row's line.
    pub fn drop_row(&mut self, fault: impl Fn() -> String) -> Result<()> {
        ensure!(self.may_drop, Data, "{}; `drop_missing` leaves out such rows", fault());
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

    pub fn sentences(&self, file: &str) -> Vec<String> {
        let remarks = self.remarks.iter().cloned().chain(self.about_dropped());
        let remarks = remarks.chain(self.warnings.iter().cloned());
        remarks.map(|remark| format!("{file}: {remark}")).collect()
    }

    /// How many of the sentences, at their end, are warnings.
    pub fn warnings(&self) -> usize {
        self.warnings.len()
    }
}
