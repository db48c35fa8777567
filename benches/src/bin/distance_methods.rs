//! The closed form against quadrature as the samples grow, and the cost of whole tests.

use rkbs_benches::{normal, peak_megabytes, timed};
use rkbs_kernel::Result;
use rkbs_kernel::kernels::Rbf;
use rkbs_kernel::space::AnySpace;
use rkbs_solver::two_sample::{Algorithm, Distance, TwoSampleTest};

fn main() -> Result<()> {
    let space: AnySpace = "rbf:sigma=1,q=4".parse()?;
    println!("{space} on 2 features\nrows a side  closed form  quadrature  relative difference");
    for rows in [10, 30, 100, 1_000, 100_000] {
        let (a, b) = (normal(rows, 2, 0.0, 1.0, 1), normal(rows, 2, 0.5, 1.0, 2));
        let by =
            |algorithm| timed(|| Distance::new(space.clone()).algorithm(algorithm).between(&a, &b));
        let ((exact, slow), (found, quick)) =
            (by(Algorithm::ClosedForm), by(Algorithm::Quadrature));
        let found = found?.distance();
        match exact.map(|exact| (found / exact.distance() - 1.0).abs()) {
            Ok(change) => println!("{rows:11}  {slow:9.4} s  {quick:8.4} s  {change:.0e}"),
            Err(_) => println!("{rows:11}      refused  {quick:8.4} s"),
        }
    }

    println!("\n999 permutations");
    for (name, test, sizes, features) in [
        ("combined", TwoSampleTest::combined(), [200, 200], 1),
        ("combined", TwoSampleTest::combined(), [200, 200], 10),
        ("rbf kernel", TwoSampleTest::with_kernel(Rbf::default()), [5_000, 3_000], 10),
        ("rbf:q=4", TwoSampleTest::new("rbf:q=4".parse::<AnySpace>()?), [50_000, 30_000], 10),
        ("combined", TwoSampleTest::combined(), [50_000, 30_000], 1),
    ] {
        let [a, b] = [0, 1].map(|side| normal(sizes[side], features, 0.0, 1.0, side as u64));
        let (result, seconds) = timed(|| test.run(&a, &b));
        let (p, peak) = (result?.p_value(), peak_megabytes());
        println!(
            "{name:10} {sizes:5?} × {features:2}  {seconds:6.3} s  p = {p:.3}  peak {peak:.0} MB"
        );
    }
    Ok(())
}
