//! `rkbs predict`.

use serde_json::json;

use crate::harness::{Folder, assert_has, assert_near, number};

#[test]
fn one_score_is_positive_for_the_last_label() {
    // Numbers sort by value, unless a word is among them.
    for (first, last) in [("2", "7"), ("9", "10"), ("a", "b"), ("#x", "1"), ("10a", "9")] {
        for rows in [format!("-1,{first}\n1,{last}"), format!("1,{last}\n-1,{first}")] {
            let folder = Folder::new().with("d", format!("x,y\n{rows}\n")).with("q", "x\n3\n-2\n");
            assert_eq!(
                folder.json("train d --kernel linear -o m")["classes"],
                json!([first, last])
            );
            let lines = folder.predictions("m q --scores");
            assert_eq!(lines, [(last.into(), vec![3.0]), (first.into(), vec![-2.0])]);
            assert_eq!(folder.ok("predict m q -o -").out, format!("{last}\n{first}\n"));
        }
    }
}

#[test]
fn columns_follow_sorted_labels_and_the_label_is_the_highest() {
    for classes in [["2", "9", "10"], ["10", "9", "other"]] {
        let row = |at: usize| format!("{},{}\n", at as f64 / 10.0, classes[[1, 2, 0][at / 20]]);
        let folder = Folder::new().with("d", String::from_iter((0..60).map(row)));
        assert_eq!(folder.json("train d --probability -o m")["classes"], json!(classes));
        for flag in ["--scores", "--probability"] {
            let lines = folder.predictions(&format!("m d {flag}"));
            assert_eq!([10, 30, 50].map(|at| &lines[at].0), [1, 2, 0].map(|at| classes[at]));
            for (label, numbers) in lines {
                let highest = (0..3).max_by(|&a, &b| numbers[a].total_cmp(&numbers[b])).unwrap();
                assert_eq!((label.as_str(), numbers.len()), (classes[highest], 3));
                if flag == "--probability" {
                    assert_near(numbers.iter().sum(), 1.0, 1e-9);
                }
            }
        }
    }
}

#[test]
fn the_summary_counts_what_was_confused() {
    let test = "x,y\n-1,a\n-1,a\n1,a\n1,b\n1,c\n";
    let folder = Folder::new().with("d", "x,y\n-1,a\n1,b\n").with("t", test);
    folder.ok("train d -o m");
    let result = folder.json("predict m t");
    assert_eq!([&result["rows"], &result["accuracy"]], [5.0, 0.6]);
    assert!(number(&result["predict_seconds"]) > 0.0);
    assert_eq!(result["confusion"], json!([[2, 1, 0], [0, 1, 0], [0, 1, 0]]));
    let b = json!({ "label": "b", "rows": 1, "precision": 1.0 / 3.0, "recall": 1.0 });
    assert_eq!(result["per_class"][1], b);
    assert_eq!(result.get("log_loss"), None);
    assert_has(&folder.ok("predict m t").err, &["1 of 5 rows", "\"c\""]);
    assert_eq!(folder.json("predict m t --no-label").get("accuracy"), None);
}

#[test]
fn a_row_scores_the_same_in_any_chunk() {
    let folder = Folder::new();
    folder.ok("train @moons --kernel rbf -o m");
    let all = folder.ok("generate moons --rows 40000 --seed 3").out;
    folder.write("all", &all);
    folder.write("last", format!("x1,x2,label\n{}\n", all.lines().last().unwrap()));
    let lines = folder.predictions("m all --scores");
    assert_eq!(lines[39_999..], folder.predictions("m last --scores"));
    let right = all
        .lines()
        .skip(1)
        .zip(&lines)
        .filter(|(row, line)| row.ends_with(&format!(",{}", line.0)));
    assert_eq!(folder.json("predict m all")["accuracy"], right.count() as f64 / 40_000.0);
}

#[test]
fn a_narrower_or_wider_svmlight_file_counts_every_feature() {
    let folder = Folder::new().with("d", "1 1:1 2:1\n-1 1:-1 2:-1\n");
    folder.ok("train d --kernel rbf:gamma=0.5 -C 100 --tol 1e-9 -o m");
    let score =
        |near: f64, far: f64| ((-near / 2.0).exp() - (-far / 2.0).exp()) / (1.0 - (-4.0_f64).exp());
    for (row, expected) in [("1 1:1\n", score(1.0, 5.0)), ("1 1:1 2:1 3:2\n", score(4.0, 12.0))] {
        folder.write("t", row);
        assert_near(folder.predictions("m t --scores")[0].1[0], expected, 1e-7);
        for options in ["", "--scale standard", "--method parzen", "--space rbf:p=1.5"] {
            assert_eq!(folder.json(&format!("train d --test t {options}"))["accuracy"], 1.0);
        }
        folder.ok("plot m t -o p.svg");
    }
}

#[test]
fn close_large_values_survive_saving() {
    let folder = Folder::new().with("d", "x,y\n100000001,a\n100000002,b\n");
    assert_eq!(folder.json("train d --kernel rbf:gamma=1 --test d -o m")["accuracy"], 1.0);
    assert_eq!(folder.ok("predict m d -o -").out, "a\nb\n");
}

#[test]
fn the_density_rule_ranks_classes_far_from_the_data() {
    let folder = Folder::new().with("d", "x,y\n0,zero\n1,one\n").with("q", "x\n50\n");
    folder.ok("train d --method parzen-density --kernel rbf:sigma=0.01 -o m");
    assert_eq!(folder.predictions("m q --probability"), [("one".into(), vec![1.0, 0.0])]);
}

#[test]
fn a_libsvm_model_predicts_with_sorted_columns() {
    let model = "svm_type c_svc\nkernel_type linear\nnr_class 2\ntotal_sv 2\nrho 0\nlabel 7 2\n\
                 nr_sv 1 1\nSV\n0.5 1:1\n-0.5 1:-1\n";
    let folder = Folder::new().with("m", model).with("t", "7 1:3 2:5\n2 1:-2\n");
    assert_eq!(
        folder.predictions("m t --scores"),
        [("7".into(), vec![3.0]), ("2".into(), vec![-2.0])]
    );
    let info = folder.json("info m");
    assert_eq!((&info["classes"], &info["support_vectors"]), (&json!(["2", "7"]), &json!(2)));
}

#[test]
fn text_from_files_never_acts_on_the_terminal() {
    let folder = Folder::new().with("d", "x\u{1b}[2J,y\u{9b}1m\n-1,a\u{202e}\n1,b\n");
    let trained = folder.ok("train d --kernel rbf --max-iter 1 -o m");
    let model = folder.read("m").replace("\"b\"", r#""b\u001b]0;\u009b\n""#);
    folder.write(
        "m",
        model.replace(
            "\"warnings\":[]",
            r#""warnings":[{"kind":"scaling","message":["\u001b[H"],"hints":[]}]"#,
        ),
    );
    let lines =
        ["info m", "info m --json", "predict m d", "predict m d -o -", "train d --label \u{1b}c"];
    for outcome in lines.map(|line| folder.run(line)).iter().chain([&trained]) {
        let text = format!("{}{}", outcome.out, outcome.err);
        assert!(!text.is_empty() && !text.contains(['\u{1b}', '\u{9b}', '\u{202e}']), "{text:?}");
    }
    assert_eq!(folder.ok("predict m d -o -").out.lines().count(), 2);
    assert_eq!(folder.json("info m")["classes"][1], "b\u{1b}]0;\u{9b}\n");
}

#[test]
fn a_row_of_gaps_is_predicted_in_its_place() {
    let folder = Folder::new().with("d", "a,b,y\n0,0,low\n1,1,low\n9,9,high\n");
    folder.ok("train d --kernel linear -o m");
    for (query, expected) in [
        ("a,b\n9,9\n,\n9,9\n", "high\nlow\nhigh\n"),
        ("a,b\n,\n9,9\n\n,\n", "low\nhigh\nlow\n"),
        (",\n9,9\n", "low\nhigh\n"),
        ("a,b\n,\n", "low\n"),
        ("a;b\n9;9\n\"\";\"\"\n9;9\n", "high\nlow\nhigh\n"),
        ("a\tb\n9\t9\n\t\n9\t9\n", "high\nlow\nhigh\n"),
        ("a,b\n9,9\n\t\n9,9\n", "high\nhigh\n"),
        ("a,b,y\n9,9,\n,,\n9,9,\n", "high\nlow\nhigh\n"),
    ] {
        assert_eq!(folder.pipe(query, "predict m - -o -").out, expected, "{query:?}");
    }
}

#[test]
fn an_empty_row_among_labelled_ones_is_not_scored_but_keeps_its_place() {
    let folder = Folder::new().with("d", "a,y\n0,low\n,\n9,high\n");
    assert_eq!(folder.json("train d -o m")["rows"], 2);
    let plain = folder.ok("predict m d -o -");
    assert_eq!(plain.out, "low\n\nhigh\n");
    assert_has(&plain.err, &["line 3: every cell is empty"]);
    assert_eq!(folder.json("predict m d")["rows"], 2);
    assert_eq!(folder.ok("predict m d --keep a").out, "a,prediction\n0,low\n,\n9,high\n");
}

#[test]
fn a_hash_sign_may_start_a_rows_text() {
    let rows = "red,0,low\nblue,1,low\nred,9,high\nblue,8,high\n";
    let folder = Folder::new().with("d", format!("tag,a,y\n{rows}"));
    folder.ok("train d --kernel linear -o m");
    for query in [
        "tag,a\nred,9\n# 2,0\n# a remark\nred,9\n",
        "id,tag,a\n# 1,red,9\n# 2,red,0\n# 3,red,9\n",
        "# 1,9\n# 2,0\nred,9\n",
        "a,tag,id\n9,red,1\n# 5,red,2\n0,red,3\n9,red,4\n",
    ] {
        assert_eq!(folder.pipe(query, "predict m - -o -").out, "high\nlow\nhigh\n", "{query:?}");
    }
    folder.write("labelled", "tag,a,y\n# 1,9,high\n# 2,0,high\n");
    assert_eq!(folder.json("predict m labelled")["accuracy"], 0.5);
}

#[test]
fn an_apostrophe_is_told_of_and_can_be_declined() {
    let folder = Folder::new()
        .with("d", "x,y\n-1,-\n1,+\n")
        .with("signs", "id,x\n-,1\n+,-1\n-5,1\n")
        .with("codes", "id,x\n-Kx9,1\n+44 20,-1\n");
    folder.ok("train d -o m");
    let signs = folder.ok("predict m signs --keep id");
    assert_eq!(signs.out, "id,prediction\n-,+\n+,-\n-5,+\n");
    let guarded = folder.ok("predict m codes --keep id");
    assert_eq!(guarded.out, "id,prediction\n'-Kx9,+\n\"'+44 20\",-\n");
    assert_has(&guarded.err, &["\"-Kx9\" got an apostrophe", "--verbatim"]);
    let verbatim = folder.ok("predict m codes --keep id --verbatim -o p.csv");
    assert_eq!(folder.read("p.csv"), "id,prediction\n-Kx9,+\n\"+44 20\",-\n");
    assert!(!signs.err.contains("apostrophe") && !verbatim.err.contains("apostrophe"));

    folder.pipe("x,y\n-1,-ve\n1,+ve\n", "train - -o m");
    assert_has(&folder.ok("predict m signs --csv").err, &["\"+ve\" got an apostrophe"]);
    assert_eq!(folder.ok("predict m signs --verbatim").out, "prediction\n+ve\n-ve\n+ve\n");
}
