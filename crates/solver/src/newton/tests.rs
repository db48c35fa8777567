//! Random problems, and the softmax beside scikit-learn's.

use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rkbs_kernel::kernels::AnyKernel;
use rkbs_kernel::{Batch, Points, SharedKernel, adapted, gram};

use serde_json::{Value, from_value};

use super::*;
use crate::loss::Loss;

const FEATURES: usize = 4;
const LIMITS: Limits = Limits { tolerance: 1e-8, steps: 5000 };

fn bound(rng: &mut ChaCha8Rng, spec: &str, rows: usize) -> (Box<dyn Gram>, Vec<f64>) {
    let cells = Vec::from_iter((0..rows * FEATURES).map(|_| rng.random_range(-1.0..1.0)));
    let signal = |row: &[f64]| (3.0 * row[0]).sin() + row[1] + rng.random_range(-0.3..0.3);
    let signals = cells.chunks(FEATURES).map(signal).collect();
    let inputs = Batch::from(Points::from_vec(cells, FEATURES).unwrap());
    let kernel = SharedKernel::new(spec.parse::<AnyKernel>().unwrap());
    (gram::bind(&adapted(&kernel, &inputs).unwrap(), &inputs), signals)
}

#[test]
fn random_problems_converge_and_leave_out_rows_without_weight() {
    let rng = &mut ChaCha8Rng::seed_from_u64(0);
    let losses = [Loss::SquaredHinge, Loss::Logistic, Loss::Squared, Loss::Huber(0.1)];
    for case in 0..40 {
        let spec = *["rbf", "linear", "manhattan", "poly"].choose(rng).unwrap();
        let count = *[7, 45, 150].choose(rng).unwrap();
        let limits = Limits { tolerance: *[1e-3, 1e-8].choose(rng).unwrap(), ..LIMITS };
        let (gram, signals) = bound(rng, spec, count);
        let rows = Vec::from_iter(0..count as u32);
        let mut newton = Newton::new(&*gram, &rows, *[0, 1 << 24].choose(rng).unwrap()).unwrap();
        for held in [3, 4] {
            let c = 10_f64.powf(rng.random_range(-3.0..5.0));
            let weight = |row: &u32| if row % 5 == held { 0.0 } else { rng.random_range(0.5..2.0) };
            let weights = Vec::from_iter(rows.iter().map(weight));
            let (functions, solve) = match losses.get(case % 5) {
                Some(&loss) => {
                    let mut targets = signals.clone();
                    if !loss.is_regression() {
                        targets.iter_mut().for_each(|target| *target = target.signum());
                        targets[..2].copy_from_slice(&[1.0, -1.0]);
                    }
                    let task = Task { rows: rows.clone(), targets, weights };
                    let solved = newton.solve(&task, Penalty { loss, c }, limits, &|_| Ok(()));
                    solved.map(|(function, solve)| (vec![function], solve)).unwrap()
                }
                None => {
                    let classes = Vec::from_iter(signals.iter().map(|y| (y + 2.0) as u32));
                    newton.solve_softmax(&classes, 5, &weights, c, limits, &|_| Ok(())).unwrap()
                }
            };
            assert_eq!(solve.status, Status::Converged, "case {case}, {spec}, C = {c}: {solve:?}");
            assert!(functions.iter().flat_map(|it| &it.support).all(|row| row % 5 != held));
        }
    }
}

#[test]
fn the_softmax_is_multinomial_logistic_regression() {
    let all: Value = serde_json::from_str(include_str!("../../tests/svm/losses.json")).unwrap();
    let [x, chances] =
        ["x", "chances"].map(|key| from_value::<Vec<Vec<f64>>>(all[key].clone()).unwrap());
    let classes: Vec<u32> = from_value(all["classes"].clone()).unwrap();
    let weights: Vec<f64> = from_value(all["weights"].clone()).unwrap();
    let inputs = Batch::from(Points::from_rows(&x).unwrap());
    let gram = gram::bind(&SharedKernel::new("linear".parse::<AnyKernel>().unwrap()), &inputs);
    let mut newton = Newton::new(&*gram, &Vec::from_iter(0..x.len() as u32), 0).unwrap();
    let c = all["c"].as_f64().unwrap();
    let (functions, _) =
        newton.solve_softmax(&classes, 4, &weights, c, LIMITS, &|_| Ok(())).unwrap();
    for (row, expected) in x.iter().zip(chances) {
        let odds = |function: &Function| {
            let terms = function.support.iter().zip(&function.coefficients);
            terms.fold(function.offset, |sum, (&at, c)| sum + c * dot(&x[at as usize], row)).exp()
        };
        let total: f64 = functions.iter().map(odds).sum();
        for (function, expected) in functions.iter().zip(expected) {
            assert!((odds(function) / total - expected).abs() < 1e-4);
        }
    }
}
