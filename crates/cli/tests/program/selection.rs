//! `rkbs tune` and `rkbs compare`.

use serde_json::{Value, json};

use crate::harness::{Folder, assert_has};

fn items<'a>(result: &'a Value, key: &str) -> &'a [Value] {
    result[key].as_array().unwrap()
}

#[test]
fn tune_saves_the_model_that_train_makes_with_the_best_parameters() {
    let folder = Folder::new();
    let tuned =
        folder.json("tune @wine --grid C=0.001,2^3 --grid gamma=10,0.05 -o a --plot map.svg");
    assert_eq!(tuned["best"], json!({ "C": 8.0, "gamma": 0.05 }));
    assert!(tuned["score"].as_f64().unwrap() > 0.96 && tuned["seconds"].is_f64());
    assert_eq!(items(&tuned, "candidates").len(), 4);
    folder.ok("train @wine -C 8 --kernel rbf:gamma=0.05 --scale standard -o b");
    assert_eq!(folder.read("a"), folder.read("b"));
    assert_has(&folder.read("map.svg"), &["wine.csv", "C = 8, gamma = 0.05"]);
}

#[test]
fn the_default_grid_covers_what_no_option_sets() {
    let folder = Folder::new();
    let searched = |options: &str| {
        let tuned = folder.json(&format!("tune {options} --folds 2 --plot map.svg"));
        let mut names = Vec::from_iter(tuned["best"].as_object().unwrap().keys().cloned());
        names.sort();
        names.join(" ")
    };
    assert_eq!(searched("@iris --kernel rbf"), "C gamma");
    assert_eq!(searched("@iris --kernel rbf -C 3"), "gamma");
    assert_eq!(searched("@iris -C 3 --kernel linear"), "");
    assert_eq!(searched("@iris --method nu-svc --kernel laplacian"), "nu sigma");
    assert_eq!(searched("@iris --method parzen-density"), "gamma");
    assert_eq!(searched("@iris --space linear"), "C p");
    assert_eq!(searched("@diabetes.test --method svr"), "C epsilon gamma");
}

#[test]
fn tune_names_the_candidates_that_fail() {
    let outcome =
        Folder::new().ok("tune @wdbc.test --method nu-svc --grid nu=0.99,0.2 --metric auc");
    assert_has(&outcome.err, &["1 of 2 candidates failed", "nu=0.99", "infeasible"]);
    assert_has(&outcome.out, &["nu=0.2", "auc"]);
}

#[test]
fn compare_uses_the_folds_of_tune_for_every_entry() {
    let folder = Folder::new();
    let line = "compare @moons --kernel rbf --kernel linear --space linear:p=1.5 --seed 3";
    let compared = folder.json(&format!("{line} --method svc,parzen-density --plot c.svg"));
    let results = items(&compared, "results");
    let statuses = Vec::from_iter(results.iter().map(|entry| entry["status"].as_str().unwrap()));
    assert_eq!(statuses, ["converged", "converged", "converged", "failed", "converged"]);
    assert_eq!(results[4]["space"], "linear:p=1.5");
    assert!(results[0]["score"].as_f64() > results[2]["score"].as_f64());
    let tuned = folder.json("tune @moons --kernel rbf --grid C=1 --seed 3");
    assert_eq!(results[0]["fold_scores"], tuned["candidates"][0]["fold_scores"]);
    assert_has(&folder.read("c.svg"), &["moons.csv", "parzen-density", "space linear:p=1.5"]);
}

#[test]
fn compare_has_defaults_for_classes_and_for_regression() {
    let folder = Folder::new();
    assert_has(&folder.ok("compare @iris").out, &["laplacian", "parzen-density", "spread"]);
    let compared = folder.json("compare @diabetes.train --method svr --metric r2");
    assert!(items(&compared, "results")[0]["score"].as_f64() > Some(0.4));
    let tuned = folder.json("compare @checkerboard --kernel rbf --folds 2 --tune");
    assert!(tuned["results"][0]["score"].as_f64() > Some(0.75));
}

#[test]
fn what_cannot_be_cross_validated_is_refused() {
    let folder = Folder::new();
    folder.refuses("tune @iris --grid C", &["NAME=V1,V2"]);
    folder.refuses("tune @iris --grid C=1,x", &["\"x\" is not a number"]);
    folder.refuses("tune @iris --grid C=1,nan", &["NaN"]);
    folder.refuses("tune @iris --grid C=1,2 -C 3", &["both"]);
    folder.refuses("tune @iris --grid degree=2", &["degree"]);
    folder.refuses("tune @iris --folds 1", &["--folds"]);
    folder.refuses("tune @iris --metric mse", &["mse", "svr"]);
    folder.refuses("compare @iris --method svc --method svr", &["both"]);
    folder.refuses("compare @diabetes.train --task classify", &["--method svr"]);
}

#[test]
fn the_folds_decide_whether_to_scale_wide_sparse_data() {
    // One word tells the classes apart, and each row has eight rare words besides.
    let rows = |weight: f64| {
        let row = |row: u32| {
            let rare = (0..8).map(|word| format!(" {}:0.3", 3 + 40 * word + row * (word + 1) % 37));
            format!("{} {}:{weight}{}\n", row % 2, 1 + row % 2, String::from_iter(rare))
        };
        String::from_iter((0..74).map(row))
    };
    let folder = Folder::new().with("loud", rows(1.0)).with("faint", rows(1e-4));
    let scale =
        |line: &str| folder.json(&format!("tune {line} --grid C=1"))["model"]["scale"].clone();
    assert_eq!(scale("loud"), "none");
    assert_eq!(scale("loud --scale standard"), "standard");
    assert_eq!(scale("faint --kernel linear"), "standard");
    assert_eq!(folder.json("compare loud --kernel rbf")["results"][0]["scale"], "none");
}
