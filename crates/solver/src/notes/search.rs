//! Notes on how a search went.

use rkbs_kernel::{Diagnostic, Input, Setting, Warning, WarningKind};

use super::words::parameters;
use crate::Class;
use crate::selection::{Candidate, Searched};

impl<L: Class, T: Input> Searched<L, T> {
    /// Failed and unfinished candidates, what the folds of the best one warn of and its `refit` does
    /// not, and where a wider grid may do better.
    pub fn warnings(&self, refit: &[Warning]) -> Vec<Warning> {
        let is_unfinished = |warning: &&Warning| warning.kind() == WarningKind::NotConverged;
        let failed = self.count(WarningKind::Candidates, "failed", |it| it.scores().error());
        let unfinished = self.count(WarningKind::NotConverged, "did not converge", |it| {
            it.scores().warnings().iter().find(is_unfinished)
        });
        let is_new =
            |it: &&Warning| !is_unfinished(it) && refit.iter().all(|old| old.kind() != it.kind());
        let of_best = self.best().scores().warnings().iter().filter(is_new).cloned();
        let mut all = Vec::from_iter(failed.into_iter().chain(unfinished).chain(of_best));
        if self.prefers_no_scaling {
            let message = "the features are not scaled, since the folds scored better that way";
            all.push(Warning::new(WarningKind::Assumption, message));
        }
        for (name, is_top) in self.open_ends() {
            let end = if is_top { "largest" } else { "smallest" };
            let message = format!("the best {name} is the {end} that was tried");
            let hint = ("a wider ", Setting::Grid, " may do better");
            all.push(Warning::new(WarningKind::OpenEnd, message).hint(hint));
        }
        all
    }

    /// Counts the candidates that have some trouble, and quotes that of the first.
    fn count<K: Copy>(
        &self,
        kind: WarningKind,
        outcome: &str,
        trouble: impl Fn(&Candidate) -> Option<&Diagnostic<K>>,
    ) -> Option<Warning> {
        let mut troubled = self.candidates.iter().filter_map(|it| Some((it, trouble(it)?)));
        let (first, cause) = troubled.next()?;
        let (count, all) = (troubled.count() + 1, self.candidates.len());
        let first = parameters(first.parameters());
        let outcome = format!("{count} of {all} candidates {outcome}, such as {first}");
        Some(cause.clone().causing(kind, outcome))
    }
}
