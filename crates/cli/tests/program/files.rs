//! Data files as people write them, through the whole program.

use crate::harness::{Folder, assert_has, repository};

/// Each sample file, and a clean one that must give the very same model.
const READABLE: &[(&str, &str)] = &[
    ("big_index", "1 3000000000:1\n-1 1:2 2:1\n"),
    ("blank_last", "1 1:1\n-1 1:2 2:1\n"),
    ("bom", "1 1:1\n-1 1:2 2:1\n"),
    ("comment_glued", "1 1:1\n-1 1:2 2:1\n"),
    ("comment_inline_colon", "1 1:1\n-1 1:2 2:1\n"),
    ("comment_line", "1 1:1\n-1 1:2 2:1\n"),
    ("count_header", "1 0:1\n2 1:1\n"),
    ("crlf_label_only", "1 1:0\n-1 1:2\n"),
    ("crlf_trailing_space", "1 1:1 2:3\n-1 1:2\n"),
    ("float_int_labels", "1.0 1:1\n-1.0e0 1:2\n"),
    ("plain", "+1 1:1.0 2:3.0\n-1 1:2 2:1\n"),
    ("qid", "1 1:1\n-1 1:2\n"),
    ("short_floats", "1 1:0.5 2:5 3:0.001\n-1 1:2 2:1\n"),
    ("string_labels", "cat 1:1\ndog 1:2\n"),
    ("subnormal", "1 1:0.1e-309\n-1 1:2 2:1\n"),
    ("tabs", "1 1:1 2:3\n-1 1:2 2:1\n"),
    ("unsorted", "1 1:1 2:3\n-1 1:2 2:1\n"),
    ("zero_based", "1 1:3 0:1\n-1 0:2 1:1\n"),
];

const REFUSED: &[(&str, &[&str])] = &[
    ("decimal_comma", &["line 1", "1:0,5"]),
    ("dense_no_colon", &["--label"]),
    ("duplicate", &["line 1", "1:3"]),
    ("empty", &["is empty"]),
    ("fraction_labels", &["--method svr"]),
    ("multilabel", &["line 1", "1,2"]),
    ("nan", &["line 1", "nan"]),
    ("no_label", &["no labels"]),
    ("truncated", &["line 2", "\"2\""]),
];

#[test]
fn readable_files_give_the_model_of_a_clean_one() {
    let folder = Folder::new();
    for (name, clean) in READABLE {
        folder.ok(&format!("train %{name}.svm --kernel rbf:gamma=1 -o m"));
        let expected = folder.pipe(clean, "train - --kernel rbf:gamma=1 -o -").out;
        assert_eq!(folder.read("m"), expected, "{name}");
        let result = folder.json(&format!("predict m %{name}.svm"));
        assert_eq!([&result["rows"], &result["accuracy"]], [2.0, 1.0], "{name}");
    }
}

#[test]
fn other_files_are_refused_by_name_line_and_token() {
    let folder = Folder::new();
    for (name, phrases) in REFUSED {
        folder.refuses(
            &format!("train %{name}.svm --task classify -o m"),
            &[*phrases, &[name]].concat(),
        );
    }
    assert!(folder.names().is_empty());
    let samples = std::fs::read_dir(repository().join("crates/data/tests/read/files")).unwrap();
    let is_svmlight = |entry: &std::fs::DirEntry| entry.path().extension() == Some("svm".as_ref());
    assert_eq!(samples.flatten().filter(is_svmlight).count(), READABLE.len() + REFUSED.len());
}

#[test]
fn files_that_serve_one_purpose_serve_it() {
    let folder = Folder::new();
    folder.ok("train %plain.svm -o m");
    assert_eq!(folder.ok("predict m %no_label.svm -o -").out, "+1\n-1\n");
    assert_has(&folder.ok("predict m %no_label.svm").err, &["-o"]);
    assert_eq!(folder.json("train %fraction_labels.svm --method svr")["rows"], 2);
    assert_eq!(folder.json("train %dense_no_colon.svm --label 1")["features"], 2);
    assert_eq!(folder.json("train %big_index.svm --scale standard")["features"], 3_000_000_000_u64);
    for format in ["gz", "bz2", "xz"] {
        assert_eq!(folder.json(&format!("train %two_streams.{format}"))["rows"], 2);
    }
}

#[test]
fn the_reading_options_reach_every_command() {
    let table = b"id;esp\xe8ce;a;b\nr1;ch\xeane;0,5;1\nr2;orme;;2\nr3;orme;2,5;3\nr4;orme;3;4\n";
    let folder = Folder::new().with("d", table);
    let options = "--encoding latin1 --delimiter ; --label espèce --ignore id";
    assert_eq!(folder.json(&format!("train d {options}"))["rows"], 4);
    for command in ["train d -C 100 -o m", "predict m d -o p", "two-sample d d", "plot d -o p.svg"]
    {
        let outcome = folder.ok(&format!("{command} {options} --drop-missing"));
        assert_has(&outcome.err, &["1 incomplete row"]);
    }
    assert_eq!(folder.read("p"), "chêne\norme\norme\n");
    let fit = folder.json("train d --encoding latin1 --label 2 --columns b");
    assert_eq!([&fit["rows"], &fit["features"]], [4, 1]);
    assert_eq!(folder.pipe("b\ta\n1\t0.5\n", "predict m - --delimiter tab -o -").out, "chêne\n");
}

#[test]
fn a_name_that_promises_another_format_is_refused_before_reading() {
    let folder = Folder::new().with("empty", "");
    for (command, also) in [
        ("predict empty empty --csv", "out.json"),
        ("generate moons", "out.json"),
        ("export empty", "out.json"),
        ("train empty", "out.csv"),
        ("tune empty", "out.csv"),
    ] {
        for name in ["out.xls", "OUT.XLS", "out.feather", "out.csv.gz", "m.onnx", "p.png", also] {
            folder.refuses(&format!("{command} -o {name}"), &[name, "the name promises"]);
        }
    }
    folder.refuses("generate moons -o out.parquet", &["the name promises"]);
    folder.refuses("plot empty -o out.xlsx", &[".png"]);
    assert_eq!(folder.names(), ["empty"]);
    for line in [
        "generate moons --rows 20 -o d.csv",
        "train d.csv -o m.json",
        "predict m.json d.csv -o v1.2",
    ] {
        folder.ok(line);
    }
}
