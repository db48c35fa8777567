//! The expected values are those of scikit-learn 1.9, without and then with the weights.

use rkbs_solver::selection::{Confusion, Ranking, Residuals, auc};
use rkbs_solver::selection::{average_precision, calibration_curve, log_loss};

use crate::{assert_near, assert_refused};

const TRUTH: [u8; 12] = [0, 0, 0, 0, 1, 1, 1, 2, 2, 2, 2, 2];
const PREDICTED: [u8; 12] = [0, 0, 1, 2, 1, 1, 0, 2, 2, 3, 2, 1];
const SCORES: [f64; 12] = [0.1, 0.4, 0.4, -1.0, 0.4, 2.0, 0.3, 0.9, 0.0, 0.1, 3.0, 0.8];
const WEIGHTS: [[f64; 12]; 2] =
    [[1.0; 12], [1.0, 2.0, 0.5, 1.0, 3.0, 1.0, 0.0, 2.0, 1.0, 1.0, 0.25, 1.0]];

fn scores_by_class() -> Vec<f64> {
    let score = |cell: usize| {
        let (row, class) = (cell / 3, cell % 3);
        ((row * 7 + class * 5) % 9 + 3 * usize::from(class == usize::from(TRUTH[row]))) as f64
    };
    (0..36).map(score).collect()
}

#[test]
fn a_confusion_matrix_built_in_chunks_matches_scikit_learn() {
    let expected = [
        [0.5833333333, 0.5888888889, 0.4523809524, 0.5, 0.6, 0.5714285714],
        [0.7454545455, 0.7619047619, 0.5815789474, 0.7272727273, 0.6190476190, 0.8],
    ];
    for (weights, expected) in WEIGHTS.iter().zip(expected) {
        let mut matrix = Confusion::default();
        for rows in [0..6, 6..6, 6..7, 7..12] {
            let (truth, predicted) = (&TRUTH[rows.clone()], &PREDICTED[rows.clone()]);
            matrix.add_weighted(truth, predicted, &weights[rows]).unwrap();
        }
        let overall = [matrix.accuracy(), matrix.balanced_accuracy(), matrix.macro_f1()];
        let by_class = [matrix.precision(&1).unwrap(), matrix.recall(&2).unwrap(), matrix.f1(&0)];
        assert_near(&[overall, by_class].concat(), &expected, 1e-9);
        assert_eq!((matrix.count(&2, &3), matrix.recall(&3)), (1.0, None));
    }
}

fn weighted_auc<L: PartialEq>(truth: &[L], classes: &[L], scores: &[f64], weights: &[f64]) -> f64 {
    let rankings = Ranking::of_classes(truth, classes, scores, Some(weights)).unwrap();
    rankings.iter().map(Ranking::auc).sum::<f64>() / rankings.len() as f64
}

#[test]
fn auc_with_ties_matches_scikit_learn() {
    let by_class = scores_by_class();
    let expected = [[0.734375, 0.7992063492], [0.7537537538, 0.8869784458]];
    for (weights, expected) in WEIGHTS.iter().zip(expected) {
        let two = weighted_auc(&TRUTH.map(|class| class > 0), &[false, true], &SCORES, weights);
        let three = weighted_auc(&TRUTH, &[0, 1, 2], &by_class, weights);
        assert_near(&[two, three], &expected, 1e-9);
    }
    assert_refused(auc(&[1, 1], &[0, 1], &[0.5, 0.7]), "two classes");
}

#[test]
fn residuals_match_scikit_learn_even_far_from_zero() {
    let expected = [[1.2033333333, -0.6194392523], [1.1061818182, -0.5665730337]];
    for (weights, expected) in WEIGHTS.iter().zip(expected) {
        let mut residuals = Residuals::default();
        for row in 0..12 {
            let (truth, predicted) = (f64::from(TRUTH[row]) + 1e8, SCORES[row] + 1e8);
            residuals.add_weighted(&[truth], &[predicted], &[weights[row]]).unwrap();
        }
        assert_near(&[residuals.mse(), residuals.r2()], &expected, 1e-7);
    }
    assert_eq!(Residuals::new(&[0.1; 3], &[0.1; 3]).unwrap().r2(), 1.0);
    assert_eq!(Residuals::new(&[0.1; 3], &[0.2; 3]).unwrap().r2(), 0.0);
    assert_refused(Residuals::new(&[1.0], &[]), "0 predictions for 1");
}

#[test]
fn correlation_precision_and_absolute_errors_match_scikit_learn() {
    let expected = [
        [0.4085036851, 0.8614448052, 0.95, 1.0969655115],
        [0.6495639921, 0.8549607661, 0.9054545455, 1.0517517854],
    ];
    for (weights, expected) in WEIGHTS.iter().zip(expected) {
        let mut matrix = Confusion::default();
        matrix.add_weighted(&TRUTH, &PREDICTED, weights).unwrap();
        let truth = TRUTH.map(|class| class > 0);
        let ranking =
            &Ranking::of_classes(&truth, &[false, true], &SCORES, Some(weights)).unwrap()[0];
        let mut errors = Residuals::default();
        errors.add_weighted(&TRUTH.map(f64::from), &SCORES, weights).unwrap();
        let found = [matrix.mcc(), ranking.average_precision(), errors.mae(), errors.rmse()];
        assert_near(&found, &expected, 1e-9);
    }
    assert_eq!(Confusion::new(&TRUTH, &[1; 12]).unwrap().mcc(), 0.0);
}

#[test]
fn metrics_of_three_classes_match_scikit_learn() {
    let scores = scores_by_class();
    let shares = |row: &[f64; 3]| row.map(|score| (score + 1.0) / (row.iter().sum::<f64>() + 3.0));
    let probabilities = Vec::from_iter(scores.as_chunks().0.iter().flat_map(shares));
    let precision = average_precision(&TRUTH, &[0, 1, 2], &scores).unwrap();
    let loss = log_loss(&TRUTH, &[0, 1, 2], &probabilities).unwrap();
    assert_near(&[precision, loss], &[0.6903439153, 0.8126148686], 1e-9);
    assert_near(&[log_loss(&[0], &[0, 1], &[0.0, 1.0]).unwrap()], &[36.0436533891], 1e-9);
    assert_refused(log_loss(&TRUTH, &[0, 1, 2], &scores), "between 0 and 1");
}

#[test]
fn curves_match_scikit_learn_and_wilson() {
    let truth = TRUTH.map(|class| class > 0);
    let ranking = &Ranking::of_classes(&truth, &[false, true], &SCORES, None).unwrap()[0];
    let (false_rates, true_rates): (Vec<_>, Vec<_>) = ranking.roc_curve().unzip();
    assert_eq!(false_rates, [0.0, 0.0, 0.0, 0.0, 0.0, 0.5, 0.5, 0.75, 0.75, 1.0]);
    assert_eq!(true_rates, [0.0, 0.125, 0.25, 0.375, 0.5, 0.625, 0.75, 0.875, 1.0, 1.0]);

    let events = (0..10).map(|at| (if at < 5 { 0.9 } else { 1.0 }, at < 8));
    let [bin] = calibration_curve(events, 10)[..] else { panic!("all lie in the last bin") };
    let [low, high] = bin.interval;
    assert_near(&[bin.predicted, bin.observed, low, high], &[0.95, 0.8, 0.4902, 0.9433], 1e-4);
}
