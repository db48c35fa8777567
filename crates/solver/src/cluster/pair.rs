//! The coordinator's record of one pair of classes, or of a regression.

use std::collections::BTreeMap;

use rkbs_kernel::Result;
use rkbs_kernel::gram::Gram;

use super::messages::{Change, Member, Order, Tally};
use crate::loss::changes;
use crate::smo::{Limits, Solver, Watch};
use crate::{Solve, Status};

/// While rows are withheld, a solve stops at this share of the gap: they will move it again.
const ROUGH: f64 = 0.02;

/// A solve aims below the tolerance, so that the rounding of `f32` seldom fails the check.
const AIM: f64 = 0.8;

/// A check comes at least this often, in case `f32` cannot resolve the tolerance.
const MOST_UNCHECKED_ROUNDS: usize = 100;

#[derive(Clone)]
pub(super) struct PairFit {
    pub limits: Limits,
    /// The share of its rows to take in a round.
    intake: f64,
    /// By row of the whole data.
    pub coefficients: BTreeMap<u64, f64>,
    pub offset: f64,
    /// The coefficient that each support vector, and each changed row, had at the last check.
    checked: BTreeMap<u64, f64>,
    /// The coefficient that each row changed by the last round had before it.
    last: BTreeMap<u64, f64>,
    unchecked_rounds: usize,
    /// A bound on what rounding has done to the checked values.
    rounding: f64,
    pub solve: Solve,
    pub is_finished: bool,
}

/// The offers of all shards for one pair. The terms' points are the sources of `gram`.
pub(super) struct Offered<'a> {
    pub terms: Vec<Member>,
    pub tally: Tally,
    pub gram: &'a dyn Gram,
    /// Each source's row in the whole data.
    pub rows: &'a [u64],
}

impl PairFit {
    pub fn new(limits: Limits, intake: f64) -> Self {
        Self {
            limits,
            intake,
            coefficients: BTreeMap::new(),
            offset: 0.0,
            checked: BTreeMap::new(),
            last: BTreeMap::new(),
            unchecked_rounds: 0,
            rounding: 0.0,
            solve: Solve { objective: f64::INFINITY, gap: f64::INFINITY, ..Solve::default() },
            is_finished: false,
        }
    }

    fn is_check(&self) -> bool {
        self.unchecked_rounds == 0
    }

    /// The coefficient that the shards last saw, of each row that their next order must name.
    pub fn pending(&self) -> &BTreeMap<u64, f64> {
        if self.is_check() { &self.checked } else { &self.last }
    }

    /// `rows` lists those of the orders' points, in rising order.
    pub fn order(&self, rows: &[u64]) -> Option<Order> {
        let change = |(row, before): (&u64, &f64)| {
            let to = self.coefficients.get(row).copied().unwrap_or(0.0);
            Change { point: rows.partition_point(|other| other < row) as u32, by: to - before, to }
        };
        (!self.is_finished).then(|| Order {
            is_check: self.is_check(),
            changes: self.pending().iter().map(change).collect(),
            offset: self.offset,
            intake: self.intake,
        })
    }

    /// Ends the fit if a check allows, or else solves for the offered rows.
    pub fn hear(&mut self, offered: &Offered<'_>, bytes: usize, watch: Watch<'_>) -> Result<()> {
        let Limits { tolerance, steps } = self.limits;
        let tally = offered.tally;
        let has_steps = self.solve.iterations < steps;
        self.solve.gap = tally.gap() + self.rounding;
        self.last.clear();
        if self.is_check() {
            self.checked.clear();
            let status = match () {
                () if self.solve.gap <= tolerance => Some(Status::Converged),
                () if !has_steps => Some(Status::IterationLimit),
                () if tally.objective >= self.solve.objective => Some(Status::Stalled),
                () => None,
            };
            self.solve.objective = tally.objective;
            if let Some(status) = status {
                self.finish(offered, status);
                return Ok(());
            }
            self.checked.clone_from(&self.coefficients);
        } else if tally.gap() <= AIM * tolerance || !has_steps {
            self.unchecked_rounds = 0;
            return Ok(());
        }
        let share = if tally.withheld == 0 { 0.0 } else { ROUGH };
        let limits = Limits {
            tolerance: (share * tally.gap()).max(AIM * AIM * tolerance),
            steps: steps - self.solve.iterations,
        };
        self.solve_for(offered, limits, bytes, watch)?;
        let is_settled = tally.withheld == 0 || self.last.is_empty();
        self.unchecked_rounds =
            if is_settled { 0 } else { (self.unchecked_rounds + 1) % MOST_UNCHECKED_ROUNDS };
        Ok(())
    }

    /// The variables are the changes, so the rows' values are the linear term and the start is zero.
    fn solve_for(
        &mut self,
        Offered { terms, gram, rows, .. }: &Offered<'_>,
        limits: Limits,
        bytes: usize,
        watch: Watch<'_>,
    ) -> Result<()> {
        let problem = changes(terms.iter().map(|term| (term.dual, term.dual.target - term.value)));
        let sources = Vec::from_iter(terms.iter().map(|term| term.dual.input));
        let mut solver = Solver::new(*gram, &sources, bytes)?;
        let solution = solver.solve(&problem, vec![0.0; problem.variables.len()], limits, watch)?;
        for (term, by) in terms.iter().zip(solution.weights).filter(|change| change.1 != 0.0) {
            let mut moved = term.dual;
            moved.shift(by);
            self.assign(rows[moved.input as usize], term.dual.coefficient, moved.coefficient);
            self.rounding += f64::EPSILON * by.abs() * solver.kernel_scale();
        }
        self.offset = solution.offsets[0];
        self.solve.iterations += solution.steps.max(1);
        Ok(())
    }

    fn assign(&mut self, row: u64, before: f64, coefficient: f64) {
        self.checked.entry(row).or_insert(before);
        self.last.insert(row, before);
        match coefficient == 0.0 {
            true => self.coefficients.remove(&row),
            false => self.coefficients.insert(row, coefficient),
        };
    }

    /// The offset is the mean of those that the free rows ask for, as in a fit on one machine.
    fn finish(&mut self, Offered { terms, tally, .. }: &Offered<'_>, status: Status) {
        let free = terms.iter().filter(|term| term.dual.is_free());
        let offsets = Vec::from_iter(free.map(|term| term.offsets()[0]));
        self.offset = match offsets.len() {
            0 => tally.floor.midpoint(tally.ceiling),
            count => offsets.iter().sum::<f64>() / count as f64,
        };
        self.solve = Solve { status, bounded: tally.bounded, ..self.solve };
        self.is_finished = true;
    }
}
