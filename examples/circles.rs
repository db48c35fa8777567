//! An RBF SVM on four noisy rings, with its margins and support vectors.

use rkbs::data::Generator;
use rkbs::kernel::Rbf;
use rkbs::plot::{self, Figure};
use rkbs::{Result, Svc};
use rkbs_examples::{Accuracy, save};

fn main() -> Result<()> {
    let data = Generator::rings();
    let svc = Svc::new(Rbf::with_sigma(1.0)).c(1.0);

    let (x, y) = data.generate()?;
    let model = svc.fit(&x, &y)?;
    let report = model.report();
    println!(
        "{} after {} steps, with a gap of {:.0e}",
        report.status(),
        report.iterations(),
        report.gap()
    );

    let accuracy = Accuracy::measure(&data, 10, |x, y| svc.fit(x, y))?;
    println!("RBF kernel, σ = 1   {accuracy}   published: 97%");

    let panel = plot::classifier(&model, &x, &y)
        .title("Noisy rings, RBF kernel")
        .subtitle(format!("σ = 1, C = 1, held-out accuracy {accuracy}"));
    save(&Figure::new().panel(panel)?, "circles")
}
