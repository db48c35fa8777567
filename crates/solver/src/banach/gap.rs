//! The duality gap between any function and the dual's coefficients.
//!
//! It is ‖f‖²/2 + N²/2 − ⟨u, v⟩, plus for each row its error y − f(x) − offset times the room that
//! its coefficient has in that direction. No term is negative, and a settled row's is zero, so the
//! rows still in play give an estimate and all rows give the certificate.

/// One row of a pair of classes, with its coefficient α × y.
#[derive(Clone, Copy)]
pub(super) struct Term {
    pub row: usize,
    /// C × weight × y. The coefficient lies between this and zero.
    pub bound: f64,
    pub value: f64,
}

impl Term {
    pub fn target(&self) -> f64 {
        self.bound.signum()
    }

    /// How far the coefficient may fall, as a number up to zero, and how far it may rise.
    pub fn room(&self) -> [f64; 2] {
        [self.bound.min(0.0) - self.value, self.bound.max(0.0) - self.value]
    }

    pub fn is_free(&self) -> bool {
        self.value != 0.0 && self.value != self.bound
    }

    fn room_towards(&self, error: f64) -> f64 {
        self.room()[usize::from(error > 0.0)]
    }
}

/// The offset that minimises the loss of a function with these values.
pub(super) fn best_offset(terms: &[Term], values: &[f64]) -> f64 {
    let kink = |(term, value): (&Term, &f64)| (term.target() - value, term.bound.abs());
    let mut kinks: Vec<(f64, f64)> = terms.iter().zip(values).map(kink).collect();
    kinks.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut descent: f64 = terms.iter().map(|term| term.room()[1]).sum();
    for (index, &(offset, weight)) in kinks.iter().enumerate() {
        descent -= weight;
        // Where the loss is flat, the middle of that stretch is taken.
        match kinks.get(index + 1) {
            Some(next) if descent.abs() <= 1e-9 * weight => return offset.midpoint(next.0),
            Some(_) if descent > 0.0 => {}
            _ => return offset,
        }
    }
    0.0
}

/// A function, as the gap sees it.
pub(super) struct Candidate {
    /// At the rows in play.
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
    pub fn best_multiple(&self, terms: &[Term], dual_norm: f64) -> (f64, f64) {
        let rows =
            || terms.iter().zip(&self.values).map(|(term, value)| (term, value + self.offset));
        let gap = |factor: f64| {
            let loss = rows().map(|(term, value)| {
                let error = term.target() - factor * value;
                term.room_towards(error) * error
            });
            self.mismatch(factor, dual_norm) + loss.sum::<f64>()
        };
        let [mut low, mut high] = [0.0, 2.0];
        for _ in 0..30 {
            let factor = f64::midpoint(low, high);
            let relief = rows()
                .map(|(term, value)| term.room_towards(term.target() - factor * value) * value);
            let slope = factor * self.norm.powi(2) - self.pairing - relief.sum::<f64>();
            *(if slope < 0.0 { &mut low } else { &mut high }) = factor;
        }
        let (plain, scaled) = (gap(1.0), gap(high));
        if scaled < plain / 2.0 { (high, scaled) } else { (1.0, plain) }
    }
}
