//! A function for each output, or a change of them.

use rkbs_kernel::simd::dot;

/// Its vectors have one number for each output of each row in turn.
#[derive(Clone, Default)]
pub(super) struct Point {
    pub coefficients: Vec<f64>,
    /// The kernel's matrix times the coefficients.
    pub sums: Vec<f64>,
    pub offsets: Vec<f64>,
    /// What the values have beside the function, if anything.
    pub base: Vec<f64>,
}

impl Point {
    pub fn constant(offsets: Vec<f64>, rows: usize) -> Self {
        let zeros = vec![0.0; rows * offsets.len()];
        Self { coefficients: zeros.clone(), sums: zeros, offsets, base: Vec::new() }
    }

    pub fn values(&self) -> Vec<f64> {
        let mut values = self.sums.clone();
        add(&mut values, 1.0, &self.offsets);
        add(&mut values, 1.0, &self.base);
        values
    }

    /// ½‖f‖².
    pub fn energy(&self) -> f64 {
        dot(&self.coefficients, &self.sums) / 2.0
    }

    /// The sum of each output's coefficients, which is zero at the optimum.
    pub fn surplus(&self) -> Vec<f64> {
        let outputs = self.offsets.len();
        (0..outputs).map(|at| self.coefficients.iter().skip(at).step_by(outputs).sum()).collect()
    }

    pub fn advance(&mut self, length: f64, step: &Self) {
        add(&mut self.coefficients, length, &step.coefficients);
        add(&mut self.sums, length, &step.sums);
        add(&mut self.offsets, length, &step.offsets);
    }
}

/// Adds `factor` times the terms, which repeat if they are fewer.
pub(super) fn add(sums: &mut [f64], factor: f64, terms: &[f64]) {
    for sums in sums.chunks_mut(terms.len().max(1)).filter(|_| !terms.is_empty()) {
        sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += factor * term);
    }
}
