//! Metrics, curves, thresholds, and one-class models against labels.

use crate::harness::{Folder, assert_has, assert_near, number};

/// A disc of rows labelled 0, and around it one row in ten labelled 1.
fn anomalies() -> String {
    let row = |row: u32| {
        let (is_outlier, angle) = (row.is_multiple_of(10), f64::from(row));
        let radius = if is_outlier { 6.0 } else { (angle / 150.0).sqrt() };
        format!("{},{},{}\n", radius * angle.cos(), radius * angle.sin(), u8::from(is_outlier))
    };
    (0..150).map(row).fold("a,b,anomaly\n".into(), |text, row| text + &row)
}

#[test]
fn the_metrics_of_a_test_are_those_of_its_predictions() {
    let folder = Folder::new().with("t", "x,y\n-3,a\n-2,b\n-1,a\n1,b\n2,a\n3,b\n4,b\n");
    folder.write("d", "x,y\n-2,a\n-1,a\n1,b\n2,b\n");
    let tested = &folder.json("train d --kernel linear --test t")["test"];
    let expected = [
        ("f1", 0.75),
        ("mcc", 5.0 / 12.0),
        ("balanced_accuracy", (2.0 / 3.0 + 0.75) / 2.0),
        ("auc", 9.0 / 12.0),
        ("average_precision", (1.0 + 1.0 + 0.75 + 4.0 / 6.0) / 4.0),
    ];
    for (key, value) in expected {
        assert_near(number(&tested[key]), value, 1e-12);
    }
    folder.write("d", "x,y\n0,0\n1,1\n");
    folder.write("t", "x,y\n0,3\n1,-3\n");
    let tested =
        &folder.json("train d --method svr --kernel linear --epsilon 0 -C 9 --test t")["test"];
    assert_near(number(&tested["mae"]), 3.5, 1e-2);
    assert_near(number(&tested["rmse"]), 12.5_f64.sqrt(), 1e-2);
}

#[test]
fn a_test_has_the_metric_that_was_tuned_and_its_curves() {
    let folder = Folder::new();
    for metric in ["log-loss", "average-precision", "mcc"] {
        let line = format!(
            "tune @wdbc.test --kernel rbf --grid C=1 --metric {metric} --test @wdbc.train -o m"
        );
        let tuned = folder.json(&format!("{line} --curves c.svg"));
        assert_eq!(number(&tuned["test_score"]), number(&tuned["test"][metric.replace('-', "_")]));
        assert_has(&folder.read("c.svg"), &["ROC curve", "AUC 0.9"]);
        assert_eq!(folder.read("c.svg").contains("Calibration"), metric == "log-loss");
    }
    folder.ok("train @iris --kernel rbf --probability -o m");
    let rows = folder.predictions("m @iris --probability");
    let loss = rows.iter().enumerate().map(|(row, answer)| -answer.1[row / 50].ln() / 150.0);
    let scored = folder.json("predict m @iris --curves c.svg");
    assert_near(number(&scored["log_loss"]), loss.sum(), 1e-9);
    assert_has(&folder.read("c.svg"), &["setosa (AUC 1.000)", "all classes"]);
    folder.refuses("train @iris --curves c.svg", &["--test"]);
    folder.refuses("train @iris --method svr --test @iris --curves c.svg", &["--curves", "svr"]);
    folder.refuses("tune @iris --method parzen --metric log-loss", &["probabilities"]);
}

#[test]
fn a_threshold_cuts_the_scores_or_the_probabilities() {
    let folder = Folder::new().with("d", anomalies());
    for (fit, data) in
        [("@moons", "@moons"), ("d --method one-class --nu 0.5 --label anomaly", "d")]
    {
        folder.ok(&format!("train {fit} --kernel rbf --probability -o m"));
        for (flag, threshold) in [("--scores", -0.8), ("--probability", 0.85)] {
            let rows = folder.predictions(&format!("m {data} {flag} --threshold {threshold}"));
            let is_above = |numbers: &[f64]| numbers[numbers.len() - 1] > threshold;
            assert!(rows.iter().all(|(label, numbers)| (label == "1") == is_above(numbers)));
            let usual = folder.predictions(&format!("m {data} {flag}"));
            assert_ne!(rows, usual);
        }
    }
    folder.refuses("predict m d --probability --threshold 2", &["from 0 to 1"]);
    folder.refuses("predict m d --threshold nan", &["--threshold", "NaN"]);
    folder.ok("train @iris --kernel rbf -o m");
    folder.refuses("predict m @iris --threshold 0", &["two classes", "3"]);
}

#[test]
fn a_one_class_model_is_scored_and_tuned_against_labels() {
    let folder = Folder::new().with("d", anomalies());
    let line = "train d --method one-class --label anomaly --nu 0.15 --kernel rbf:gamma=0.01 --test d -o m";
    let tested = &folder.json(line)["test"];
    assert!(tested["ordinary_label"] == "0" && tested["auc"] == 1.0, "{tested}");
    assert!(number(&tested["accuracy"]) > 0.9 && tested["per_class"][0]["rows"] == 15);
    assert_eq!(folder.json("predict m d --ordinary 1")["auc"], 0.0);
    folder.write("t", "a,b,anomaly\n9,9,1\n-9,9,1\n0,0,0\n");
    assert_eq!(folder.json(&line.replace("--test d", "--test t"))["accuracy"], 1.0);

    let tuned = folder.json("tune d --method one-class --test d");
    assert!(tuned["metric"] == "balanced-accuracy" && number(&tuned["test_score"]) > 0.9);
    assert!(
        number(&folder.json("compare d --method one-class --kernel rbf")["results"][0]["score"])
            > 0.6
    );
    folder.refuses("tune @iris --method one-class", &["--ordinary"]);
    folder.refuses("tune d --method one-class --no-label", &["labels"]);
    folder.refuses("tune d --ordinary 0", &["--ordinary", "one-class"]);
}
