//! Raw tables, with IDs, categories and gaps.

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
    for command in ["train d", "tune d --grid C=10 --folds 2", "compare d --folds 2 --kernel rbf"] {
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
    folder.ok("train d -o unscaled");
    folder.refuses("export unscaled", &["categories or gaps"]);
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
    assert_has(&folder.ok("train d --categorical zip").err, &["152 levels", "the 2 commonest"]);
}

#[test]
fn a_doubtful_label_or_a_row_number_is_pointed_out() {
    let words_first = folder(include_str!("inputs/label_first.csv")).ok("train d").err;
    assert!(words_first[words_first.find("--").unwrap()..].starts_with("--label kind"));
    let named_first = folder(include_str!("inputs/label_first_numeric.csv")).ok("train d").err;
    assert_has(&named_first, &["warning: ", "\"p3\" as the label", "--label label"]);
    let numbered = folder(include_str!("inputs/row_number.data")).ok("train d");
    assert_has(&numbered.err, &["warning: d: column 1 counts the rows", "--ignore 1"]);
    assert_has(&numbered.out, &["column 4"]);
}

#[test]
fn a_class_in_single_quotes_is_found_without_them() {
    let folder = folder(include_str!("inputs/quoted_labels.csv"));
    let objective = |options| folder.json(&format!("train d {options}"))["objective"].clone();
    assert_eq!(objective("--class-weight 1=5"), objective("--class-weight '1'=5"));
    assert_ne!(objective("--class-weight 1=5"), objective(""));
}
