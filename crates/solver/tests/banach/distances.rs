//! The three ways to a distance, against the reference and each other.

use rkbs_kernel::kernels::{AnyKernel, Rbf};
use rkbs_kernel::space::*;
use rkbs_kernel::{Kernel, Point, Points};
use rkbs_solver::two_sample::{Algorithm, Distance, Measurement, Mmd};

use crate::reference::{REFERENCE, cases, number, points, samples, spec};
use crate::*;

fn by(algorithm: Algorithm, spec: &str, a: &Points, b: &Points) -> Result<Measurement> {
    Distance::new(space(spec)).algorithm(algorithm).between(a, b)
}

#[test]
fn distances_and_scores_match_the_reference() {
    for case in cases("parzen") {
        let ([a, b, queries], expected) = (samples(case), number(case, "distance"));
        let distance = Distance::new(space(&spec(case))).algorithm(Algorithm::Quadrature);
        let check = |found, tolerance| {
            assert_near(found, expected, (tolerance + number(case, "error")) * expected, case)
        };
        check(distance.between(&a, &b).unwrap().distance(), 2e-3);
        if [2.0, 4.0, 6.0].contains(&number(case, "q"))
            && (case["q"] != 6 || (case["space"] == "rbf" && case["d"] == 1))
        {
            check(by(Algorithm::ClosedForm, &spec(case), &a, &b).unwrap().distance(), 1e-9);
        }
        let distance = distance.tolerance(1e-4);
        check(distance.between(&a, &b).unwrap().distance(), 1e-4);
        let witness = distance.region(Region::around(&queries).unwrap()).witness(&a, &b).unwrap();
        for (at, score) in witness.scores(&queries).unwrap().into_iter().enumerate() {
            let tolerance = 1e-4 * expected + number(case, "scores_error");
            assert_near(score, case["scores"][at].as_f64().unwrap(), tolerance, case);
        }
    }
}

#[test]
fn at_p_two_a_space_is_the_hilbert_space_of_its_nodes() {
    let [a, b, queries] = samples(&serde_json::json!({"d": 2}));
    let nodes = points(&REFERENCE["given_nodes"]);
    let own = CustomSpace::new(
        Feature::FOURIER,
        Nodes::with_equal_weights(nodes.clone()).unwrap(),
        Exponent::HILBERT,
    );
    let twin = Mmd::new(move |x: &Point, y: &Point| {
        nodes.iter().map(|t| (t.dot(x) - t.dot(y)).cos() / 32.0).sum()
    });
    let distance = Distance::new(own);
    assert_near(
        distance.between(&a, &b).unwrap().distance(),
        twin.between(&a, &b).unwrap().distance(),
        1e-12,
        "γ",
    );
    let [scores, expected] = [distance.witness(&a, &b), twin.witness(&a, &b)]
        .map(|w| w.unwrap().scores(&queries).unwrap());
    scores
        .iter()
        .zip(expected)
        .for_each(|(&score, expected)| assert_near(score, expected, 1e-12, "score"));
}

#[test]
fn the_mmd_equals_its_definition() {
    let (a, b, kernel) =
        (normal(300, 3, 0.0, 1.0, 1), normal(411, 3, 0.2, 1.0, 2), Rbf::with_sigma(1.3));
    let total = |x: &Points, y: &Points| {
        x.iter().flat_map(|x| y.iter().map(move |y| kernel.eval(&x, &y))).sum::<f64>()
    };
    let (m, n, within_a, within_b) = (300.0, 411.0, total(&a, &a), total(&b, &b));
    let across = 2.0 * total(&a, &b) / (m * n);
    let found = Mmd::new(kernel).between(&a, &b).unwrap();
    assert_near(
        found.distance().powi(2),
        within_a / (m * m) + within_b / (n * n) - across,
        1e-12,
        "biased",
    );
    let unbiased = (within_a - m) / (m * (m - 1.0)) + (within_b - n) / (n * (n - 1.0)) - across;
    assert_near(found.unbiased_square().unwrap(), unbiased, 1e-12, "unbiased");
    assert!(Mmd::new(kernel).between(&a, &a).unwrap().unbiased_square().unwrap() < 0.0);
    let closed = by(Algorithm::ClosedForm, "rbf:sigma=1.3", &a, &b).unwrap();
    assert_near(closed.distance(), found.distance(), 1e-12, "closed form");
}

#[test]
fn the_mmd_refuses_kernels_that_give_no_distance() {
    let (a, b) = (column(&[0.0, 0.1]), column(&[2.0, 2.5]));
    let named = |spec: &str| Mmd::new(spec.parse::<AnyKernel>().unwrap()).between(&a, &b);
    assert_refused(named("twinpeak"), "indefinite");
    assert_refused(named("mgf:p=1.5"), "asymmetric");
    assert_refused(
        Mmd::new(|x: &Point, y: &Point| x.squared_distance(y)).between(&a, &b),
        "positive definite",
    );
    assert_refused(Mmd::new(|x: &Point, _: &Point| x.get(0)).between(&a, &b), "symmetric");
    assert_refused(Mmd::new(|_: &Point, _: &Point| f64::NAN).between(&a, &b), "not finite");
}

#[test]
fn reported_errors_cover_the_closed_form() {
    let names = [
        "rbf:sigma",
        "laplacian:sigma",
        "matern:sigma",
        "rbf:order=2,sigma",
        "sinc:width",
        "mgf:width",
        "mgf-gaussian:width",
    ];
    let (mut covered, mut ratios) = (Vec::new(), Vec::new());
    for (name, features) in names.iter().flat_map(|name| [1, 2, 3, 5, 20].map(|d| (name, d))) {
        let (a, b) = (normal(7, features, 0.0, 1.0, 1), normal(6, features, 0.5, 1.2, 2));
        let spec = format!("{name}={},q=4", 1.5 * (features as f64).sqrt());
        let exact = by(Algorithm::ClosedForm, &spec, &a, &b).unwrap();
        let refined = by(Algorithm::Quadrature, &spec, &a, &b).unwrap();
        assert_near(
            refined.distance(),
            exact.distance(),
            4.0 * refined.error() + exact.error(),
            &spec,
        );
        for seed in 0..8 {
            let sampled = Distance::new(space(&format!("{spec},nodes=2000"))).seed(seed);
            let found = sampled.between(&a, &b).unwrap();
            let real = (found.distance() - exact.distance()).abs();
            covered.push(real <= 3.0 * found.error());
            ratios.push(found.error() / real);
        }
    }
    assert!(covered.iter().filter(|&&covered| covered).count() * 100 >= 95 * covered.len());
    ratios.sort_by(f64::total_cmp);
    assert!(ratios[ratios.len() / 2] < 3.0);
}

#[test]
fn a_narrow_peak_is_not_missed() {
    // The embeddings differ only at frequencies near zero, where one plain node in 10,000 falls.
    let (a, b) = (normal(1500, 6, 0.0, 3.0, 1), normal(1500, 6, 3.0, 3.0, 2));
    for spec in ["rbf:sigma=1", "matern:sigma=1", "sinc:width=3", "mgf:width=2"] {
        // The peak of an mgf lies at its outermost rows, however few there are.
        let rows = if spec.starts_with("mgf") { 0..300 } else { 0..1500 };
        let (a, b) = (a.gather(rows.clone()), b.gather(rows));
        let exact =
            Mmd::new(spec.parse::<AnyKernel>().unwrap()).between(&a, &b).unwrap().distance();
        let sampled = Distance::new(space(&format!("{spec},nodes=1024")));
        let covers = |&seed: &u64| {
            let found = sampled.clone().seed(seed).between(&a, &b).unwrap();
            assert!(found.error() < 0.05 * exact, "{spec}: {found:?}");
            (found.distance() - exact).abs() <= 3.0 * found.error()
        };
        assert!((0..20).filter(covers).count() >= 19, "{spec}");
    }
}

#[test]
fn far_tails_and_offsets_lose_no_accuracy() {
    // The integrand peaks at t = 48, where the normal density is below the smallest f64.
    let (a, b) = (column(&[3.0, 1.0]), column(&[2.5, 0.0]));
    let [exact, found] = [Algorithm::ClosedForm, Algorithm::Quadrature]
        .map(|algorithm| by(algorithm, "mgf-gaussian:q=12", &a, &b).unwrap());
    assert_near(found.distance() / exact.distance(), 1.0, 1e-6, "q = 12");
    let single =
        by(Algorithm::Quadrature, "mgf-gaussian:q=16", &column(&[3.0]), &column(&[0.0])).unwrap();
    assert_near(single.distance().ln(), 72.0, 1e-6, "q = 16");
    for spec in ["rbf:sigma=1,q=4", "twinpeak:q=4"] {
        let expected =
            by(Algorithm::ClosedForm, spec, &column(&[1.0]), &column(&[2.0])).unwrap().distance();
        for algorithm in [Algorithm::ClosedForm, Algorithm::Quadrature] {
            let found =
                by(algorithm, spec, &column(&[1e10 + 1.0]), &column(&[1e10 + 2.0])).unwrap();
            assert_near(found.distance(), expected, 1e-5, spec);
        }
    }
}

#[test]
fn what_cannot_be_computed_is_refused() {
    let (a, b) = (normal(500, 6, 0.0, 1.0, 1), normal(500, 6, 0.0, 1.0, 2));
    assert_refused(by(Algorithm::ClosedForm, "rbf:q=6", &a, &b), "too costly");
    assert_refused(by(Algorithm::ClosedForm, "rbf:q=3", &a, &b), "even q");
    assert_refused(by(Algorithm::Auto, "twinpeak:q=3", &a, &b), "up to 3 features");
    assert_refused(by(Algorithm::Auto, "mgf:width=0.001,q=3", &a, &b), "larger width");
    assert_refused(by(Algorithm::Auto, "mgf:q=4,nodes=32", &a, &b), "too few to trust");
    assert_refused(by(Algorithm::Auto, "rbf:sigma=1e-20,q=3", &a, &b), "too far to resolve");
    assert_refused(by(Algorithm::Auto, "rbf", &a, &column(&[1.0])), "6 features");
    assert_refused(by(Algorithm::Auto, "rbf", &a, &a.gather(0..0)), "no rows");
    assert_refused(
        Distance::new(space("rbf:q=3,nodes=64")).tolerance(1e-6).between(&a, &b),
        "tolerance",
    );
    // Where nodes are refused, the closed form steps in.
    let found = by(Algorithm::Auto, "twinpeak:q=4", &a.gather(0..9), &b.gather(0..9));
    assert_eq!(found.unwrap().nodes(), None);
}

#[test]
fn equal_samples_are_at_distance_zero() {
    let a = normal(50, 2, 0.0, 1.0, 1);
    let reversed = a.gather((0..50).rev());
    for spec in ["rbf:q=1.2", "mgf:q=4", "laplacian:q=16", "linear:q=1.5"] {
        let distance = Distance::new(space(spec)).tolerance(1e-6);
        assert_eq!(distance.between(&a, &reversed).unwrap().distance(), 0.0, "{spec}");
        assert_eq!(distance.witness(&a, &reversed).unwrap().scores(&a).unwrap(), [0.0; 50]);
    }
}
