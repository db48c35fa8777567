//! The table space against the RBF SVM on one large generated table, both at C = 1.
//!
//! The argument is the number of training rows, by default 50,000. Eight of the 20 columns matter.

use rkbs::kernel::Rbf;
use rkbs::selection::Confusion;
use rkbs::space::AnySpace;
use rkbs::{BanachSvc, Classifier, Points, Scaling, Svc};
use rkbs_benches::{normal, peak_megabytes, reset_peak, timed};

fn table(rows: usize, seed: u64) -> (Points, Vec<bool>) {
    let x = normal(rows, 20, 0.0, 1.0, seed);
    let noise = normal(rows, 1, 0.0, 0.5, seed + 1);
    let label = |row: usize| {
        let at = |column| x.row(row).get(column);
        let smooth = (2.0 * at(0)).sin() + at(1) * at(2) + 0.5 * (at(3) - at(4));
        let rough = f64::from(at(5) > 0.5 && at(6) < 1.0) - 0.4 * at(7).abs();
        smooth + rough + noise.row(row).get(0) > 0.0
    };
    let y = (0..rows).map(label).collect();
    (x, y)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let rows = std::env::args().nth(1).map_or(Ok(50_000), |rows| rows.parse())?;
    let [(x, y), (queries, truth)] = [table(rows, 0), table(10_000, 2)];
    let measure = |name: &str, fit: &dyn Fn() -> rkbs::Result<Classifier<bool>>| {
        reset_peak()?;
        let (model, seconds) = timed(fit);
        let model = model?;
        println!(
            "| {name} | {seconds:.2} s | {:.0} MB | {:.1}% | {} support vectors | {} |",
            peak_megabytes(),
            100.0 * Confusion::new(&truth, &model.predict(&queries)?)?.accuracy(),
            model.support_rows().map_or(0, <[_]>::len),
            model.report().status()
        );
        Ok::<_, rkbs::Error>(seconds)
    };
    let rbf = measure("RBF", &|| Svc::new(Rbf::default()).scaling(Scaling::Standard).fit(&x, &y))?;
    let table = measure("table", &|| BanachSvc::new(AnySpace::table()).fit(&x, &y))?;
    println!("The table space takes {:.1} times as long.", table / rbf);
    Ok(())
}
