//! Closed forms, weights, hard margins and prediction.

use rkbs_kernel::kernels::{FeatureMap, Linear, Rbf, Sum};
use rkbs_kernel::{ErrorKind, Kernel, Point, Points};
use rkbs_solver::{Svc, WarningKind};

use crate::{assert_close, assert_refused, blobs, line, optimality::audit, sparse, warning};

#[test]
fn two_points_give_the_closed_form() {
    let model = Svc::new(Rbf::with_gamma(0.5))
        .c(100.0)
        .tolerance(1e-9)
        .fit(&line(&[0.0, 1.0]), &['a', 'b'])
        .unwrap();
    let alpha = 1.0 / (1.0 - (-0.5_f64).exp());
    assert_close(&model.expansion().unwrap().functions()[0].coefficients, &[-alpha, alpha], 1e-8);
    assert_close(&[model.report().objective()], &[-alpha], 1e-8);
    assert_close(&model.scores(&line(&[0.0, 0.5, 1.0])).unwrap(), &[-1.0, 0.0, 1.0], 1e-8);
}

#[test]
fn a_hard_margin_is_the_widest_one() {
    let x =
        Points::from_rows(&[[0.0, 0.0], [-3.0, 5.0], [0.0, 2.0], [0.01, 1.0], [4.0, 4.0]]).unwrap();
    let model = Svc::new(Linear).hard_margin().tolerance(1e-8).fit(&x, &[0, 0, 0, 1, 1]).unwrap();
    let weights = model.expansion().unwrap().linear_weights().unwrap();
    assert_close(weights.as_slice().unwrap(), &[200.0, 0.0], 1e-4);

    let (x, y) = blobs(4, 300, 5, 3, 1.0);
    let model = Svc::new(Rbf::with_gamma(1.0)).hard_margin().fit(&x, &y).unwrap();
    assert_eq!(model.predict(&x).unwrap(), y);
    assert!(audit(&model, &x, &y, &[f64::INFINITY; 300]).0 <= 1e-3);
}

#[test]
fn a_hard_margin_reports_overlap() {
    let (x, y) = blobs(5, 2000, 3, 2, 1.0);
    let twins = line(&[0.0, 1.0, 1.0, 2.0]);
    for result in [
        Svc::new(Linear).hard_margin().fit(&x, &y),
        Svc::new(Rbf::default()).hard_margin().fit(&twins, &[0, 0, 1, 1]),
        Svc::new(Linear).hard_margin().fit(&line(&[0.0, 0.0]), &[0, 1]),
    ] {
        assert_eq!(result.as_ref().unwrap_err().kind(), ErrorKind::NotSeparable);
        assert_refused(result, "classes 0 and 1: the classes cannot be separated");
    }
}

#[test]
fn a_weight_counts_as_repeats() {
    let (x, y) = blobs(6, 90, 3, 3, 1.0);
    let weights: Vec<f64> = (0..90).map(|row| f64::from(row % 4)).collect();
    let rows: Vec<usize> = (0..90).flat_map(|row| vec![row; row % 4]).collect();
    let svc = Svc::new(Rbf::with_gamma(0.5)).tolerance(1e-9);
    let repeated =
        svc.fit(&x.select(&rows).unwrap(), &Vec::from_iter(rows.iter().map(|&row| y[row])));
    let weighted = svc.fit_weighted(&x, &y, &weights).unwrap();
    assert_close(
        &weighted.pair_scores(&x).unwrap(),
        &repeated.unwrap().pair_scores(&x).unwrap(),
        1e-7,
    );
}

#[test]
fn balancing_gives_the_classes_equal_totals() {
    let x = blobs(7, 100, 2, 2, 1.0).0;
    let y: Vec<bool> = (0..100).map(|row| row % 10 == 0).collect();
    let svc = Svc::new(Rbf::default());
    let by_hand =
        svc.clone().class_weight(true, 5.0).class_weight(false, 50.0 / 90.0).fit(&x, &y).unwrap();
    assert_eq!(svc.balanced(true).fit(&x, &y).unwrap().scores(&x), by_hand.scores(&x));
}

#[test]
fn a_weight_for_an_unknown_class_is_reported() {
    let model =
        Svc::new(Linear).class_weight("Cat", 2.0).fit(&line(&[0.0, 1.0]), &["cat", "dog"]).unwrap();
    assert!(warning(model.report(), WarningKind::Classes).contains("\"Cat\""));
}

#[test]
fn scores_follow_the_documented_formula_and_labels_follow_scores() {
    for (features, density) in [(5, 1.0), (300, 0.03)] {
        let (x, y) = blobs(8, 600, features, 6, density);
        let queries = blobs(9, 500, features, 6, density).0;
        for kernel in ["rbf", "linear", "poly:coef0=1"] {
            let model = Svc::new(kernel.parse::<rkbs_kernel::kernels::AnyKernel>().unwrap())
                .fit(&x, &y)
                .unwrap();
            let expansion = model.expansion().unwrap();
            let (kernel, support) =
                (expansion.kernel().unwrap(), Vec::from_iter(expansion.support_vectors().iter()));
            let mut plain = Vec::new();
            for query in queries.iter().take(20) {
                plain.extend(expansion.functions().iter().map(|function| {
                    let terms = function.support.iter().zip(&function.coefficients);
                    function.offset
                        + terms
                            .map(|(&k, c)| c * kernel.eval(&support[k as usize], &query))
                            .sum::<f64>()
                }));
            }
            assert_close(&model.pair_scores(&queries).unwrap()[..plain.len()], &plain, 1e-10);
            for (scores, label) in
                model.scores(&queries).unwrap().chunks(6).zip(model.predict(&queries).unwrap())
            {
                assert!(scores.iter().all(|&score| score <= scores[label]));
            }
        }
    }
}

#[test]
fn labels_are_exact_right_at_the_boundary() {
    let (x, y) = blobs(10, 400, 1, 2, 1.0);
    let model = Svc::new(Rbf::default()).c(50.0).fit(&x, &y).unwrap();
    let grid: Vec<f64> = (-200..200).map(|step| f64::from(step) / 100.0).collect();
    let scores = model.scores(&line(&grid)).unwrap();
    let at = scores.windows(2).position(|pair| pair[0] * pair[1] < 0.0).unwrap();
    let (mut low, mut high) = (grid[at], grid[at + 1]);
    for _ in 0..40 {
        let middle = (low + high) / 2.0;
        *if model.scores(&line(&[middle])).unwrap()[0] * scores[at] > 0.0 {
            &mut low
        } else {
            &mut high
        } = middle;
    }
    let near = line(&Vec::from_iter((-50..50).map(|step| low + f64::from(step) * 1e-10)));
    let expected: Vec<usize> =
        model.scores(&near).unwrap().iter().map(|&score| usize::from(score > 0.0)).collect();
    assert!(expected.contains(&0) && expected.contains(&1));
    assert_eq!(model.predict(&near).unwrap(), expected);
}

#[test]
fn the_format_of_the_points_changes_no_digit() {
    for density in [1.0, 0.1] {
        let (x, y) = blobs(11, 300, 30, 3, density);
        let [dense, held_sparse] =
            [&x, &sparse(&x)].map(|x| Svc::new(Rbf::default()).fit(x, &y).unwrap());
        assert_eq!(dense.pair_scores(&sparse(&x)), held_sparse.pair_scores(&x));
    }
}

#[test]
fn sparse_queries_may_have_any_width_and_dense_ones_may_not() {
    let model = Svc::new(Rbf::with_gamma(1.0)).fit(&line(&[1.0, 2.0]), &[0, 1]).unwrap();
    let wider = Points::from_rows(&[[2.0, 1.0]]).unwrap();
    assert_refused(model.predict(&wider), "2 features, but the model was trained on 1");
    let plain = model.scores(&line(&[2.0])).unwrap()[0];
    assert_close(&model.scores(&sparse(&wider)).unwrap(), &[plain * (-1.0_f64).exp()], 1e-12);
    assert!(model.predict(&line(&[])).unwrap().is_empty());
}

#[test]
fn a_feature_map_a_closure_and_a_sum_agree() {
    let (x, y) = blobs(12, 200, 2, 2, 1.0);
    let lift = FeatureMap::new(|p: &Point| vec![p.get(0), p.get(1), -p.squared_norm()]);
    let radial = |a: &Point, b: &Point| a.squared_norm() * b.squared_norm();
    let scores = |svc: Svc<usize>| svc.tolerance(1e-9).fit(&x, &y).unwrap().scores(&x).unwrap();
    let expected = scores(Svc::new(move |a: &Point, b: &Point| a.dot(b) + radial(a, b)));
    assert_close(&scores(Svc::new(lift)), &expected, 1e-6);
    assert_close(&scores(Svc::new(Sum::new(Linear, radial))), &expected, 1e-6);
}

#[test]
fn values_that_are_not_finite_are_refused() {
    let y = [0, 1, 0];
    assert_refused(Svc::new(Linear).fit(&line(&[1e200, 1.0, 2.0]), &y), "not finite");
    assert_refused(
        Svc::new(|_: &Point, _: &Point| f64::NAN).fit(&line(&[0.0, 1.0, 2.0]), &y),
        "NaN",
    );
    let model = Svc::new(Linear).c(1e3).fit(&line(&[0.0, 0.1, 0.0]), &y).unwrap();
    assert_refused(model.predict(&line(&[1e308; 40])), "not finite");
}

#[test]
fn many_linear_functions_of_sparse_rows_equal_their_weights() {
    let (x, y) = blobs(11, 600, 900, 12, 0.02);
    let model = Svc::new(Linear).fit(&x.gather(0..240), &y[..240]).unwrap();
    let expansion = model.expansion().unwrap();
    let weights = expansion.linear_weights().unwrap();
    let expected = x.rows().flat_map(|row| {
        let functions = weights.rows().zip(expansion.functions());
        functions.map(move |(weights, function)| function.offset + weights.dot(row))
    });
    crate::assert_close(&model.pair_scores(&x).unwrap(), &Vec::from_iter(expected), 1e-12);
    assert_eq!(model.predict(&x.gather(0..240)).unwrap(), y[..240]);
}

#[test]
fn a_few_pairs_elect_the_class_that_all_pairs_do() {
    // The signal is faint, so many winners lose some pairs, and some tie.
    for (kernel, features, classes, density) in [("linear", 600, 20, 0.03), ("rbf", 4, 100, 1.0)] {
        let (x, y) = blobs(12, 1500, features, classes, density);
        let svc = Svc::new(kernel.parse::<rkbs_kernel::kernels::AnyKernel>().unwrap());
        let svc = svc.fit(&x.gather(0..300), &y[..300]).unwrap();
        let scores = svc.scores(&x).unwrap();
        let rows = || scores.chunks(classes);
        assert_eq!(svc.predict(&x).unwrap(), Vec::from_iter(rows().map(rkbs_solver::best)));
        let contested = rows().filter(|row| row.iter().all(|&votes| votes < classes as f64 - 1.5));
        assert!(contested.count() > 50, "{kernel}");
    }

    // A Parzen rule has as many functions here as 16 classes have pairs.
    let (x, y) = blobs(13, 1200, 600, 120, 0.03);
    let rule = rkbs_solver::Parzen::new(Linear).fit(&x, &y).unwrap();
    let few = [0..600, 600..1200].map(|rows| rule.predict(&x.gather(rows)).unwrap());
    assert_eq!(rule.predict(&x).unwrap(), few.concat());
}

#[test]
fn pixels_meet_the_tolerance_in_whole_numbers() {
    let (x, y) = blobs(14, 500, 60, 2, 1.0);
    for (stored, tolerance) in
        [((|value| value) as fn(f64) -> f64, 1e-9), (|value| (value as f32).into(), 1e-7)]
    {
        let values =
            x.as_slice().unwrap().iter().map(|value| stored((value * 70.0).round() / 255.0));
        let x = Points::from_vec(values.collect(), 60).unwrap();
        let model = Svc::new(Rbf::with_gamma(0.5)).tolerance(tolerance).fit(&x, &y).unwrap();
        let (gap, objective) = audit(&model, &x, &y, &[1.0; 500]);
        assert!(gap <= tolerance && model.report().gap() <= tolerance, "{gap}");
        assert_close(&[model.report().objective()], &[objective], 1e-9);
    }
}
