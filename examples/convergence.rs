//! The distance between two samples nears that between their laws as 1 / √rows, well inside the
//! bound of Sriperumbudur, Fukumizu and Lanckriet (2011, theorem 9).

use std::f64::consts::TAU;

use rkbs::Result;
use rkbs::plot::{Axis, Figure, Lines, Series};
use rkbs::space::{AnySpace, Exponent};
use rkbs::two_sample::{Algorithm, Distance};
use rkbs_examples::{normal_samples, save, steps};

const SIZES: [f64; 7] = [10.0, 30.0, 100.0, 300.0, 1e3, 3e3, 1e4];
const TRIALS: u64 = 40;

/// The distance between N(0, 1) and N(1, 1): the L^q norm of the difference of their
/// characteristic functions, under the standard normal law.
fn truth(q: f64) -> f64 {
    let integrand = |t: f64| {
        let bell = (-t * t / 2.0).exp();
        (2.0 * (t / 2.0).sin().abs() * bell).powf(q) * bell / TAU.sqrt()
    };
    (0.001 * steps(-8.0, 8.0, 16_001).into_iter().map(integrand).sum::<f64>()).powf(1.0 / q)
}

/// With probability 0.95, the error with this many rows a side is below this.
fn bound(q: f64, rows: f64) -> f64 {
    let (t, type_constant) = (q.min(2.0), (q - 1.0).max(1.0).sqrt());
    4.0 * type_constant * rows.powf((1.0 - t) / t)
        + 2.0 * (18.0 * (4.0f64 / 0.05).ln() / rows).sqrt()
}

/// The root mean square of the error over the trials.
fn error(q: f64, rows: f64) -> Result<f64> {
    let space = AnySpace::rbf(Exponent::from_q(q)?).with_scale(1.0)?;
    let (distance, truth) = (Distance::new(space).algorithm(Algorithm::Quadrature), truth(q));
    let mut squares = 0.0;
    for seed in 0..TRIALS {
        let (a, b) = normal_samples(rows as usize, 1.0, seed)?;
        squares += (distance.between(&a, &b)?.distance() - truth).powi(2);
    }
    Ok((squares / TRIALS as f64).sqrt())
}

fn main() -> Result<()> {
    let mut lines =
        Lines::new(Axis::new("rows a side").log(), Axis::new("error of the distance").log());
    println!("rows a side     {SIZES:7.0?}");
    for (index, q) in [1.5, 2.0, 4.0].into_iter().enumerate() {
        let errors = SIZES.iter().map(|&rows| error(q, rows)).collect::<Result<Vec<_>>>()?;
        let bounds = SIZES.map(|rows| bound(q, rows));
        println!("q = {q:<3}  error  {errors:7.4?}\n         bound  {bounds:7.4?}");
        lines = lines
            .series(Series::new(format!("q = {q}"), &SIZES, &errors).colour(index))
            .series(Series::new("its bound", &SIZES, &bounds).dashed().colour(index));
    }
    let lines = lines
        .title("Error against sample size")
        .subtitle(format!("N(0, 1) against N(1, 1), root mean square of {TRIALS} trials"));
    save(&Figure::new().panel(lines)?, "convergence")
}
