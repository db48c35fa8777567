//! Raw tables, with IDs, categories and missing values.

use crate::harness::{Folder, assert_has};

fn folder(content: &str) -> Folder {
    Folder::new().with("d", content)
}

/// Customers who leave if they are on the basic plan, or gave no age.
fn customers() -> String {
    let row = |at: usize| {
        let age = if at.is_multiple_of(5) { String::new() } else { (20 + at * 7 % 50).to_string() };
        let plan = ["basic", "plus", "gold"][at % 3];
        let leaves = if plan == "basic" || age.is_empty() { "yes" } else { "no" };
        format!("C{at},{age},{plan},{},{leaves}\n", ["north", "", "south", "east"][at % 4])
    };
    format!("customer,age,plan,region,leaves\n{}", String::from_iter((0..90).map(row)))
}

#[test]
fn every_command_takes_categories_and_gaps() {
    let folder = folder(&customers());
    let trained =
        folder.ok("train d --scale standard -C 10 -o m --plot p.svg --axes age,plan=gold");
    assert_has(
        &trained.err,
        &["left out column \"customer\"", "\"plan\", \"region\"", "\"age\" (18)"],
    );
    assert_has(&folder.read("p.svg"), &["plan=gold"]);
    assert_eq!(folder.json("predict m d")["accuracy"], 1.0);
    for command in
        ["train d", "tune d --grid C=10 --folds 2 --kernel rbf", "compare d --folds 2 --kernel rbf"]
    {
        assert_eq!(folder.json(command)["label"], "leaves");
    }
    for command in ["plot d -o p.svg", "plot m d -o p.svg", "train d --space linear:p=1.5"] {
        folder.ok(command);
    }
    folder.write("other", customers().replace("plus", "trial"));
    assert_eq!(
        folder.json("two-sample d other --scale standard --permutations 99")["reject"],
        true
    );
    folder.ok("train d --scale none -o unscaled");
    folder.refuses("export unscaled", &["categories or missing values"]);
}

#[test]
fn small_tables_of_categories_and_arff_train() {
    for content in [include_str!("inputs/categories.csv"), include_str!("inputs/plain.arff")] {
        let fit = folder(content).json("train d --scale standard -C 1000 --test d");
        assert_eq!(fit["accuracy"], 1.0);
    }
}

#[test]
fn pooled_levels_are_told_of() {
    let row = |at: usize| format!("{},{}\n", if at < 300 { at % 2 } else { at }, at % 2);
    let folder = folder(&format!("zip,y\n{}", String::from_iter((0..450).map(row))));
    assert_has(
        &folder.ok("train d --kernel rbf --categorical zip").err,
        &["152 levels", "the 2 commonest"],
    );
}

#[test]
fn a_doubtful_label_or_a_row_number_is_pointed_out() {
    let words_first = folder(include_str!("inputs/label_first.csv")).ok("train d").err;
    assert!(words_first[words_first.find("--").unwrap()..].starts_with("--label kind"));
    let named_first = folder(include_str!("inputs/label_first_numeric.csv")).ok("train d").err;
    assert_has(&named_first, &["the label is column \"label\""]);
    folder("a,y,z\n1,p,ok\n2,q,ok\n").refuses("train d", &["\"z\", is the same in every row"]);
    let numbered = folder(include_str!("inputs/row_number.data")).ok("train d");
    assert_has(&numbered.err, &["left out column 1", "--columns"]);
    assert_has(&numbered.out, &["column 4"]);
}

#[test]
fn a_class_in_single_quotes_is_found_without_them() {
    let folder = folder(include_str!("inputs/quoted_labels.csv"));
    let objective =
        |options| folder.json(&format!("train d --kernel rbf {options}"))["objective"].clone();
    assert_eq!(objective("--class-weight 1=5"), objective("--class-weight '1'=5"));
    assert_ne!(objective("--class-weight 1=5"), objective(""));
}

#[test]
fn predictions_for_a_shuffled_file_with_an_unseen_level_join_back_whole() {
    let later = "region,plan,remark,customer,age\nnorth,plus,,007,44\nmoon,basic,\"a, b\",=1+1,30\n\
                 south,gold,\"two\n\nlines\",C3,?\n";
    let folder = folder(&customers()).with("later", later);
    folder.ok("train d --scale standard -C 100 --probability -o m");
    let outcome = folder.ok("predict m later --keep customer,remark -o p");
    let joined =
        "customer,remark,prediction\n007,,no\n'=1+1,\"a, b\",yes\nC3,\"two\n\nlines\",yes\n";
    assert_eq!(folder.read("p"), joined);
    assert_has(
        &outcome.err,
        &["column \"region\", 1 row has a level that training never saw", "\"moon\""],
    );

    let both = folder.ok("predict m later --csv --scores --probability").out;
    let mut lines = both.lines();
    assert_eq!(lines.next(), Some("prediction,score_yes,probability_no,probability_yes"));
    let scores = folder.ok("predict m later --scores -o -").out.replace(' ', ",");
    assert_eq!(
        lines.zip(scores.lines()).filter(|(line, start)| line.starts_with(start)).count(),
        3
    );
}

#[test]
fn a_gap_is_filled_or_its_dropped_row_keeps_its_place() {
    let folder = folder(include_str!("inputs/missing_train.csv"))
        .with("q", include_str!("inputs/missing_query.csv"))
        .with("sparse", "1:0\n1:nan\n1:5 2:5\n");
    folder.ok("train d --kernel linear -o m");
    let filled = folder.ok("predict m q --keep id");
    assert_eq!(filled.out, "id,prediction\n1,x\n2,y\n3,x\n4,y\n");
    assert_has(&filled.err, &["training median 3"]);
    let dropping = |arguments| folder.ok(&format!("predict m {arguments} --drop-missing")).out;
    assert_eq!(dropping("q --keep id"), "id,prediction\n1,x\n2,\n3,x\n4,y\n");
    assert_eq!(dropping("q -o -"), "x\nx\ny\n");
    assert_eq!(dropping("sparse --csv"), "prediction\nx\n\"\"\ny\n");
    // The last chunk holds dropped rows alone.
    folder.write("long", format!("a,b,label\n0,0,x\n{}", "?,0,x\n".repeat(20_000)));
    assert_eq!(dropping("long --csv --scores").lines().filter(|line| *line == ",").count(), 20_000);
    folder.refuses("predict m q --keep name", &["--keep \"name\"", "\"id\""]);
}

#[test]
fn a_label_that_nearly_matches_a_class_is_named() {
    let folder = folder("1,2, low\n1,3, low\n7,8, high\n").with("t", "1,2, low.\n");
    assert_has(&folder.ok("train d --test t").err, &["\"low.\" nearly matches its class \"low\""]);
}

#[test]
fn a_file_of_predictions_keeps_direction_marks() {
    let label = "\u{202b}שלום\u{202c}";
    let folder = folder(&format!("x,y\n-1,{label}\n1,b\n"));
    folder.ok("train d -o m");
    folder.ok("predict m d -o p");
    assert_eq!(folder.read("p"), format!("{label}\nb\n"));
    assert!(!folder.ok("predict m d --keep y").out.contains('\u{202b}'));
}

#[test]
fn arff_classes_that_are_one_number_survive_saving() {
    let header = "@relation r\n@attribute version {1.1,1.10}\n@attribute y {2.1,2.10}\n@data\n";
    let folder = folder(&format!("{header}1.1,2.1\n1.10,2.10\n"));
    folder.ok("train d -o m");
    assert_eq!(folder.json("predict m d -o p")["accuracy"], 1.0);
    assert_eq!(folder.read("p"), "2.1\n2.10\n");
}

#[test]
fn the_weights_of_arff_rows_count_in_training() {
    let header = "@relation r\n@attribute x real\n@attribute y {a,b}\n@data\n";
    for (rows, heavier) in [("0,a,{5}\n0,b\n0,b\n", "a\n"), ("0,a\n0,a\n0,b,{5}\n", "b\n")] {
        let folder = folder(&format!("{header}{rows}"));
        folder.ok("train d --kernel rbf:gamma=1 -o m");
        assert_eq!(folder.ok("predict m d -o -").out, heavier.repeat(3));
    }
}
