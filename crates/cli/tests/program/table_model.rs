//! The table model, which a table gets when nothing else is asked for.

use rkbs::data::Reader;
use rkbs::selection::GridSearch;
use rkbs::{Result, TableRegressor};
use serde_json::{Value, json};

use crate::harness::{Folder, assert_has, number};

/// A quantity `y` that follows `a`, and a class `side` that follows `b`.
fn small() -> Folder {
    let row = |at: u32| {
        let (a, b) = (f64::from(at * 7 % 30), at * 11 % 30);
        let (plan, side) =
            (["x", "y", "z"][at as usize % 3], if b < 15 { "left" } else { "right" });
        format!("{a},{b}.5,{plan},{},{side}\n", a * a / 8.0)
    };
    Folder::new().with("d", format!("a,b,plan,y,side\n{}", String::from_iter((0..30).map(row))))
}

fn is_table_model(model: &Value) -> bool {
    model["space"].as_str().is_some_and(|spec| spec.starts_with("table"))
}

#[test]
fn a_table_gets_it_unless_an_option_asks_for_something_plain() {
    let folder = small();
    for options in ["", "-C 3 --probability --class-weight balanced --seed 1 --tol 0.01"] {
        assert!(is_table_model(&folder.json(&format!("train d {options}"))), "{options}");
    }
    for options in [
        "--method svc -o plain",
        "--kernel rbf",
        "--space linear:p=2",
        "--scale standard",
        "--hard-margin",
        "--label y --epsilon 1",
        "--warm-start plain",
    ] {
        assert!(!is_table_model(&folder.json(&format!("train d {options}"))), "{options}");
    }
    assert!(!is_table_model(&folder.json("train %plain.svm")));
}

#[test]
fn the_task_follows_the_label_and_is_told() {
    let folder = small();
    let classifier = folder.json("train d");
    assert_eq!(
        [&classifier["task"], &classifier["probability"]],
        [&json!("classify"), &json!(true)]
    );
    assert_has(&folder.ok("train d --label y -o m").out, &["task", "regress"]);
    assert_eq!(folder.json("info m")["task"], "regress");
    let coded = folder.with("coded", "x,y\n1,0\n2,0\n3,1\n4,1\n");
    assert_eq!(coded.json("train coded --task regress")["task"], "regress");
}

#[test]
fn tune_judges_it_as_it_is_or_searches_c_and_p() {
    let folder = small();
    let tuned = folder.json("tune d --folds 2 -o tuned --plot p.svg");
    assert_eq!((&tuned["best"], tuned["candidates"].as_array().unwrap().len()), (&json!({}), 1));
    folder.ok("train d -o trained");
    assert!(folder.read("tuned") == folder.read("trained"));
    let tuned = folder.json("tune d --folds 2 --grid C=1e-6,3 --grid p=1.5 --metric log-loss");
    assert_eq!(tuned["best"], json!({"C": 3.0, "p": 1.5}));
    assert_eq!(tuned["model"]["space"], "table:p=1.5");
    assert!(!is_table_model(&folder.json("tune d --folds 2 --grid gamma=1")["model"]));
}

#[test]
fn a_search_in_rust_saves_the_model_of_the_program() -> Result<()> {
    let folder = small();
    let data = Reader::new().label("y").read(folder.path("d"))?;
    let search = GridSearch::new(TableRegressor::new()).grid("C", [1e-6, 30.0]).folds(2);
    let model = search.fit(data.points(), &data.targets()?)?.into_model();
    assert!(model.to_json()?.trim() == folder.ok("train d --label y -C 30 -o -").out.trim());
    Ok(())
}

#[test]
fn it_ranks_a_rare_event_in_later_rows() {
    let folder = Folder::new()
        .with("d", include_str!("inputs/rare-event.csv"))
        .with("later", include_str!("inputs/rare-event.new.csv"));
    let tested = &folder.json("train d --test later")["test"];
    assert!(number(&tested["auc"]) > 0.77, "{tested}");
}

#[test]
fn one_mistyped_target_does_not_spoil_it() {
    let folder = Folder::new()
        .with("wild", include_str!("inputs/wild-target.csv"))
        .with("clean", include_str!("inputs/wild-target.ref.csv"));
    let tested = &folder.json("train wild --test clean")["test"];
    assert!(number(&tested["r2"]) > 0.95, "{tested}");
}

#[test]
fn it_is_drawn_described_and_compared() {
    let folder = small();
    for (label, phrase) in [("side", "Decision regions"), ("plan", "z"), ("y", "observed y")] {
        folder.ok(&format!("train d --label {label} -o m --plot trained.svg"));
        assert_has(&folder.read("trained.svg"), &["Which columns matter"]);
        folder.ok("plot m d --axes a,b -o later.svg");
        assert_has(&folder.read("later.svg"), &[phrase, "table"]);
    }
    assert!(is_table_model(&folder.json("info m")));
    folder.refuses("export m", &["no LIBSVM form", "table model", "--method svr"]);
    folder.refuses("plot m --spectrum -o p.svg", &["rkbs explain"]);
    let compared = folder.json("compare d --space table --kernel rbf --folds 2");
    assert!(is_table_model(&compared["results"][1]));
    assert!(number(&compared["results"][1]["score"]) > 0.8, "{compared}");
}

#[test]
fn in_cells_it_says_so_and_still_gives_reasons() {
    let folder = small();
    let trained = folder.ok("train d --label y --cell-rows 15 -o m");
    assert_has(&trained.err, &["2 cells", "each cell is certified, not the whole"]);
    assert_eq!(folder.json("info m")["cells"], 2);
    assert_has(&folder.ok("predict m d --reasons 1 -o -").out, &["reason_1", ",a,"]);
    folder.refuses("train d --space linear:p=1.5 --cell-rows 15", &["--cell-rows"]);
}
