//! `rkbs explain`, and the weights that `rkbs info` gives.

use serde_json::Value;

use crate::harness::{Folder, assert_has, assert_near, number};

/// y = 7 + 2 a − 0.03 b, over a full grid.
fn plane() -> String {
    let row = |row: u32| {
        let [a, b, idle] = [row % 5, row / 5 % 5 * 100, row / 25].map(f64::from);
        format!("{idle},{a},{b},{}\n", 7.0 + 2.0 * a - 0.03 * b)
    };
    (0..250).map(row).fold("idle,a,b,y\n".into(), |text, row| text + &row)
}

const FIT: &str = "train d --method svr --kernel linear --epsilon 0 --scale standard -o m";

fn names(columns: &Value) -> Vec<&str> {
    columns.as_array().unwrap().iter().map(|column| column["name"].as_str().unwrap()).collect()
}

#[test]
fn columns_are_ranked_and_drawn_with_or_without_labels() {
    let folder = Folder::new().with("d", plane());
    folder.ok(FIT);
    for options in ["", "--ignore y --no-label"] {
        let found = folder.json(&format!("explain m d --repeats 40 --plot e.svg {options}"));
        assert_eq!(names(&found["columns"]), ["b", "a", "idle"]);
        assert_eq!(found["labelled"], options.is_empty());
        // A shuffle costs twice the column's share of the variance.
        for (at, share) in [9.0 / 13.0, 4.0 / 13.0, 0.0].into_iter().enumerate() {
            assert_near(number(&found["columns"][at]["importance"]), 2.0 * share, 0.04);
        }
        assert!(number(&found["columns"][0]["spread"]) > 0.02);
        assert_has(&folder.read("e.svg"), &["Which columns matter", "mean prediction", "idle"]);
    }
    folder.refuses("explain m d --repeats 1", &["--repeats"]);
    folder.refuses("explain m d --metric auc", &["--metric auc", "r2"]);
}

#[test]
fn every_kind_of_model_is_explained() {
    let folder = Folder::new();
    for fit in [
        "--method svc",
        "--method svc --probability",
        "--method parzen-density",
        "--space linear:p=1.5",
    ] {
        folder.ok(&format!("train @iris {fit} -o m"));
        let found = folder.json("explain m @iris --plot e.svg");
        assert!(names(&found["columns"])[0].starts_with("petal"), "{fit}: {found}");
        assert_has(&folder.read("e.svg"), &["versicolor"]);
    }
    folder.ok("train @iris -o m");
    let found = folder.json("explain m @iris --plot e.svg");
    let shares = found["parts"].as_array().unwrap().iter().map(|part| number(&part["share"]));
    assert_near(shares.sum(), 1.0, 1e-9);
    assert!(names(&found["parts"]).iter().any(|name| name.starts_with("petal")));
    assert_has(&folder.read("e.svg"), &["share of the model"]);
    folder.ok("train @iris --method one-class -o m");
    assert_has(&folder.ok("explain m @iris").out, &["own answers", "fall in r2"]);
}

#[test]
fn info_gives_signed_weights_in_the_units_of_the_file() {
    let folder = Folder::new().with("d", plane());
    folder.ok(FIT);
    let function = &folder.json("info m")["weights"][0];
    assert_eq!(names(&function["columns"])[..2], ["b", "a"]);
    assert_near(number(&function["columns"][0]["weight"]), -0.03, 1e-4);
    assert_near(number(&function["columns"][1]["weight"]), 2.0, 1e-2);
    assert_near(number(&function["offset"]), 7.0, 2e-2);

    for fit in ["--kernel linear", "--space linear:p=1.5"] {
        folder.ok(&format!("train @iris {fit} --scale standard -o m"));
        let weights = &folder.json("info m")["weights"];
        assert_eq!(weights[1]["classes"], serde_json::json!(["setosa", "virginica"]));
        assert!(number(&weights[1]["columns"][0]["weight"]) > 0.0, "{weights}");
        assert_has(&folder.ok("info m").out, &["virginica (+) against setosa (−)", "petal"]);
    }
    folder.ok("train @iris --kernel rbf -o m");
    assert!(folder.json("info m")["weights"].is_null());
}

#[test]
fn a_table_model_is_told_and_drawn_by_its_columns_and_words() {
    let row = |row: usize| {
        let (verdict, label) =
            if row.is_multiple_of(4) { ("awful", "bad") } else { ("lovely", "good") };
        let filler = ["the red", "a blue", "one tall", "this old", "my new"][row % 5];
        format!("{filler} coat number {row} was {verdict} to wear,{},{label}\n", row * 7 % 31)
    };
    let folder = Folder::new()
        .with("d", format!("review,idle,mood\n{}", String::from_iter((0..80).map(row))));
    let summary = folder.ok("train d -o m --plot p.svg").out;
    assert_has(
        &summary,
        &["the table model", "on new rows", "positive class  bad", "texts", "leans on"],
    );
    assert!(!summary.contains("gap") && folder.ok("info m").out.contains("gap"), "{summary}");
    assert_has(&folder.read("p.svg"), &["its strongest words", "awful", "probability of bad"]);
    let found = folder.json("explain m d");
    assert_eq!((names(&found["columns"])[0], found["metric"].as_str()), ("review", Some("auc")));
    let words = found["columns"][0]["words"].as_array().unwrap();
    assert!(
        words[0]["word"].as_str().unwrap().contains("awful")
            && number(&words[0]["weights"][0]) > 0.0
    );
    assert!(words.last().unwrap()["word"].as_str().unwrap().contains("lovely"));
}
