//! With no option but the method, the answer is right and of use.

use rkbs::data::Reader;
use rkbs::kernel::Rbf;
use rkbs::{Parzen, TableClassifier};

use crate::harness::{Folder, assert_has, assert_near, number, repository};

const RENTS: &str = include_str!("inputs/wild-target.ref.csv");
const MISTYPED_RENTS: &str = include_str!("inputs/wild-target.csv");

/// A wave with targets near 1, the first of which may be replaced.
fn wave(first: Option<&str>) -> String {
    let row = |at: u32| {
        let x = f64::from(at * 37 % 300) / 50.0;
        let y = (1.0 + x.sin() / 2.0).to_string();
        format!("{x},{}\n", first.filter(|_| at == 0).unwrap_or(&y))
    };
    "x,y\n".to_owned() + &String::from_iter((0..300).map(row))
}

#[test]
fn the_library_and_the_program_save_the_same_model_of_a_table() {
    let data = Reader::new().read(repository().join("datasets/customers.csv")).unwrap();
    let (x, y) = (data.points(), data.class_labels().unwrap());
    let folder = Folder::new();
    for (options, model) in [
        ("", TableClassifier::new().fit(x, &y)),
        ("--method parzen", Parzen::new(Rbf::default()).fit(x, &y)),
    ] {
        folder.ok(&format!("train @customers {options} -o program"));
        model.unwrap().save(folder.path("library")).unwrap();
        assert_eq!(folder.read("library"), folder.read("program"), "{options}");
    }
}

#[test]
fn a_table_is_standardised_when_rkbs_picks_the_width() {
    let folder = Folder::new();
    for (options, scale) in [
        ("--method svc", "standard"),
        ("--method parzen-density", "standard"),
        ("--kernel 0.5*linear+laplacian", "standard"),
        ("--space rbf:p=1.5,nodes=200", "standard"),
        ("--kernel chi2", "minmax"),
    ] {
        let trained = folder.json(&format!("train @wine --test @wine {options}"));
        assert_eq!(trained["scale"], scale, "{options}");
        assert!(number(&trained["accuracy"]) > 0.97, "{options}");
    }
    assert_eq!(folder.json("train @wine --kernel rbf:sigma=100")["scale"], "none");
    assert_eq!(folder.json("tune @wine --kernel rbf:sigma=100")["model"]["scale"], "none");
    assert_eq!(folder.json("train %plain.svm")["scale"], "none");
}

#[test]
fn two_samples_are_standardised_unless_a_spec_has_a_width() {
    // Only the column in small units differs.
    let sample = |shift: f64| {
        let row =
            |at: u32| format!("{},{}\n", at * 7919 % 100_000, shift + f64::from(at % 10) / 100.0);
        "income,rate\n".to_owned() + &String::from_iter((0..100).map(row))
    };
    let folder = Folder::new().with("a.csv", sample(0.0)).with("b.csv", sample(0.1));
    assert_eq!(folder.json("two-sample a.csv b.csv --kernel rbf")["reject"], true);
    assert_eq!(folder.json("two-sample a.csv b.csv --kernel rbf:sigma=30000")["reject"], false);
}

#[test]
fn a_regression_follows_the_size_of_its_targets() {
    let tiny = wave(None).replace('\n', "e-6\n").replacen("e-6", "", 1);
    let folder = Folder::new()
        .with("prices.csv", include_str!("inputs/default-svr.csv"))
        .with("tiny.csv", tiny);
    for file in ["prices.csv", "tiny.csv"] {
        for options in ["svr", "nu-svr", "svr --space table"] {
            let trained = folder.json(&format!("train {file} --test {file} --method {options}"));
            assert!(number(&trained["test"]["r2"]) > 0.9, "{file} {options}: {trained}");
        }
    }
}

#[test]
fn one_wild_target_ruins_no_regression() {
    let folder = Folder::new().with("clean.csv", wave(None));
    for wild in ["999999", "-1e30"] {
        folder.write("wild.csv", wave(Some(wild)));
        for options in ["svr", "nu-svr", "svr --space rbf:p=1.5", "svr --space table"] {
            let trained =
                folder.json(&format!("train wild.csv --test clean.csv --method {options}"));
            assert_eq!(trained["status"], "converged", "{wild} {options}");
            assert!(number(&trained["test"]["r2"]) > 0.97, "{wild} {options}: {trained}");
        }
    }
}

#[test]
fn one_wild_target_does_not_choose_the_parameters() {
    let folder = Folder::new().with("wild.csv", MISTYPED_RENTS).with("clean.csv", RENTS);
    let tuned = folder.json("tune wild.csv --test clean.csv --method svr");
    assert!(number(&tuned["test"]["r2"]) > 0.95);
    assert_has(&tuned["warnings"].to_string(), &["leaves out 1 of the targets"]);
}

#[test]
fn asking_for_probabilities_changes_no_label() {
    let folder = Folder::new().with("rare.csv", include_str!("inputs/weights-probability.csv"));
    for kind in ["", "--kernel rbf --probability"] {
        folder.ok(&format!("train rare.csv --class-weight balanced {kind} -o m"));
        let labels = |options: &str| {
            Vec::from_iter(
                folder.predictions(&format!("m rare.csv {options}")).into_iter().map(|row| row.0),
            )
        };
        assert!(labels("").iter().filter(|label| *label == "fraud").count() >= 15);
        assert_eq!(labels("--probability"), labels(""));
        assert_eq!(labels("--probability --scores"), labels(""));
    }
}

#[test]
fn one_class_learns_from_every_column_and_flags_few_rows() {
    let row = |at: u32| format!("{},{},{}\n", at * 7919 % 1000, at * 104_729 % 977, at * 31 % 89);
    let rows = String::from_iter((0..1000).map(row));
    let folder = Folder::new().with("plain.csv", format!("a,b,c\n{rows}"));
    assert_eq!(folder.json("train plain.csv --method one-class -o m")["features"], 3);
    assert_near(number(&folder.json("predict m plain.csv")["outliers"]), 45.0, 10.0);
    assert_eq!(folder.json("train plain.csv --method one-class --label c")["features"], 2);
    folder.write("named.csv", format!("a,class,c\n{rows}"));
    assert_eq!(folder.json("train named.csv --method one-class")["label"], "class");
}

#[test]
fn too_many_sums_are_refused_before_any_fit() {
    // The 1,124,250 pairs of these classes would take minutes and gigabytes to set up.
    let row = |at: u32| format!("{},{},c{}\n", at % 97, at % 89, at % 1500);
    let folder = Folder::new().with("many.csv", String::from_iter((0..90_000).map(row)));
    // The quotes are for the shell that limits the memory.
    let line = &format!("train many.csv --no-header --space 'sum({}rbf):p=1.5'", "rbf+".repeat(9));
    #[cfg(target_os = "linux")]
    assert_has(&folder.within_memory(1_000_000, line).err, &["past the limit", "sums"]);
    #[cfg(not(target_os = "linux"))]
    folder.refuses(&line.replace('\'', ""), &["past the limit", "sums"]);
}

#[cfg(target_os = "linux")]
#[test]
fn the_cache_fits_the_memory_that_the_process_may_have() {
    let folder = Folder::new();
    folder.ok("generate rings --rows 9000 --noise-columns 100 -o wide.csv");
    let outcome = folder.within_memory(250_000, "train wide.csv --kernel rbf --threads 2");
    assert_eq!(outcome.code, Some(0), "{}", outcome.err);
}
