//! The positive class, the usual metric, and thresholds that are chosen and saved.

use rkbs::data::{Label, Reader};
use rkbs::selection::{Metric, Threshold};
use rkbs::{Result, Svc, kernel::Linear};

use crate::harness::{Folder, assert_has, assert_near, number};

/// One row in five has the `rare` label, and lies higher on the whole.
fn events(rare: &str) -> Folder {
    let row = |row: u32| {
        let is_rare = row.is_multiple_of(5);
        let x = f64::from(row * 37 % 101) / 50.0 + if is_rare { 1.2 } else { 0.0 };
        format!("{x},{}\n", if is_rare { rare } else { "m" })
    };
    Folder::new().with("d", (0..100).map(row).fold("x,y\n".to_owned(), |text, row| text + &row))
}

#[test]
fn the_rarer_class_is_judged_alike_wherever_it_sorts() {
    let judged = |rare: &str, options: &str| {
        let line = format!("tune d --kernel linear -C 9 --test d --curves c.svg {options}");
        let folder = events(rare);
        let [f1, ranked] = ["f1", "average-precision"]
            .map(|metric| folder.json(&format!("{line} --metric {metric} --folds 2")));
        let class = f1["model"]["positive_class"].as_str().unwrap().to_owned();
        assert_eq!(f1["test"]["positive_class"], class);
        let legend = format!("{class} (average precision");
        assert_has(&folder.read("c.svg"), &["Precision against recall", "Lift", &legend]);
        (class, [f1, ranked].map(|it| number(&it["test_score"])))
    };
    let [early, late, named] = [judged("a", ""), judged("z", ""), judged("a", "--positive m")];
    assert_eq!([&early.0, &late.0, &named.0], ["a", "z", "m"]);
    for at in 0..2 {
        assert_near(early.1[at], late.1[at], 1e-9);
        assert!(named.1[at] > early.1[at] + 0.1);
    }
    let folds = |options: &str| {
        let line = format!("compare d --kernel linear --metric average-precision {options}");
        number(&events("a").json(&line)["results"][0]["score"])
    };
    assert!(folds("--positive m") > folds("") + 0.1);
}

#[test]
fn a_rare_class_and_the_table_model_are_judged_by_ranking() {
    let folder = events("a").with("even", "x,y\n1,0\n2,0\n3,0\n4,1\n5,1\n6,1\n7,1\n");
    for (line, metric) in [
        ("tune d --kernel linear -C 1", "auc"),
        ("compare d --kernel linear", "auc"),
        ("tune d --kernel linear -C 1 --folds 21", "accuracy"),
        ("tune even --folds 2 --kernel linear -C 1", "accuracy"),
        ("tune even --folds 2 --kernel linear -C 1 --threshold f1", "auc"),
        ("tune even --folds 2", "auc"),
        ("compare even --folds 2 --kernel linear --space table --task regress", "r2"),
        ("tune even --folds 7 --task regress", "mse"),
    ] {
        assert_eq!(folder.json(line)["metric"], metric, "{line}");
    }
}

#[test]
fn a_saved_threshold_moves_the_labels_and_nothing_else() {
    for (rare, options) in [
        ("a", "--class-weight balanced"),
        ("z", "--kernel linear --probability"),
        ("a", "--method parzen-density"),
    ] {
        let folder = events(rare);
        folder.ok(&format!("train d {options} -o plain"));
        let summary = folder.ok(&format!("train d {options} --threshold top=30% -o m")).out;
        assert_has(&summary, &["top=0.3", "30.0% of 100 held-out rows", "precision", "recall"]);
        let cut = &folder.json("info m")["threshold"];
        let [plain, moved] =
            ["plain", "m"].map(|it| folder.predictions(&format!("{it} d --scores --probability")));
        for ((bare, (label, numbers)), plain) in
            folder.predictions("m d").iter().zip(&moved).zip(&plain)
        {
            assert!(bare.0 == *label && *numbers == plain.1);
            assert_eq!(label == rare, (numbers[0] > number(&cut["score"])) == (rare == "z"));
            let chance = numbers[1 + usize::from(rare == "z")];
            assert_eq!(label == rare, chance > number(&cut["probability"]));
        }
        let flagged = moved.iter().filter(|row| row.0 == rare).count();
        assert!((24..=36).contains(&flagged), "{options}: {flagged}");
        assert_eq!(folder.predictions("m d --threshold 0"), folder.predictions("plain d"));
    }
}

#[test]
fn rust_saves_the_threshold_of_the_program() -> Result<()> {
    let folder = events("a");
    let data = Reader::new().read(folder.path("d"))?;
    let svc = Svc::new(Linear).positive(Label::new("m")).threshold(Threshold::Best(Metric::Mcc));
    let model = svc.fit(data.points(), &data.class_labels()?)?;
    let saved = folder.ok("train d --kernel linear --positive m --threshold mcc -o -").out;
    assert!(model.to_json()?.trim() == saved.trim());
    Ok(())
}

#[test]
fn what_has_no_positive_class_or_threshold_is_refused() {
    let folder = events("a").with("few", "x,y\n1,0\n2,0\n3,1\n");
    folder.refuses("train d --positive b", &["--positive", "\"a\" and \"m\""]);
    folder.refuses("tune @iris --positive setosa", &["--positive", "two classes", "3"]);
    folder.refuses("train @iris --threshold f1", &["--threshold", "two classes", "3"]);
    folder.refuses("train d --method svr --threshold f1", &["--threshold", "svr"]);
    folder.refuses("train d --method one-class --positive a", &["--positive", "one-class"]);
    folder.refuses("train d --threshold 0.3", &["top=5%"]);
    folder.refuses("train d --threshold auc", &["no threshold changes"]);
    folder.refuses("train d --threshold top=5", &["between 0 and 1"]);
    folder.refuses("train few --threshold f1", &["held-out rows of both classes"]);
    folder.ok("train @moons --kernel linear --scale none --threshold f1 -o m");
    folder.refuses("export m", &["no LIBSVM form", "threshold"]);
}
