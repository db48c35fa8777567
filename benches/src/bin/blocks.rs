//! The speed of each kernel's fused block product on one thread, beside RBF's and beside a plain
//! matrix product of the same shape.

use rkbs::kernel::AnyKernel;
use rkbs::{Kernel, Points, Result, Samples};
use rkbs_benches::{fastest, normal};
use rkbs_kernel::gram::{Packed, Precision, Sums, Targets};

const ROWS: usize = 1536;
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
    let gram =
        spec.parse::<AnyKernel>()?.tuned(&points.batch()).expect("built-in kernels are tuned");
    let (rows, coefficients) = (Vec::from_iter(0..ROWS as u32), vec![1.0; ROWS]);
    let packed = Packed::<F>::new(&*gram, Targets::sources(&rows));
    let (mut values, mut masses) = (vec![0.0; ROWS], vec![0.0; ROWS]);
    let mut sums = Sums { values: &mut values, masses: (F::BITS == 32).then_some(&mut masses) };
    Ok(fastest(0.2, || packed.add_product(&rows, &coefficients, &mut sums)).1)
}

fn sgemm_seconds(points: &Points) -> f64 {
    let rows = ndarray_016::Array2::from_shape_fn((ROWS, points.features()), |(row, k)| {
        points.row(row).get(k) as f32
    });
    let mut out = ndarray_016::Array2::zeros((ROWS, ROWS));
    fastest(0.3, || ndarray_016::linalg::general_mat_mul(1.0, &rows, &rows.t(), 0.0, &mut out)).1
}

fn print_row(name: &str, cells: impl Iterator<Item = String>) {
    println!("| {name} | {} |", cells.collect::<Vec<_>>().join(" | "));
}

fn main() -> Result<()> {
    rkbs::with_threads(1, || {
        let sets =
            FEATURES.map(|features| normal(ROWS, features, 0.0, (features as f64).powf(-0.5), 0));
        let times = |spec, seconds: fn(&str, &Points) -> Result<f64>| {
            sets.iter().map(|points| seconds(spec, points)).collect::<Result<Vec<f64>>>()
        };
        let rbf = times(KERNELS[0], product_seconds::<f32>)?;
        print_row("Features", FEATURES.iter().map(usize::to_string));
        print_row("---", FEATURES.iter().map(|_| "---".into()));
        print_row(
            "rbf in f32, billion values a second",
            rbf.iter().map(|time| format!("{:.2}", (ROWS * ROWS) as f64 / time / 1e9)),
        );
        print_row(
            "its rate over sgemm's",
            sets.iter()
                .zip(&rbf)
                .map(|(points, time)| format!("{:.2}", sgemm_seconds(points) / time)),
        );
        let over_rbf = |name: &str, times: Vec<f64>| {
            print_row(name, times.iter().zip(&rbf).map(|(time, rbf)| format!("{:.1}×", time / rbf)))
        };
        over_rbf("time of rbf in f64", times(KERNELS[0], product_seconds::<f64>)?);
        for spec in &KERNELS[1..] {
            over_rbf(&format!("time of `{spec}`"), times(spec, product_seconds::<f32>)?);
        }
        Ok(())
    })?
}
