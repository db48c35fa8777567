//! The speed of each kernel's fused block product on one thread, beside RBF's and beside a plain
//! matrix product of the same shape.

use rkbs::kernel::AnyKernel;
use rkbs::{Points, Result, Samples};
use rkbs_benches::{fastest, normal};
use rkbs_kernel::SharedKernel;
use rkbs_kernel::gram::{Packed, Precision, Sums, Targets, bind};

const ROWS: usize = 1536;
const ROUNDS: usize = 8;
const FEATURES: [usize; 4] = [2, 16, 128, 784];
const KERNELS: [&str; 8] = [
    "rbf:sigma=1",
    "poly:degree=3,gamma=0.5,coef0=1",
    "sigmoid:gamma=1",
    "laplacian:sigma=1",
    "matern:nu=1.5,sigma=1",
    "matern:nu=2.5,sigma=1",
    "radial-sinc:width=1",
    "sinc:width=1",
];

fn product_seconds<F: Precision>(spec: &str, points: &Points) -> Result<f64> {
    let gram = bind(&SharedKernel::new(spec.parse::<AnyKernel>()?), &points.batch());
    let (rows, coefficients) = (Vec::from_iter(0..ROWS as u32), vec![1.0; ROWS]);
    let packed = Packed::<F>::new(&*gram, Targets::sources(&rows));
    let (mut values, mut absolute) = (vec![0.0; ROWS], vec![0.0; ROWS]);
    let mut sums = Sums { values: &mut values, absolute: (F::BITS == 32).then_some(&mut absolute) };
    Ok(fastest(0.05, || packed.add_product(&rows, &coefficients, &mut sums)).1)
}

fn sgemm_seconds(points: &Points) -> f64 {
    let rows = ndarray_016::Array2::from_shape_fn((ROWS, points.features()), |(row, k)| {
        points.row(row).get(k) as f32
    });
    let mut out = ndarray_016::Array2::zeros((ROWS, ROWS));
    fastest(0.05, || ndarray_016::linalg::general_mat_mul(1.0, &rows, &rows.t(), 0.0, &mut out)).1
}

fn print_row(name: &str, cells: impl Iterator<Item = String>) {
    println!("| {name} | {} |", cells.collect::<Vec<_>>().join(" | "));
}

/// The times of sgemm, of RBF in `f64` and of each kernel in `f32`. They take turns, so that a
/// drift in the machine's speed touches all alike.
fn best_times(features: usize) -> Result<Vec<f64>> {
    let points = normal(ROWS, features, 0.0, (features as f64).powf(-0.5), 0);
    let mut best = vec![f64::INFINITY; 2 + KERNELS.len()];
    for _ in 0..ROUNDS {
        let mut times = vec![sgemm_seconds(&points), product_seconds::<f64>(KERNELS[0], &points)?];
        for spec in KERNELS {
            times.push(product_seconds::<f32>(spec, &points)?);
        }
        best.iter_mut().zip(times).for_each(|(best, time)| *best = best.min(time));
    }
    Ok(best)
}

fn main() -> Result<()> {
    let columns: Vec<Vec<f64>> =
        rkbs::with_threads(1, || FEATURES.into_iter().map(best_times).collect::<Result<_>>())??;
    print_row("Features", FEATURES.iter().map(usize::to_string));
    print_row("---", FEATURES.iter().map(|_| "---".into()));
    print_row(
        "RBF in f32, billion values a second",
        columns.iter().map(|times| format!("{:.2}", (ROWS * ROWS) as f64 / times[2] / 1e9)),
    );
    let over_rbf = |name: &str, row: usize| {
        print_row(name, columns.iter().map(|times| format!("{:.1}×", times[row] / times[2])))
    };
    over_rbf("Time of sgemm", 0);
    over_rbf("Time of RBF in f64", 1);
    for (row, spec) in (3..).zip(&KERNELS[1..]) {
        over_rbf(&format!("Time of `{spec}`"), row);
    }
    Ok(())
}
