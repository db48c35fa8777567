//! What a fit says about itself.

use std::fmt;

use rkbs_kernel::{Setting, Warning, WarningKind, standardise};
use serde::{Deserialize, Serialize};

use crate::packing::{self, Record, Words, finite};

/// How the solver ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// The gap is within the tolerance, as checked in `f64`.
    #[default]
    Converged,
    /// The budget of iterations ran out first.
    IterationLimit,
    /// Rounding left no way to close the gap further, or ν-SVC found no margin.
    Stalled,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The outcome of one solved problem: a pair of classes, or a whole regression.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Solve {
    /// How the solver ended.
    pub status: Status,
    /// The minimised dual objective, as LIBSVM prints it.
    pub objective: f64,
    /// The largest violation of optimality, or with a smooth loss or in a Banach space the
    /// relative duality gap.
    pub gap: f64,
    /// The SMO steps taken, or with a smooth loss the passes over the kernel's matrix.
    pub iterations: u64,
    /// The support vectors whose coefficients lie on their bound.
    pub bounded: usize,
    /// What the method found in place of a parameter: C for ν-SVC, epsilon for ν-SVR.
    pub implied: Option<f64>,
}

/// A packed status is its place in this list, which may only grow at its end.
const STATUSES: [Status; 3] = [Status::Converged, Status::IterationLimit, Status::Stalled];

/// The packed form of no implied value, which is no number's.
const NONE_IMPLIED: u64 = u64::MAX;

impl Record for Solve {
    const COLUMNS: &[&str] = &["status", "objective", "gap", "iterations", "bounded", "implied"];

    fn write(&self, columns: &mut [Vec<u64>]) {
        let words = [
            STATUSES.iter().take_while(|&&status| status != self.status).count() as u64,
            self.objective.to_bits(),
            self.gap.to_bits(),
            self.iterations,
            self.bounded as u64,
            self.implied.map_or(NONE_IMPLIED, f64::to_bits),
        ];
        columns.iter_mut().zip(words).for_each(|(column, word)| column.push(word));
    }

    fn read(columns: &mut [Words]) -> Option<Self> {
        let [status, objective, gap, iterations, bounded, implied] = columns else { return None };
        Some(Self {
            status: *STATUSES.get(usize::try_from(status.next()?).ok()?)?,
            objective: finite(objective.next()?)?,
            gap: finite(gap.next()?)?,
            iterations: iterations.next()?,
            bounded: bounded.next()?.try_into().ok()?,
            implied: finite(implied.next()?),
        })
    }
}

/// How a fit went. A method that solves nothing, such as a Parzen rule, has only warnings to give.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Report {
    solves: Vec<Solve>,
    warnings: Vec<Warning>,
}

/// A report as a model file holds it.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Report", deny_unknown_fields)]
pub(crate) struct SavedReport {
    #[serde(with = "packing")]
    solves: Vec<Solve>,
    warnings: Vec<Warning>,
}

impl Report {
    /// Adds the warning that an unfinished solve calls for.
    pub(crate) fn new(solves: Vec<Solve>, warnings: Vec<Warning>) -> Self {
        let mut report = Self { solves, warnings };
        let (cause, hint) = match report.status() {
            Status::Converged => return report,
            Status::IterationLimit => {
                ("iterations ran out", ("allow more iterations with ", Setting::MaxIterations))
            }
            Status::Stalled => ("rounding allows no better", ("loosen ", Setting::Tolerance)),
        };
        let message =
            format!("the fit did not converge: the gap is still {:.2e} and {cause}", report.gap());
        let warning = Warning::new(WarningKind::NotConverged, message).hint(standardise());
        report.warnings.insert(0, warning.hint(("lower ", Setting::C)).hint(hint));
        report
    }

    /// Gives a fit that did not converge another explanation.
    pub(crate) fn blaming(mut self, cause: Warning) -> Self {
        self.warnings.retain(|warning| warning.kind() != WarningKind::NotConverged);
        self.warnings.insert(0, cause);
        self
    }

    pub(crate) fn warnings_mut(&mut self) -> &mut Vec<Warning> {
        &mut self.warnings
    }

    /// Puts the solves in a new order, given by their old places.
    pub(crate) fn rearrange(&mut self, places: impl Iterator<Item = usize>) {
        self.solves = places.filter_map(|place| self.solves.get(place).copied()).collect();
    }

    /// Converged only if every solve did.
    pub fn status(&self) -> Status {
        let mut statuses = self.solves.iter().map(|solve| solve.status);
        statuses.find(|&status| status != Status::Converged).unwrap_or_default()
    }

    /// The minimised dual objective, summed over pairs of classes.
    pub fn objective(&self) -> f64 {
        self.solves.iter().fold(0.0, |sum, solve| sum + solve.objective)
    }

    /// The worst gap of any solve.
    pub fn gap(&self) -> f64 {
        self.solves.iter().fold(0.0, |most, solve| most.max(solve.gap))
    }

    /// The steps of all solves.
    pub fn iterations(&self) -> u64 {
        self.solves.iter().fold(0, |sum, solve| sum.saturating_add(solve.iterations))
    }

    /// Each solve on its own. Pairs of classes run (0, 1), (0, 2), …, (1, 2), …
    pub fn solves(&self) -> &[Solve] {
        &self.solves
    }

    /// Doubts about the fit.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}
