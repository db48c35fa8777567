//! Scores that nothing flatters: not copies, groups or the passing of time.

use serde_json::Value;

use crate::harness::{Folder, assert_has, assert_near, number};

/// Even draws from −1 to 1.
fn draws(seed: u64) -> impl FnMut() -> f64 {
    let mut state = seed;
    move || {
        state =
            state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 40) as f64 / f64::from(1 << 23) - 1.0
    }
}

fn gain(trained: &Value) -> f64 {
    number(&trained["validation"]["score"]) - number(&trained["validation"]["baseline"])
}

/// A daily random walk `level`, and a column of noise.
fn walk(seed: u64) -> String {
    let (mut draw, mut level) = (draws(seed), 0.0);
    let row = |day: u32| {
        level += draw();
        format!("2024-{:02}-{:02},{:.3},{level:.3}\n", 1 + day / 28, 1 + day % 28, draw())
    };
    format!("day,noise,level\n{}", String::from_iter((0..120).map(row)))
}

#[test]
fn copies_of_coin_tosses_score_like_coins() {
    let folder = Folder::new().with("d", include_str!("inputs/duplicates.csv"));
    let trained = folder.run("train d --json -o m");
    assert_has(&trained.err, &["trivial guess"]);
    let validation = &folder.json("info m")["validation"];
    assert_eq!(
        (validation["metric"].as_str(), number(&validation["baseline"])),
        (Some("auc"), 0.5)
    );
    assert_near(number(&validation["score"]), 0.5, 0.17);
    let tuned = folder.json("tune d --kernel rbf:gamma=100 -C 100 --metric accuracy");
    assert_near(number(&tuned["score"]), 0.5, 0.17);
}

#[test]
fn a_patient_stays_in_one_fold_and_is_no_feature() {
    let folder = Folder::new().with("d", include_str!("inputs/groups.csv"));
    assert!(gain(&folder.json("train d")) > 0.45);
    let grouped = folder.json("train d --group patient_id -o m");
    assert!(gain(&grouped) < number(&grouped["validation"]["spread"]), "{grouped}");
    assert_eq!(grouped["features"], 2);
    folder.ok("predict m d");
    let plain = "d --group patient_id --kernel rbf:gamma=100 -C 100 --metric accuracy";
    assert_near(number(&folder.json(&format!("tune {plain}"))["score"]), 0.5, 0.2);
    assert_near(number(&folder.json(&format!("compare {plain}"))["results"][0]["score"]), 0.5, 0.2);
}

#[test]
fn a_random_walk_cannot_be_forecast() {
    let folder = Folder::new();
    for seed in 1..4 {
        folder.write("d", walk(seed));
        let timed = folder.json("train d --time day");
        let [score, spread] = ["score", "spread"].map(|it| number(&timed["validation"][it]));
        assert!(gain(&timed) < spread && score < 0.1, "{timed}");
    }
    assert!(gain(&folder.json("train d -o m")) > 0.7);
    assert_has(
        &folder.ok("tune d --kernel rbf -C 1 --folds 2").err,
        &["\"day\" holds dates", "--time"],
    );
    assert_has(&folder.ok("info m").err, &["--time"]);
}

#[test]
fn a_real_signal_is_scored_within_its_spread_with_groups_and_times_together() {
    let mut draw = draws(7);
    let row = |at: u32| {
        let x = draw();
        format!("{},s{},{x:.3},{:.3}\n", at / 10, at % 10, x + draw() / 3.0)
    };
    let folder = Folder::new()
        .with("d", format!("week,store,x,y\n{}", String::from_iter((0..200).map(row))));
    for options in ["", "--time week", "--time week --group store"] {
        let validation = &folder.json(&format!("train d {options}"))["validation"];
        // The noise has a tenth of the variance.
        assert_near(number(&validation["score"]), 0.9, 0.03 + number(&validation["spread"]));
    }
}

#[test]
fn groups_and_times_that_cannot_serve_are_refused() {
    let rows = String::from_iter((0..12).map(|at| {
        format!("one,2024-01-01,{},w{at},{at}.5,{}\n", ["", "1"][usize::from(at != 3)], at % 2)
    }));
    let folder = Folder::new().with("d", format!("site,day,gapped,word,x,y\n{rows}"));
    folder.refuses("train d --group site", &["one group", "--group"]);
    folder.refuses("train d --time day", &["same time", "--time"]);
    folder.refuses("train d --time gapped", &["line 5", "--time"]);
    folder.refuses("train d --time word", &["--time needs", "dates"]);
    folder.refuses("train d --label y --group y", &["--group", "label"]);
    folder.refuses("train d --group nowhere", &["\"nowhere\""]);
    folder.refuses("train %plain.svm --time 1", &["--time", "table"]);
}
