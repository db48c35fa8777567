//! The duality gap between any function on nodes and the dual's coefficients.
//!
//! It is ‖f‖²/2 + N²/2 − ⟨u, v⟩, plus the [gap](DualRow::gap) of each row. No term is negative, and a
//! settled row's is zero, so the active rows give an estimate and all rows give the certificate.

use crate::loss::DualRow;

/// The halvings of the range from 0 to 2 in which the best multiple of a function is sought.
const BISECTIONS: usize = 30;

/// A function, as the gap sees it.
pub(super) struct Candidate {
    /// At the rows that were looked at.
    pub values: Vec<f64>,
    pub offset: f64,
    pub norm: f64,
    /// ⟨u, v⟩.
    pub pairing: f64,
}

impl Candidate {
    /// The part of the gap that vanishes when `factor` × the function is the dual function of v.
    pub fn mismatch(&self, factor: f64, dual_norm: f64) -> f64 {
        let gap = ((factor * self.norm).powi(2) + dual_norm.powi(2)) / 2.0 - factor * self.pairing;
        // Unlike `max`, this lets an overflow show.
        if gap < 0.0 { 0.0 } else { gap }
    }

    /// The best factor on the function and its offset, and the gap that it leaves. With a large C,
    /// a factor just above 1 clears margins that the solver left a little short.
    pub fn best_multiple(&self, terms: &[DualRow], dual_norm: f64) -> (f64, f64) {
        let rows =
            || terms.iter().zip(&self.values).map(|(term, value)| (term, value + self.offset));
        let gap = |factor: f64| {
            let loss = rows().map(|(term, value)| term.gap(term.target - factor * value));
            self.mismatch(factor, dual_norm) + loss.sum::<f64>()
        };
        let [mut low, mut high] = [0.0, 2.0];
        for _ in 0..BISECTIONS {
            let factor = f64::midpoint(low, high);
            let relief =
                rows().map(|(term, value)| term.best_change(term.target - factor * value) * value);
            let slope = factor * self.norm.powi(2) - self.pairing - relief.sum::<f64>();
            *(if slope < 0.0 { &mut low } else { &mut high }) = factor;
        }
        let (plain, scaled) = (gap(1.0), gap(high));
        if scaled < plain / 2.0 { (high, scaled) } else { (1.0, plain) }
    }
}
