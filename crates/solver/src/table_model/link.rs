//! Turning the values of a classifier's functions into logarithms of probabilities.

use crate::Function;

/// Rounds of correcting the slope and then the shifts.
const ROUNDS: usize = 30;

/// slope × value + shift, for each function.
#[derive(Clone)]
pub(super) struct Link {
    slope: f64,
    shifts: Vec<f64>,
}

impl Link {
    pub fn identity() -> Self {
        Self { slope: 1.0, shifts: Vec::new() }
    }

    pub fn apply(&self, functions: &mut [Function]) {
        for (function, shift) in functions.iter_mut().zip(&self.shifts) {
            function.coefficients.iter_mut().for_each(|coefficient| *coefficient *= self.slope);
            function.offset = self.slope * function.offset + shift;
        }
    }
}
