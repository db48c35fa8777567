//! Learning a kernel from some rows, and fitting functions with it.

use rkbs_kernel::gram::{Gram, Sums};
use rkbs_kernel::simd::dot;
use rkbs_kernel::{Points, Result};
use rkbs_recipe::{Study, TableKernel};
use serde::{Deserialize, Serialize};

use super::course::{Aim, Course};
use super::fields::fields;
use crate::encode::Encoder;
use crate::loss::{Loss, Penalty};
use crate::smo::{Limits, Watch, add_product};
use crate::svm::formulation::Formulation;
use crate::svm::machine::Machine;
use crate::svm::tasks::Task;
use crate::training::Options;
use crate::{Function, Solve};

/// What a table model is asked to be.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Goal {
    /// `None` for the rule of the nearest mean.
    pub loss: Option<Loss>,
    /// `None` to choose it.
    pub c: Option<f64>,
    /// The exponent of the norm over the columns.
    pub p: f64,
}

/// A learned kernel.
pub(super) struct Studied {
    pub kernel: TableKernel,
    /// The deviation of the targets.
    deviation: f64,
    /// The mean squared error that the kernel leaves, as a share of their variance.
    error: f64,
}

impl Studied {
    pub fn new(
        course: &Course,
        features: &Points,
        encoder: &Encoder,
        p: f64,
        options: &Options,
    ) -> Result<Self> {
        let ((fields, texts), (targets, deviation)) =
            (fields(encoder, features), course.standard_targets());
        let mean = course.mean_weight();
        let study = Study {
            features,
            fields: &fields,
            texts: &texts,
            targets: &targets,
            weights: &Vec::from_iter(course.weights.iter().map(|weight| weight / mean)),
            groupings: &course.groupings(),
            has_classes: matches!(course.aim, Aim::Classes { .. }),
            p,
            seed: options.seed,
            watch: &|| options.control.report(0, 1, None),
        };
        study.learn().map(|(kernel, error)| Self { kernel, deviation, error })
    }

    /// The C that was given, or else the one at which errors pull on the function as they do in
    /// ridge regression with the learned ridge.
    pub fn penalty(&self, course: &Course, goal: Goal) -> f64 {
        let typical_error = self.deviation * self.error.sqrt();
        let pull = match goal.loss {
            Some(Loss::Logistic) => self.deviation.powi(-2),
            Some(Loss::Epsilon(_)) => typical_error,
            Some(Loss::Quantile(_)) => 2.0 * typical_error,
            Some(Loss::Hinge) => 1.0,
            _ => 0.5,
        };
        goal.c.unwrap_or(pull / self.kernel.weights.ridge / course.mean_weight())
    }
}

/// Fits the rows of a course, for one C after another.
pub(super) struct Fitter<'a> {
    gram: &'a dyn Gram,
    course: &'a Course,
    rows: Vec<u32>,
    limits: Limits,
    pub machine: Option<(Machine<'a>, Loss)>,
    /// For each output of each row in turn, a value that its function adds to. It may be empty.
    pub base: Vec<f64>,
}

impl<'a> Fitter<'a> {
    pub fn new(
        gram: &'a dyn Gram,
        course: &'a Course,
        goal: Goal,
        options: &Options,
        bytes: usize,
    ) -> Result<Self> {
        let rows = Vec::from_iter(0..course.len() as u32);
        let machine = goal.loss.map(|loss| Machine::new(gram, &rows, bytes, loss)).transpose()?;
        let limits = options.limits(rows.len());
        Ok(Self { gram, course, rows, limits, machine: machine.zip(goal.loss), base: Vec::new() })
    }

    /// A function for each of the course's targets. Past two classes the logistic loss is that of a
    /// softmax, and any other takes each class against the rest.
    pub fn fit(&mut self, c: f64, watch: Watch<'_>) -> Result<(Vec<Function>, Vec<Solve>)> {
        let Course { aim, weights, .. } = self.course;
        let Some((machine, loss)) = &mut self.machine else {
            return Ok((self.nearest_means(watch)?, Vec::new()));
        };
        if let (
            Machine::Newton(newton),
            Loss::Logistic,
            Aim::Classes { of_row, count: count @ 3.. },
        ) = (&mut *machine, *loss, aim)
        {
            newton.base.clone_from(&self.base);
            let (functions, solve) =
                newton.solve_softmax(of_row, *count, weights, c, self.limits, watch)?;
            return Ok((functions, vec![solve]));
        }
        let outputs = aim.outputs();
        let solve = |(output, task): (usize, Task)| {
            machine.set_base(self.base.iter().skip(output).step_by(outputs).copied().collect());
            let limits =
                Limits { tolerance: loss.gap_unit(&task) * self.limits.tolerance, ..self.limits };
            let formulation = Formulation::Penalised(Penalty { loss: *loss, c });
            // Another class's solution is no start.
            let start =
                matches!(aim, Aim::Classes { count: 3.., .. }).then(|| vec![0.0; self.rows.len()]);
            machine.solve(formulation, start.as_deref(), &task, limits, watch)
        };
        self.course.tasks().enumerate().map(solve).collect()
    }

    /// ⟨mean, x⟩ − ‖mean‖²/2 for each class, or for two classes the difference.
    fn nearest_means(&self, watch: Watch<'_>) -> Result<Vec<Function>> {
        let mean = |members: &[f64]| -> Result<Function> {
            let total = dot(members, &self.course.weights);
            let shares = members.iter().zip(&self.course.weights).map(|(a, b)| a * b / total);
            let (coefficients, mut sums) = (Vec::from_iter(shares), vec![0.0; members.len()]);
            let rows = &self.rows;
            add_product::<f64>(
                self.gram,
                rows,
                &coefficients,
                rows,
                &mut Sums::plain(&mut sums),
                watch,
            )?;
            Ok(Function {
                offset: -dot(&coefficients, &sums) / 2.0,
                support: rows.clone(),
                coefficients,
            })
        };
        let targets = self.course.targets();
        let mut means = targets.iter().map(|members| mean(members)).collect::<Result<Vec<_>>>()?;
        if let [later] = &mut means[..] {
            let earlier = mean(&Vec::from_iter(targets[0].iter().map(|member| 1.0 - member)))?;
            later.offset -= earlier.offset;
            later.coefficients.iter_mut().zip(earlier.coefficients).for_each(|(a, b)| *a -= b);
        }
        Ok(means)
    }
}
