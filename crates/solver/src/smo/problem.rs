//! What the solver is given, and what it gives back.

use rkbs_kernel::{Result, Setting, ensure, standardise};

use crate::Status;

/// Called often, with the gap after each working set. An error ends the solve.
pub(crate) type Watch<'a> = &'a (dyn Fn(Option<f64>) -> Result<()> + Sync);

pub(crate) fn check_finite(is_finite: bool) -> Result<()> {
    ensure!(
        is_finite,
        Data,
        "the kernel or the solution has values that are not finite",
        hint = standardise(),
        hint = ("lower ", Setting::C),
        hint = "try a kernel with smaller values"
    );
    Ok(())
}

/// One coefficient of a point.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Variable {
    pub linear: f64,
    pub lower: f64,
    pub upper: f64,
    /// 0 or 1.
    pub group: u8,
}

impl Variable {
    /// The upper bound for a positive sign, else the lower.
    #[inline(always)]
    pub fn bound_towards(&self, sign: f64) -> f64 {
        if sign > 0.0 { self.upper } else { self.lower }
    }

    pub fn is_free_at(&self, value: f64) -> bool {
        self.lower < value && value < self.upper
    }
}

/// The variables of n points: n of them, or 2n, where v and n + v belong to the same point.
pub(crate) struct Problem {
    pub variables: Vec<Variable>,
    pub groups: usize,
}

impl Problem {
    pub fn new(variables: Vec<Variable>) -> Self {
        Self { variables, groups: 1 }
    }

    /// Puts the variables that run below zero in a group of their own.
    pub fn by_sign(mut self) -> Self {
        self.variables
            .iter_mut()
            .for_each(|variable| variable.group = u8::from(variable.lower < 0.0));
        Self { groups: 2, ..self }
    }
}

/// When to stop.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub tolerance: f64,
    pub steps: u64,
}

pub(crate) struct Solution {
    /// For each point, the sum of its variables.
    pub weights: Vec<f64>,
    /// For each group, the offset of the fitted function: minus the gradient of its free variables.
    pub offsets: [f64; 2],
    /// The lowest gradient of a variable of group 0 that may go up, or +∞ if none may.
    pub lowest_up: f64,
    pub objective: f64,
    /// An upper bound that holds in `f64`.
    pub gap: f64,
    pub steps: u64,
    pub status: Status,
}
