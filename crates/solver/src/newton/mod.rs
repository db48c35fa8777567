//! The solver of smooth losses: Newton steps on the primal, with a duality gap checked in `f64`.
//!
//! The *gap* is the primal objective less the dual one, over the primal. A *step*, as limits and
//! reports count them, is one pass over the kernel's matrix.

mod losses;
mod matrix;
mod point;
mod precondition;
mod step;

use losses::Softmax;
pub(crate) use losses::{Losses, Scalar};
use matrix::Matrix;
pub(crate) use matrix::{cache_need, indefinite};
use point::{Point, add};
use rkbs_kernel::Result;
use rkbs_kernel::gram::{Gram, LowRank};
use rkbs_kernel::simd::dot;
use step::Search;

use crate::loss::{Penalty, ROUNDING};
use crate::model::Function;
use crate::smo::{Limits, Watch, check_finite};
use crate::svm::tasks::Task;
use crate::{Solve, Status};

/// Steps aim at this share of the gap that is checked for, so that the check seldom fails.
const AIM: f64 = 0.5;
/// A step may raise the objective by this share of the aim. Where the kernel is singular, the
/// coefficients must still move when the function no longer does.
const SLACK: f64 = 0.01;
/// So many failed checks, or steps that gain nothing, are put down to rounding.
const MOST_SETBACKS: usize = 4;

/// Solves problems on a fixed set of rows. A later solve reuses the kernel values of an earlier one,
/// and starts from its solution.
pub(crate) struct Newton<'a> {
    matrix: Matrix<'a>,
    low_rank: Option<LowRank>,
    point: Point,
    /// Whether the gap may be taken from kernel values in `f32`. It is then no bound.
    pub is_unchecked: bool,
    /// For each output of each row in turn, a value that the function adds to. It may be empty.
    pub base: Vec<f64>,
}

impl<'a> Newton<'a> {
    /// A solver for the given sources of `gram`.
    pub fn new(gram: &'a dyn Gram, rows: &[u32], cache_bytes: usize) -> Result<Self> {
        let matrix = Matrix::new(gram, rows, cache_bytes)?;
        Ok(Self {
            matrix,
            low_rank: None,
            point: Point::default(),
            is_unchecked: false,
            base: Vec::new(),
        })
    }

    /// Offers the next solve of a task a start, with a coefficient for each row.
    pub fn start_from(
        &mut self,
        task: &Task,
        penalty: Penalty,
        coefficients: &[f64],
        watch: Watch<'_>,
    ) -> Result<()> {
        let sums = self.matrix.times(coefficients, false, watch)?;
        self.point = Point {
            coefficients: coefficients.to_vec(),
            sums,
            offsets: vec![0.0],
            base: self.base.clone(),
        };
        self.point.offsets[0] = Scalar::new(task, penalty).best_offset(&self.point.values());
        Ok(())
    }

    /// Solves a task on the solver's rows, for a smooth loss. A row of weight zero gets no term.
    pub fn solve(
        &mut self,
        task: &Task,
        penalty: Penalty,
        limits: Limits,
        watch: Watch<'_>,
    ) -> Result<(Function, Solve)> {
        let solve = self.minimise(&Scalar::new(task, penalty), limits, watch)?;
        let rows = penalty.rows(task).zip(&self.point.coefficients);
        let bounded = rows.filter(|(row, value)| row.is_bound(**value)).count();
        Ok((self.function(0), Solve { bounded, ..solve }))
    }

    /// Solves the multinomial logistic loss, with a function for each class.
    pub fn solve_softmax(
        &mut self,
        class_of_row: &[u32],
        classes: usize,
        weights: &[f64],
        c: f64,
        limits: Limits,
        watch: Watch<'_>,
    ) -> Result<(Vec<Function>, Solve)> {
        let costs = weights.iter().map(|weight| c * weight).collect();
        let solve = self.minimise(&Softmax { class_of_row, classes, costs }, limits, watch)?;
        Ok(((0..classes).map(|class| self.function(class)).collect(), solve))
    }

    /// The last solution's coefficient for each output of each row in turn.
    pub fn coefficients(&self) -> &[f64] {
        &self.point.coefficients
    }

    fn function(&self, output: usize) -> Function {
        let Point { coefficients, offsets, .. } = &self.point;
        let own = coefficients.iter().skip(output).step_by(offsets.len());
        let (support, coefficients) =
            self.matrix.rows.iter().zip(own).filter(|term| *term.1 != 0.0).unzip();
        Function { support, coefficients, offset: offsets[output] }
    }

    fn minimise(&mut self, losses: &dyn Losses, limits: Limits, watch: Watch<'_>) -> Result<Solve> {
        let first_pass = self.matrix.passes;
        let last_pass = first_pass.saturating_add(limits.steps);
        self.start(losses, watch)?;
        let mut low_rank = match self.low_rank.take() {
            Some(low_rank) => low_rank,
            None => self.matrix.approximate(
                self.matrix.first_rank(self.point.offsets.len(), losses.is_quadratic()),
            )?,
        };
        let mut wanted = limits.tolerance.max(f64::EPSILON);
        let (mut setbacks, mut lowest, mut narrowest) = (0, f64::INFINITY, f64::INFINITY);
        let (status, answer, gap) = loop {
            let values = self.point.values();
            let size = self.size(losses, &self.point);
            let estimate = losses.gap(&values, &losses.feasible(&self.point.coefficients)) / size;
            check_finite(size.is_finite() && !estimate.is_nan())?;
            watch(Some(estimate))?;
            let is_idle = size >= lowest * (1.0 - ROUNDING) && estimate >= AIM * narrowest;
            (lowest, narrowest) = (lowest.min(size), narrowest.min(estimate));
            setbacks += usize::from(is_idle);
            let is_spent = self.matrix.passes >= last_pass;
            if estimate <= wanted || is_spent || setbacks >= MOST_SETBACKS {
                let (answer, gap) = self.certify(losses, watch)?;
                if gap <= limits.tolerance {
                    break (Status::Converged, answer, gap);
                } else if is_spent {
                    break (Status::IterationLimit, answer, gap);
                } else if setbacks < MOST_SETBACKS {
                    setbacks += 1;
                    wanted = (AIM * wanted * limits.tolerance / gap).max(f64::EPSILON);
                } else if self.matrix.sharpen() {
                    setbacks = 0;
                } else {
                    break (Status::Stalled, answer, gap);
                }
                (lowest, narrowest) = (self.size(losses, &self.point), gap);
            }
            let (matrix, aim) = (&mut self.matrix, AIM * wanted * size);
            let mut search =
                Search { matrix, low_rank: &mut low_rank, losses, aim, last_pass, watch };
            let step = search.direction(&self.point)?;
            let length = |step: &Point| step::length(losses, &self.point, step, SLACK * aim);
            match step.as_ref().and_then(length).zip(step) {
                Some((length, step)) => self.point.advance(length, &step),
                None => setbacks = MOST_SETBACKS,
            }
        };
        (self.point, self.low_rank) = (answer, Some(low_rank));
        let primal = self.point.energy() + losses.total(&self.point.values());
        let objective = gap * self.size(losses, &self.point) - primal;
        check_finite(objective.is_finite())?;
        let iterations = self.matrix.passes - first_pass;
        Ok(Solve { status, objective, gap, iterations, ..Solve::default() })
    }

    /// The primal objective that gaps are relative to.
    fn size(&self, losses: &dyn Losses, point: &Point) -> f64 {
        (point.energy().abs() + losses.tame_total(&point.values())).max(f64::MIN_POSITIVE)
    }

    /// Starts from the last solution, unless constants are better.
    fn start(&mut self, losses: &dyn Losses, watch: Watch<'_>) -> Result<()> {
        let mut cold = Point::constant(losses.constants(), self.matrix.rows.len());
        if !self.base.is_empty() {
            cold.offsets.fill(0.0);
            cold.base.clone_from(&self.base);
        }
        let (mut warm, outputs) = (std::mem::take(&mut self.point), cold.offsets.len());
        if warm.offsets.len() != outputs {
            (self.point, self.low_rank) = (cold, None);
            return Ok(());
        }
        let mut is_changed = false;
        for (row, &cost) in warm.coefficients.chunks_exact_mut(outputs).zip(losses.costs()) {
            if cost == 0.0 && row.iter().any(|&coefficient| coefficient != 0.0) {
                row.fill(0.0);
                is_changed = true;
            }
        }
        if is_changed {
            warm.sums = self.matrix.times(&warm.coefficients, false, watch)?;
        }
        self.point = if self.size(losses, &warm) < self.size(losses, &cold) { warm } else { cold };
        Ok(())
    }

    /// Renews the sums, and gives an answer with its gap to a feasible point: the rows' part, and half
    /// the squared norm of what parts the two. The answer is the present point if that suits a model.
    fn certify(&mut self, losses: &dyn Losses, watch: Watch<'_>) -> Result<(Point, f64)> {
        let coefficients = &self.point.coefficients;
        let feasible = losses.feasible(coefficients);
        let mut apart = feasible.clone();
        add(&mut apart, -1.0, coefficients);
        let both = Vec::from_iter(coefficients.iter().zip(&apart).flat_map(|(&a, &b)| [a, b]));
        let products = self.matrix.times(&both, !self.is_unchecked, watch)?;
        let (sums, apart_sums): (_, Vec<f64>) =
            products.chunks(2).map(|two| (two[0], two[1])).unzip();
        self.point.sums = sums;
        let mut answer = self.point.clone();
        let mut between = dot(&apart, &apart_sums).abs() / 2.0;
        if !losses.suit_a_model(&answer.coefficients) {
            add(&mut answer.sums, 1.0, &apart_sums);
            (answer.coefficients, between) = (feasible.clone(), 0.0);
        }
        let gap = (losses.gap(&answer.values(), &feasible) + between) / self.size(losses, &answer);
        check_finite(!gap.is_nan())?;
        Ok((answer, gap.clamp(0.0, f64::MAX)))
    }
}

#[cfg(test)]
mod tests;
