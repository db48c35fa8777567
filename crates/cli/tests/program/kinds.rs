//! Amounts, dates, IDs and words among numbers.

use serde_json::{Value, json};

use crate::harness::{Folder, assert_has, number, repository};

const PLAIN: &str = "--kernel linear --scale standard";

fn input(name: &str) -> String {
    let path = repository().join(format!("crates/cli/tests/program/inputs/{name}.csv"));
    std::fs::read_to_string(path).unwrap()
}

fn folder(name: &str) -> Folder {
    Folder::new().with("d", input(name))
}

fn kinds(summary: &Value) -> Vec<&str> {
    summary["columns"].as_array().unwrap().iter().map(|it| it["kind"].as_str().unwrap()).collect()
}

#[test]
fn amounts_give_the_model_of_the_plain_numbers() {
    let without =
        |name, marks: &[&str]| marks.iter().fold(input(name), |it, mark| it.replace(mark, ""));
    let pieces = input("money");
    let pieces = pieces
        .split('"')
        .map(|it| it.strip_prefix('$').map_or(it.into(), |it| it.replace(',', "")));
    for (name, clean, method) in [
        ("thousands", input("thousands.ref"), "svr"),
        ("money", pieces.collect(), "svc"),
        ("percent", without("percent", &["%"]), "svc"),
        ("units", without("units", &[" kmpl"]), "svc"),
        ("one-comma", input("one-comma").replace("\"1,5\"", "1.5"), "svc"),
        ("py-text-numbers", input("py-text-numbers").replace("\n ,", "\n,"), "svc"),
    ] {
        let folder = folder(name).with("clean", clean);
        let [ours, known] = ["d", "clean"].map(|file| {
            let fit = folder.json(&format!("train {file} {PLAIN} --method {method} -o m"));
            (fit["objective"].clone(), folder.ok(&format!("predict m {file} -o -")).out)
        });
        assert_eq!(ours, known, "{name}");
    }
}

#[test]
fn words_among_numbers_cost_no_row_and_no_column() {
    for name in ["numbers-with-words", "dash-gap", "infinity"] {
        let folder = folder(name);
        let fit = folder.json(&format!("train d {PLAIN} --test d"));
        assert_eq!(
            (kinds(&fit), &fit["rows"]),
            (vec!["number", "number", "category"], &json!(150))
        );
        assert!(number(&fit["accuracy"]) > 0.75, "{name}: {fit}");
    }
}

#[test]
fn a_model_keeps_its_words_for_a_gap() {
    let folder = folder("dash-gap").with("clean", input("dash-gap").replace("\n-,", "\n,"));
    folder.ok(&format!("train d {PLAIN} --missing - -o m"));
    folder.ok(&format!("train clean {PLAIN} -o known"));
    assert_eq!(folder.predictions("m d"), folder.predictions("known clean"));
}

#[test]
fn dates_are_features() {
    let fit = folder("dates").json(&format!("train d {PLAIN} --method svr -C 100 --test d"));
    assert_eq!(kinds(&fit), ["date", "category"]);
    assert!(number(&fit["test"]["r2"]) > 0.98, "{fit}");
}

#[test]
fn a_choice_that_the_cells_leave_open_is_named() {
    let folder = Folder::new().with("d", "day;rent;y\n01/02/2024;1.200;a\n03/02/2024;2.500;b\n");
    folder.refuses("train d", &["\"01/02/2024\"", "--date-order", "\"1.200\"", "--decimal comma"]);
    folder.ok(&format!("train d {PLAIN} --date-order mdy --decimal comma -o m"));
    assert_eq!(folder.json("predict m d")["accuracy"], 1.0);
}

#[test]
fn a_row_number_is_left_out_unless_it_is_chosen() {
    let folder = folder("row-id").with("later", input("row-id.new"));
    let fit = folder.json(&format!("train d {PLAIN} -o m"));
    assert_eq!(fit["columns"][3], json!({"name": "id", "kind": "left out"}));
    assert_eq!(folder.json("info m")["columns"], fit["columns"]);
    assert_has(&folder.ok("info m").out, &["left out"]);
    assert!(number(&folder.json("predict m later")["accuracy"]) > 0.75);
    assert_eq!(
        kinds(&folder.json(&format!("train d {PLAIN} --label bought --columns id,age"))),
        ["number", "number", "left out", "left out"]
    );
}

#[test]
fn a_level_is_found_in_another_letter_case() {
    let folder = folder("level-case").with("later", input("level-case.new"));
    folder.ok(&format!("train d {PLAIN} -o m"));
    assert_eq!(folder.json("predict m later")["accuracy"], 1.0);
}

#[test]
fn an_unused_column_drops_no_row() {
    let folder = folder("drop-missing-left-out");
    let fit = folder.json(&format!("train d {PLAIN} --drop-missing --ignore closed_on"));
    assert_eq!(fit["rows"], 130);
}
