//! The experiments give the accuracy that scikit-learn's SVC gives on these generators.

use rkbs::data::Generator;
use rkbs::kernel::{Linear, Rbf};
use rkbs::{Result, Svc};
use rkbs_examples::Accuracy;

#[test]
fn erratic_data_and_rings() -> Result<()> {
    let rbf = Svc::new(Rbf::with_sigma(1.0));
    for (data, svc, expected, slack) in [
        (Generator::erratic(), &Svc::new(Linear), 50.1, 2.0),
        (Generator::erratic(), &rbf, 86.8, 1.0),
        (Generator::rings(), &rbf, 97.9, 0.5),
    ] {
        let accuracy = Accuracy::measure(&data, 10, |x, y| svc.fit(x, y))?;
        assert!((accuracy.mean - expected).abs() < slack, "{accuracy} against {expected}");
    }
    Ok(())
}
