//! Banach spaces of your own: a feature on nodes, and a sum of kernels.

use rkbs::data::Generator;
use rkbs::kernel::Rbf;
use rkbs::plot::Figure;
use rkbs::space::{CustomSpace, Exponent, Feature, Nodes, SumSpace};
use rkbs::{BanachSvc, Point, Points, Result};
use rkbs_examples::{Accuracy, regions, save};

/// Each node is a radius, and its feature asks which side of that circle a point is on. With p near
/// 1 the SVM keeps only the few circles that part the classes.
fn circles(exponent: Exponent) -> Result<CustomSpace> {
    let side = |x: &[f64], radius: &[f64]| (8.0 * (x[0].hypot(x[1]) - radius[0])).tanh();
    let radii = Points::from_vec((0..70).map(|step| 0.1 * f64::from(step)).collect(), 1)?;
    Ok(CustomSpace::new(Feature::real(side), Nodes::with_equal_weights(radii)?, exponent))
}

/// Any positive definite kernels can be the parts of a sum, and the fit finds out which matter.
fn radius_or_place(exponent: Exponent) -> SumSpace {
    let radius = |x: &Point| x.squared_norm().sqrt();
    let by_radius = move |a: &Point, b: &Point| (-(radius(a) - radius(b)).powi(2)).exp();
    SumSpace::new(exponent).part(0.5, by_radius).part(0.5, Rbf::with_sigma(1.0))
}

fn main() -> Result<()> {
    let data = Generator::rings().rows(100);
    let (x, y) = data.generate()?;
    let exponent = Exponent::from_p(1.2)?;

    let mut figure = Figure::new();
    for (name, svc) in [
        ("A feature on 70 radii", BanachSvc::new(circles(exponent)?).c(10.0)),
        ("A sum of two kernels", BanachSvc::new(radius_or_place(exponent))),
    ] {
        let accuracy = Accuracy::measure(&data, 10, |x, y| svc.fit(x, y))?;
        println!("{name:22} {accuracy}");
        let model = svc.fit(&x, &y)?;
        for part in model.learned_sum().iter().flat_map(|sum| sum.parts()) {
            println!("  {:14} has {:.0}% of the norm", part.name(), 100.0 * part.share());
        }
        let panel = regions(&x, &y, &model).title(name);
        figure = figure.panel(panel.subtitle(format!("held-out accuracy {accuracy}")))?;
    }
    save(&figure, "custom_space")
}
