//! One figure of every kind. Set `RKBS_GALLERY` to a folder to keep them and look.

use rkbs_data::generate::Generator;
use rkbs_data::plot::{
    Axis, Dots, Field, Figure, HeatMap, Lift, Lines, Regions, Series, View, Weights,
};
use rkbs_kernel::{Point, Points, Result};

use crate::{each, shipped, words};

fn check(name: &str, figure: Figure, expected: &[&str]) -> Result<()> {
    let svg = figure.to_svg()?;
    if let Ok(folder) = std::env::var("RKBS_GALLERY") {
        figure.save(format!("{folder}/{name}.png"))?;
        figure.save(format!("{folder}/{name}.svg"))?;
    }
    let words = words(&svg);
    assert!(expected.iter().all(|phrase| words.contains(phrase)), "{words}");
    assert!(svg.len() < 600_000 && !svg.contains("<image"), "{} bytes", svg.len());
    Ok(())
}

fn nearest<'a, L: Clone>(x: &'a Points, y: &'a [L]) -> impl Fn(&Points) -> Result<Vec<L>> + 'a {
    each(move |point| {
        let distances = x.iter().map(|other| other.squared_distance(point)).enumerate();
        y[distances.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap().0].clone()
    })
}

#[test]
fn two_classes_side_by_side() -> Result<()> {
    let (x, y) = Generator::rings().generate()?;
    let score = |p: &Point| {
        let radius = p.squared_norm().sqrt() + 0.1 * (p.get(0) + 2.0 * p.get(1).sin()).sin();
        -1.5 * (radius.clamp(1.5, 6.0) * std::f64::consts::PI / 1.5).cos()
    };
    let support: Vec<_> =
        (0..x.len()).filter(|&i| score(&x.get(i).unwrap()) * f64::from(y[i]) < 1.0).collect();
    let rings = Regions::new(&x, &y).title("Noisy rings").subtitle("σ = 1, C = 1, accuracy 98%");
    let rings =
        rings.predict(each(|p| score(p).signum() as i32)).margins(each(score)).support(&support);
    let (x, y) = Generator::checkerboard().cells(4).rows(5000).generate()?;
    let squares = each(|p| if (p.get(0).floor() + p.get(1).floor()) % 2.0 == 0.0 { 1 } else { -1 });
    let board = Regions::new(&x, &y).title("Checkerboard").predict(squares);
    let figure = Figure::new().title("Two classes").panel(rings)?.panel(board)?;
    check("regions", figure, &["boundary margins support vectors", "2,000 of 5,000 points", "x1"])
}

#[test]
fn many_classes_and_any_number_of_features() -> Result<()> {
    let (x, _) = Generator::erratic().rows(1500).generate()?;
    let (centres, letters) = (x.select(&Vec::from_iter(0..26))?, Vec::from_iter('A'..='Z'));
    let labels = nearest(&centres, &letters)(&x)?;
    let mut figure =
        Figure::new().panel(Regions::new(&x, &labels).predict(nearest(&centres, &letters)))?;
    let (x, y, names) = shipped("iris");
    for view in [View::new(), View::new().names(&names).columns(2, 3)] {
        figure =
            figure.panel(Regions::new(&x, &y).view(view).title("Iris").predict(nearest(&x, &y)))?;
    }
    let (x, y) = Generator::rippled().rows(300).generate()?;
    let ripple = each(|p| (6.0 * p.get(0)).sin().signum() as i32);
    figure = figure.panel(Regions::new(&x, &y).title("One feature").predict(ripple))?;
    // scikit-learn's PCA of the standardised iris data gives 72.96% and 22.85%.
    let expected = [
        "X Y Z",
        "1 (73.0% of",
        "2 (22.9% of",
        "4 standardised features",
        "petal_width",
        "at their means",
    ];
    check("classes", figure, &expected)
}

#[test]
fn lifted_circles() -> Result<()> {
    let (x, y) = Generator::circles().rows(300).generate()?;
    let lifted: Vec<_> = x.iter().map(|p| [p.get(0), p.get(1), -p.squared_norm()]).collect();
    let lifted = Points::from_rows(&lifted)?;
    let lift = Lift::new(&lifted, &y).names(["x₁", "x₂", "−‖x‖²"]).plane([0.02, 0.0, 1.0], 2.2);
    check(
        "lift",
        Figure::new().panel(Regions::new(&x, &y))?.panel(lift)?,
        &["separating plane", "−‖x‖²"],
    )
}

#[test]
fn charts() -> Result<()> {
    let sizes = [10.0, 30.0, 100.0, 300.0, 1e3, 3e3, 1e4];
    let decay = |factor: f64| sizes.map(|size: f64| factor / size.sqrt());
    let lines = Lines::new(Axis::new("sample size").log(), Axis::new("error").log())
        .series(Series::new("q = 2", &sizes, &decay(1.0)).band(&decay(0.7), &decay(1.3)))
        .series(Series::new("q = 4", &sizes, &decay(0.4)).band(&decay(0.3), &decay(0.6)))
        .series(Series::new("bound", &sizes, &decay(20.0)).dashed().colour(0));
    let x: Vec<_> = (-200..=200).map(|step| f64::from(step) / 50.0).collect();
    let curves = [1.0, 2.0, 3.0].iter().fold(
        Lines::new(Axis::new("x"), Axis::new("K(x, 0)")),
        |lines, rate| {
            let y: Vec<_> = x.iter().map(|x| (rate * x).cos() * (-x * x / 2.0).exp()).collect();
            lines.series(Series::new(format!("rate {rate}"), &x, &y))
        },
    );
    let accuracy = Dots::new(Axis::new("accuracy")).error_name("± standard deviation over 5 folds");
    let accuracy = accuracy.dot("linear", 0.512, 0.031).dot("rbf:sigma=1", 0.871, 0.012).dot(
        "sinc:width=1,p=1.2",
        0.84,
        0.008,
    );
    let speed = Dots::new(Axis::new("times as fast").log()).reference("LIBSVM", 1.0);
    let speed = speed.group("training").dot("a9a", 12.3, 0.0).dot("letter", 4.56, 0.0);
    let speed = speed.group("prediction").dot("a9a", 85.1, 0.0).dot("letter", 31.0, 0.0);
    let figure = Figure::new()
        .panel(lines)?
        .panel(curves.level("zero", 0.0))?
        .panel(accuracy)?
        .panel(speed)?;
    check(
        "charts",
        figure,
        &["10000", "q = 4 bound", "0.871 ± 0.012", "training prediction LIBSVM"],
    )
}

#[test]
fn heat_map_and_weights() -> Result<()> {
    let (gammas, costs) = ([1.0 / 1024.0, 1.0 / 128.0, 0.0625, 0.5, 4.0], [0.1, 1.0, 10.0, 100.0]);
    let mut scores: Vec<_> = (0..20)
        .map(|i| 0.98 - f64::from((i % 5 - 2i32).pow(2) + (i / 5 - 2i32).pow(2)) / 31.0)
        .collect();
    scores[19] = f64::NAN;
    let map =
        HeatMap::new("accuracy", &scores).columns("gamma", &gammas).rows("C", &costs).best(12);
    let mut figure = Figure::new().panel(map)?;
    for generator in [Generator::erratic(), Generator::rippled().rows(200)] {
        let (nodes, _) = generator.generate()?;
        let peak = |p: Point| {
            (-(p.get(0).abs() - 2.0).powi(2) - (p.get(1) * 0.7).sin().powi(2) * 3.0).exp()
        };
        let weights: Vec<_> = nodes.iter().map(peak).collect();
        figure =
            figure.panel(Weights::new("weight", &nodes, &weights).title("Learned spectrum"))?;
    }
    check(
        "grids",
        figure,
        &["best: 0.98, gamma = 0.0625, C = 10", "0.948", "no value", "Learned spectrum"],
    )
}

#[test]
fn fields_over_one_and_two_features() -> Result<()> {
    let mut figure = Figure::new();
    for generator in [Generator::moons(), Generator::rippled()] {
        let (a, b) = generator.rows(300).samples()?;
        let mean = |x: &Points, p: &Point| {
            x.iter().map(|q| (-6.0 * q.squared_distance(p)).exp()).sum::<f64>() / 150.0
        };
        let witness = Field::new("witness", each(|p| mean(&a, p) - mean(&b, p)));
        figure = figure.panel(witness.signed().sample("first", &a).sample("second", &b))?;
        let surface = |p: &Point| 100.0 * (2.0 * p.get(0)).sin() * (1.5 * p.get(1)).cos();
        let y: Vec<_> = a.iter().map(|p| surface(&p) + 20.0 * (1e4 * p.get(0)).sin()).collect();
        figure =
            figure.panel(Field::new("price", each(surface)).targets(&a, &y).title("Regression"))?;
    }
    check("fields", figure, &["first second zero", "observed", "price"])
}
