//! Kernels of your own: a type that states what it is, and a closure on strings.

use std::f64::consts::PI;

use rkbs::data::Generator;
use rkbs::kernel::{Definiteness, Rbf, check_kernel};
use rkbs::plot::Figure;
use rkbs::{Kernel, Point, Result, Svc};
use rkbs_examples::{Accuracy, regions, save};

/// Points are alike when they lie a whole number of periods apart.
struct Periodic {
    period: f64,
}

impl Kernel for Periodic {
    fn eval(&self, a: &Point, b: &Point) -> f64 {
        let sine = |feature| (PI * (a.get(feature) - b.get(feature)) / self.period).sin();
        (-2.0 * (0..a.features()).map(|feature| sine(feature).powi(2)).sum::<f64>()).exp()
    }

    // Optional. `check_kernel` puts the claim to the test.
    fn definiteness(&self, _features: usize) -> Definiteness {
        Definiteness::PositiveDefinite
    }
}

/// Any function of two inputs is a kernel, whatever their type. This one counts shared letter pairs.
fn classify_words() -> Result<()> {
    let shared_pairs = |a: &&str, b: &&str| {
        let matches = |pair| b.as_bytes().windows(2).filter(|other| *other == pair).count();
        a.as_bytes().windows(2).map(matches).sum::<usize>() as f64
    };
    let words = ["walking", "singing", "reading", "walked", "jumped", "opened"];
    let tenses = ["present", "present", "present", "past", "past", "past"];
    let model = Svc::new(shared_pairs).fit(&words, &tenses)?;
    let unseen = ["learning", "learned"];
    println!("{unseen:?} are {:?}", model.predict(&unseen)?);
    Ok(())
}

fn main() -> Result<()> {
    classify_words()?;

    let data = Generator::checkerboard().rows(300);
    let (x, y) = data.generate()?;
    let periodic = Periodic { period: 2.0 };
    check_kernel(&periodic, &x)?;

    let mut figure = Figure::new();
    for (name, svc) in [
        ("RBF kernel, σ = 0.5", Svc::new(Rbf::with_sigma(0.5)).c(10.0)),
        ("A periodic kernel", Svc::new(periodic).c(10.0)),
    ] {
        let accuracy = Accuracy::measure(&data, 10, |x, y| svc.fit(x, y))?;
        println!("{name:20} {accuracy}");
        let model = svc.fit(&x, &y)?;
        let panel = regions(&x, &y, &model).title(name);
        figure = figure.panel(panel.subtitle(format!("held-out accuracy {accuracy}")))?;
    }
    save(&figure, "custom_kernel")
}
