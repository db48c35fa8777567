//! Descent on one row's coefficient at a time. Where the features outnumber the rows, as in text,
//! rows hardly disturb each other and a few sweeps get far.

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rkbs_kernel::Result;

use super::descent::Descent;
use super::design::{add_row, product};
use crate::loss::DualRow;

const MOST_SWEEPS: usize = 200;
/// Within a sweep the offset moves as the weight of a feature whose square is this share of a row's. A
/// larger one would tie all rows together, and shorten every step.
const OFFSET_SHARE: f64 = 0.1;

impl Descent<'_> {
    /// Sweeps from zero until the rows' gap is within the `tolerance`, or for a while. It gives their
    /// coefficients, and the vector that those add up to.
    pub fn sweep(&mut self, tolerance: f64) -> Result<(Vec<f64>, Vec<f64>)> {
        let Self { design, rows, terms, stiffness, .. } = self;
        let (last, count, is_smooth) = (design.width(), rows.len(), terms.loss.is_smooth());
        let row = |at: usize| design.points.row(rows[at] as usize);
        let squares = Vec::from_iter((0..count).map(|at| row(at).squared_norm()));
        let slack = (OFFSET_SHARE * squares.iter().sum::<f64>() / count as f64).max(f64::EPSILON);
        let restraint = 1.0 + *stiffness * slack;
        let reach = slack / restraint;
        let total_give: f64 = (0..count).map(|at| terms.give_of(at)).sum();
        let (mut coefficients, mut vector) = (vec![0.0; count], vec![0.0; last + 1]);
        let (mut active, mut random) = (Vec::from_iter(0..count), ChaCha8Rng::seed_from_u64(0));
        let (mut idle_beyond, mut dual) = (f64::INFINITY, 0.0);
        for _ in 0..MOST_SWEEPS.min((self.most_steps - self.steps) as usize) {
            (self.watch)(None)?;
            self.steps += 1;
            let (is_whole, mut worst, mut gap) = (active.len() == count, 0.0_f64, 0.0);
            active.shuffle(&mut random);
            active.retain(|&at| {
                let own = DualRow { coefficient: coefficients[at], ..terms.rows[at] };
                let softness = if is_smooth { terms.give_of(at).recip() } else { 0.0 };
                let error = own.target
                    - product(&vector, row(at))
                    - vector[last]
                    - softness * own.coefficient;
                let [rising, falling] = own.violations(error);
                let violation = rising.max(falling);
                if violation > 0.0 {
                    let square = (squares[at] + reach + softness).max(f64::EPSILON);
                    coefficients[at] = own.yielding(error, square.recip())[0];
                    let change = coefficients[at] - own.coefficient;
                    add_row(&mut vector, change, row(at));
                    vector[last] += reach * change;
                    dual += square * change * change / 2.0;
                    (worst, gap) = (
                        worst.max(violation),
                        gap + terms.give_of(at) * violation * violation / 2.0,
                    );
                }
                violation > -idle_beyond
            });
            // The method of multipliers, for the constraint that they sum to stiffness × offset.
            let sum: f64 = coefficients.iter().sum();
            let miss = if *stiffness > 0.0 { (sum / *stiffness - vector[last]).abs() } else { 0.0 };
            vector[last] = vector[last] / restraint + reach * sum;
            idle_beyond = worst;
            (worst, gap) = (worst + miss, gap + total_give * miss * miss / 2.0);
            if if is_smooth { gap <= tolerance * dual } else { worst <= tolerance } {
                if is_whole {
                    break;
                }
                active = (0..count).collect();
            }
        }
        Ok((coefficients, vector))
    }
}
