//! On data with no straight boundary, a linear SVM guesses and an RBF SVM learns.

use rkbs::data::Generator;
use rkbs::kernel::{Linear, Rbf};
use rkbs::plot::Figure;
use rkbs::{Result, Svc};
use rkbs_examples::{Accuracy, regions, save};

fn main() -> Result<()> {
    let data = Generator::erratic();
    let (x, y) = data.generate()?;
    let mut figure = Figure::new();
    for (name, svc, published) in [
        ("Linear kernel", Svc::new(Linear), "54%"),
        ("RBF kernel, σ = 1", Svc::new(Rbf::with_sigma(1.0)), "86%"),
    ] {
        let accuracy = Accuracy::measure(&data, 10, |x, y| svc.fit(x, y))?;
        println!("{name:18} {accuracy}   published: {published}");
        let model = svc.fit(&x, &y)?;
        let panel = regions(&x, &y, &model).title(name);
        figure = figure.panel(panel.subtitle(format!("held-out accuracy {accuracy}")))?;
    }
    save(&figure, "erratic")
}
