//! How often the two-sample test rejects at level 0.05, with 200 rows a side.

use rayon::prelude::*;
use rkbs_benches::normal;
use rkbs_data::generate::Generator;
use rkbs_kernel::kernels::Rbf;
use rkbs_kernel::space::AnySpace;
use rkbs_kernel::{Points, Result};
use rkbs_solver::two_sample::TwoSampleTest;

const ROWS: usize = 200;

type Draw = fn(u64) -> Result<(Points, Points)>;

fn shifted(mean: f64, seed: u64) -> Result<(Points, Points)> {
    Ok((normal(ROWS, 1, 0.0, 1.0, 2 * seed), normal(ROWS, 1, mean, 1.0, 2 * seed + 1)))
}

fn main() -> Result<()> {
    let cases: [(&str, f64, u32, Draw); 3] = [
        ("rippled", 1.0 / 3.0, 500, |seed| {
            Generator::rippled().rows(2 * ROWS).seed(seed).samples()
        }),
        ("shifted", 1.0, 500, |seed| shifted(0.25, seed)),
        ("equal", 1.0, 2000, |seed| shifted(0.0, seed)),
    ];
    println!("against  trials  q=1.25     q=2     q=4     q=8    q=16     MMD  combined");
    for (name, sigma, trials, draw) in cases {
        let mut tests = Vec::new();
        for q in [1.25, 2.0, 4.0, 8.0, 16.0] {
            tests.push(TwoSampleTest::new(format!("rbf:sigma={sigma},q={q}").parse::<AnySpace>()?));
        }
        tests.extend([
            TwoSampleTest::with_kernel(Rbf::with_sigma(sigma)),
            TwoSampleTest::combined(),
        ]);
        print!("{name:8} {trials:6}");
        for test in tests {
            let rejects = |seed: u32| -> Result<u32> {
                let (a, b) = draw(seed.into())?;
                Ok(test.clone().permutations(199).seed(seed.into()).run(&a, &b)?.reject().into())
            };
            let rejections = (0..trials).into_par_iter().map(rejects).sum::<Result<u32>>()?;
            print!("{:8.3}", f64::from(rejections) / f64::from(trials));
        }
        println!();
    }
    Ok(())
}
