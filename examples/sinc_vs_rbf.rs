//! The band-limited sinc kernel against RBF, on only 200 points of the noisy rings.
//!
//! Both learn in a Hilbert space. For another norm, see `banach_svm`.

use rkbs::data::Generator;
use rkbs::kernel::{Rbf, Sinc};
use rkbs::plot::Figure;
use rkbs::{Result, Svc};
use rkbs_examples::{Accuracy, regions, save};

fn main() -> Result<()> {
    let data = Generator::rings().rows(200);
    let (x, y) = data.generate()?;
    let mut figure = Figure::new();
    for (name, svc, published) in [
        ("Sinc kernel, width 1", Svc::new(Sinc::with_width(1.0)), "91%"),
        ("RBF kernel, σ = 1", Svc::new(Rbf::with_sigma(1.0)), "a little above sinc"),
    ] {
        let accuracy = Accuracy::measure(&data, 10, |x, y| svc.fit(x, y))?;
        println!("{name:21} {accuracy}   published: {published}");
        let model = svc.fit(&x, &y)?;
        let panel = regions(&x, &y, &model).title(name);
        figure = figure.panel(panel.subtitle(format!("held-out accuracy {accuracy}")))?;
    }
    save(&figure, "sinc_vs_rbf")
}
