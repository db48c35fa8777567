//! Switching from linfa-svm: the constructor changes, and linfa's data sets, metrics and
//! cross-validation stay. It needs the feature `linfa-08`.

use linfa::prelude::*;
use linfa_svm::Svm;
use ndarray::{Array1, Array2, ArrayView1};
use rkbs::Points;
use rkbs::data::Generator;
use rkbs::kernel::Rbf;
use rkbs::linfa::Svc;
use rkbs::plot::{Figure, Regions};
use rkbs_examples::save;

fn records(x: &Points) -> Array2<f64> {
    x.iter().map(|point| [point.get(0), point.get(1)]).collect::<Vec<_>>().into()
}

fn accuracy(predicted: &Array1<bool>, truth: &ArrayView1<bool>) -> linfa::error::Result<f32> {
    Ok(100.0 * predicted.confusion_matrix(truth)?.accuracy())
}

fn main() -> std::result::Result<(), Box<dyn std::error::Error>> {
    let (x, y) = Generator::spirals().rows(500).generate()?;
    let y: Vec<bool> = y.iter().map(|&label| label > 0).collect();
    let mut dataset = Dataset::new(records(&x), Array1::from(y.clone()));

    // linfa-svm's Gaussian kernel takes 1 / gamma.
    let before = Svm::<_, bool>::params().gaussian_kernel(0.5).pos_neg_weights(10.0, 10.0);
    let after = Svc::new(Rbf::with_gamma(2.0)).c(10.0);

    let (theirs, ours) = (before.fit(&dataset)?, after.fit(&dataset)?);
    println!("{:?}", ours.predict(&dataset).confusion_matrix(&dataset)?);
    let their_accuracy = dataset.cross_validate_single(5, &[before], accuracy)?[0];
    let our_accuracy = dataset.cross_validate_single(5, &[after], accuracy)?[0];

    let their_panel = Regions::new(&x, &y).predict(|x| Ok(theirs.predict(&records(x)).to_vec()));
    let our_panel = Regions::new(&x, &y).predict(|x| Ok(ours.predict(&records(x)).to_vec()));
    let mut figure = Figure::new();
    for (name, panel, accuracy, support) in [
        ("linfa-svm", their_panel, their_accuracy, theirs.nsupport()),
        ("rkbs", our_panel, our_accuracy, ours.nsupport()),
    ] {
        let result = format!("{accuracy:.1}% over 5 folds, {support} support vectors");
        println!("{name:10} {result}");
        figure = figure.panel(panel.title(name).subtitle(result))?;
    }
    Ok(save(&figure, "linfa")?)
}
