//! Labels as people have them.

use serde_json::json;

use crate::harness::{Folder, assert_has, number};

const RENTS: &str = include_str!("inputs/whole-number-target.csv");

fn folder(content: &str) -> Folder {
    Folder::new().with("d", content)
}

#[test]
fn rows_without_a_label_are_skipped_in_training() {
    let folder = folder(include_str!("inputs/label-gaps.csv"));
    assert_has(&folder.ok("train d --kernel rbf -o m").err, &["dropped 3", "the label is missing"]);
    assert_eq!(folder.json("train d --kernel rbf")["rows"], 147);
    assert_has(&folder.ok("explain m d --repeats 2").err, &["147 of 150 rows"]);
}

#[test]
fn rows_without_a_label_are_predicted_and_the_others_scored() {
    let later = include_str!("inputs/part-labelled.new.csv");
    let labelled = later.split_inclusive('\n').filter(|line| !line.trim_end().ends_with(','));
    let folder = folder(include_str!("inputs/part-labelled.csv"))
        .with("part", later)
        .with("whole", String::from_iter(labelled))
        .with(
            "late",
            format!("income,age,area,bought\n{}9,9,west,no\n", "9,9,west,\n".repeat(300)),
        );
    folder.ok("train d --kernel rbf --probability -o m");
    assert_eq!(folder.predictions("m part").len(), 30);
    let [part, whole] =
        ["part", "whole"].map(|it| folder.json(&format!("predict m {it} --scores")));
    assert_eq!(part["labelled_rows"], whole["rows"]);
    for key in ["accuracy", "auc", "confusion"] {
        assert!(part[key] == whole[key] && !part[key].is_null(), "{key}");
    }
    assert_eq!(folder.json("predict m late")["labelled_rows"], 1);
}

#[test]
fn na_is_a_class_among_words_and_a_gap_among_numbers() {
    let folder = folder(include_str!("inputs/label-na.csv"))
        .with("one", "income,age,area,market\n50,50,west,NA\n")
        .with("numbers", "x,y\n1,0\n2,NA\n3,1\n");
    assert_has(&folder.ok("train d --kernel rbf -o m").err, &["\"NA\" is taken as a class"]);
    assert_eq!(folder.json("train d --kernel rbf")["classes"], json!(["APAC", "EU", "NA"]));
    assert_eq!(folder.json("predict m one")["per_class"][2]["rows"], 1);
    assert_eq!(
        folder.json("train d --kernel rbf --missing=")["classes"],
        json!(["APAC", "EU", "NA"])
    );
    assert_eq!(folder.json("train d --kernel rbf --missing NA")["classes"], json!(["APAC", "EU"]));
    assert_has(&folder.ok("train numbers -o m").err, &["line 3: the label \"NA\" is missing"]);
    assert_eq!(folder.json("predict m numbers")["labelled_rows"], 2);
}

#[test]
fn letter_case_makes_no_other_class() {
    let folder = folder(include_str!("inputs/label-case.csv"));
    folder.ok("train d --kernel rbf -o m");
    let classes = folder.json("predict m d")["per_class"].as_array().unwrap().clone();
    assert_eq!(Vec::from_iter(classes.iter().map(|class| number(&class["rows"]))), [68.0, 82.0]);
}

#[test]
fn ids_are_no_classes() {
    let folder = folder(include_str!("inputs/label-is-id.csv"));
    for command in ["train d", "tune d", "compare d --task classify"] {
        folder.refuses(command, &["\"customer\", differs in every row", "--label"]);
    }
}

#[test]
fn quantities_give_a_regression_unless_the_task_says_otherwise() {
    let folder = folder(RENTS);
    assert_has(
        &folder.ok("train d --kernel rbf").err,
        &["33 different numbers", "--task classify"],
    );
    assert!(number(&folder.json("train d --test d")["test"]["r2"]) > 0.9);
    assert_eq!(folder.json("tune d --kernel rbf --grid C=300 --folds 2")["model"]["method"], "svr");
    assert_eq!(folder.json("compare d --kernel rbf --folds 2")["metric"], "mse");
    assert_eq!(folder.json("train d --kernel rbf --task classify")["method"], "svc");
    assert_eq!(folder.json("train d --kernel rbf --label age --task regress")["method"], "svr");
    folder.refuses("train d --task classify --method svr", &["--task classify", "svr"]);
    folder.write("stray", format!("{RENTS}50,50,west,ask\n"));
    folder.refuses("train stray", &["line 202", "\"ask\""]);
}

#[test]
fn a_label_is_found_by_its_name_even_in_a_later_file_without_a_header() {
    let folder = folder("Class,a,b\n7,0,0\n7,1,0\n8,9,9\n").with("bare", "8,9,9\n7,0,1\n");
    assert_has(&folder.ok("train d --kernel linear -o m").err, &["\"Class\", by its name"]);
    assert_eq!(folder.json("predict m bare")["accuracy"], 1.0);
}

#[test]
fn a_target_may_be_an_amount() {
    let priced = RENTS.lines().map(|line| match line.rsplit_once(',').unwrap() {
        (_, "rent") => format!("{line}\n"),
        (rest, rent) if rent.len() > 3 => format!("{rest},\"${},{}\"\n", &rent[..1], &rent[1..]),
        (rest, rent) => format!("{rest},${rent}\n"),
    });
    let folder = folder(RENTS).with("priced", String::from_iter(priced));
    let mse =
        |file| number(&folder.json(&format!("train {file} --kernel rbf --test {file}"))["mse"]);
    assert_eq!(mse("priced"), mse("d"));
    folder.write("few", "x,y\n1,$5\n2,$10\n3,$5\n");
    assert_eq!(folder.json("train few")["classes"], json!(["$10", "$5"]));
    assert!(
        number(&folder.json("train few --kernel rbf --task regress -C 99 --test few")["mse"]) < 1.0
    );
}
