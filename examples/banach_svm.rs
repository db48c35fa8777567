//! With p near 1, the Banach SVM learns which frequencies matter. It beats p = 2, the Hilbert
//! case, where few of them do: on a checkerboard, and on rings among columns of noise.

use rkbs::data::Generator;
use rkbs::kernel::Rbf;
use rkbs::plot::{Axis, Figure, Lines, Series, View, Weights};
use rkbs::space::{AnySpace, Space};
use rkbs::{BanachSvc, Points, Result, Svc};
use rkbs_examples::{Accuracy, Model, held_out, regions, save};

/// Chooses sigma and C on samples of their own, then measures the choice over five other seeds.
/// The model is that of the first.
fn tune(
    data: &Generator,
    fit: impl Fn(f64, f64, &Points, &[i32]) -> Result<Model>,
) -> Result<(Model, Accuracy)> {
    let mut best = (0.0, 0.0, 0.0);
    for sigma in [0.15, 0.3, 0.6, 1.2, 2.4, 4.8] {
        for c in [0.3, 3.0, 30.0] {
            let accuracy = held_out(data, 99, |x, y| fit(sigma, c, x, y))?;
            if accuracy > best.0 {
                best = (accuracy, sigma, c);
            }
        }
    }
    let (_, sigma, c) = best;
    let accuracy = Accuracy::measure(data, 5, |x, y| fit(sigma, c, x, y))?;
    println!("{accuracy} at σ = {sigma}, C = {c}");
    let (x, y) = data.generate()?;
    Ok((fit(sigma, c, &x, &y)?, accuracy))
}

/// Adds a panel each for p = 2 and p = 1.1 in the given space, and returns the two models.
fn compare(figure: &mut Figure, name: &str, data: &Generator, space: &str) -> Result<Vec<Model>> {
    print!("{name}\n  RBF SVM   ");
    tune(data, |sigma, c, x, y| Svc::new(Rbf::with_sigma(sigma)).c(c).fit(x, y))?;
    let (x, y) = data.generate()?;
    let mut models = Vec::new();
    for (kind, p) in [("Hilbert", 2.0), ("Banach", 1.1)] {
        print!("  p = {p:<6}");
        let (model, accuracy) = tune(data, |sigma, c, x, y| {
            let space: AnySpace = format!("{space},sigma={sigma},p={p}").parse()?;
            BanachSvc::new(space).c(c).fit(x, y)
        })?;
        let panel = regions(&x, &y, &model)
            .view(View::new().columns(0, 1))
            .title(format!("{kind} SVM, p = {p}: {:.0}% accuracy", accuracy.mean))
            .subtitle(name);
        *figure = std::mem::take(figure).panel(panel)?;
        models.push(model);
    }
    Ok(models)
}

/// The frequencies of a model, in the units of its inputs, and the percentage of weight on each.
fn spectrum(model: &Model) -> Result<(Points, Vec<f64>)> {
    let expansion = model.node_expansion().expect("the model is a Banach SVM");
    let (nodes, sigma) = (expansion.nodes().points(), expansion.space().map_or(1.0, Space::scale));
    let values = nodes.iter().flat_map(|t| (0..t.features()).map(move |k| t.get(k) / sigma));
    let weights = expansion.spectrum(0).expect("two classes make one pair");
    let total: f64 = weights.iter().sum();
    let shares = weights.iter().map(|weight| 100.0 * weight / total).collect();
    Ok((Points::from_vec(values.collect(), nodes.features())?, shares))
}

/// The percentage of a model's weight on each column. A frequency's columns share its weight.
fn weight_by_column(name: &str, model: &Model) -> Result<Series> {
    let (frequencies, weights) = spectrum(model)?;
    let mut totals = vec![0.0; frequencies.features()];
    for (t, weight) in frequencies.iter().zip(weights) {
        let share = weight / t.entries().count() as f64;
        t.entries().for_each(|(column, _)| totals[column] += share);
    }
    println!("  {name} has {:.0}% of its weight on the rings' columns", totals[0] + totals[1]);
    let columns: Vec<_> = (1..=totals.len()).map(|column| column as f64).collect();
    Ok(Series::new(name, &columns, &totals))
}

fn main() -> Result<()> {
    let mut figure = Figure::new();

    let board = Generator::checkerboard().rows(400);
    let models = compare(&mut figure, "8 × 8 checkerboard, 400 points", &board, "rbf:nodes=1024")?;
    let (frequencies, shares) = spectrum(&models[1])?;
    let learned = Weights::new("% of weight", &frequencies, &shares)
        .view(View::new().names(&["frequency along x1", "frequency along x2"]))
        .title("The spectrum that p = 1.1 learned")
        .subtitle("the board's main frequencies are (π, ±π)");
    figure = figure.panel(learned)?;

    // With order=2, each frequency uses only one or two columns.
    let rings =
        Generator::rings().radii(&[1.0, 2.0, 3.0, 4.0]).noise(0.22).rows(400).noise_columns(8);
    let name = "rings and 8 noise columns, 400 points";
    let models = compare(&mut figure, name, &rings, "rbf:nodes=1024,order=2")?;
    let columns = Lines::new(Axis::new("column"), Axis::new("% of weight").include(0.0))
        .series(weight_by_column("p = 2", &models[0])?)
        .series(weight_by_column("p = 1.1", &models[1])?)
        .title("The columns that each spectrum uses")
        .subtitle("the rings lie in columns 1 and 2");
    save(&figure.panel(columns)?, "banach_svm")
}
