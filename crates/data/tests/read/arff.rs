use rkbs_data::Label;

use super::*;

const HEADER: &str = "% Stones, by {weight}\n@RELATION 'some stones'\n\n\
    @attribute width numeric % in cm\n\
    @ATTRIBUTE 'is flat'\t{0,1}\n\
    @attribute grade{3, 1,\n  % the best\n  'top, \\'A\\''}\n\
    @attribute kind {flint,\"white chalk\"}\n\
    @data\n";

#[test]
fn dense_and_sparse_rows_read_alike() {
    for rows in [
        "1.5,0,3,flint\n% checked\n?, 1, 'top, \\'A\\'', \"white chalk\" % odd\n0,0,?,flint\n",
        "1.5 0 3 flint\n?,1,'top, \\'A\\'','white chalk'\n0\t0\t?\tflint",
        "{0 1.5}\n{0 ?, 1 1, 2 'top, \\'A\\'',3 'white chalk'} % odd\n{ 2 ? }\n",
    ] {
        let comments = "% a long story, 1:2\n".repeat(300);
        let data = read(&format!("{comments}{HEADER}{rows}")).unwrap();
        assert_eq!(cells(&data), ["1.5 0 '3'", "_ 1 'top, 'A''", "0 0 _"]);
        assert_eq!(spellings(&data), ["flint", "white chalk", "flint"]);
        assert_eq!(data.schema().feature_names.as_ref().unwrap(), &["width", "is flat", "grade"]);
        let from_csv = trained_on(&data).read(source("grade,is flat,width\n1,0,2\n")).unwrap();
        assert_eq!(cells(&from_csv), ["2 0 '1'"]);
    }
}

#[test]
fn a_wide_sparse_file_stays_sparse_and_takes_the_options_of_a_table() {
    let words = String::from_iter((0..5000).map(|at| format!("@attribute w{at} real\n")));
    let text = format!("@relation r\n@attribute y {{no,yes}}\n{words}@data\n{{0 yes,7 2}}\n{{}}\n");
    let data = Reader::new().label("y").ignore(["w0"]).read(source(&text)).unwrap();
    assert!(data.points().is_sparse() && !data.points().is_raw());
    assert_eq!((data.points().features(), spellings(&data)), (4999, vec!["yes", "no"]));
    assert_eq!(Vec::from_iter(data.points().get(0).unwrap().entries()), [(5, 2.0)]);
}

#[test]
fn strings_and_dates_are_judged_as_in_any_table() {
    let text = "@relation r\n@attribute id string\n@attribute town string\n\
        @attribute day date 'yyyy-MM-dd'\n@attribute y integer [0, 9]\n@data\n\
        1,Ayr,2024-01-01,1\n2,Ayr,2024-01-01,2\n3,Ely,2024-01-02,3\n";
    assert_eq!(
        cells(&read(text).unwrap()),
        ["'Ayr' 1704067200", "'Ayr' 1704067200", "'Ely' 1704153600"]
    );
}

#[test]
fn faults_name_their_line() {
    for (row, cause) in [
        ("1,0,3", "ends before"),
        ("1,0,3,'flint", "never closed"),
        ("{0 1", "never closed"),
        ("{4 1}", "from 0 to 3"),
        ("{0 1, 0 2}", "twice"),
        ("{0 1}, {-5}", "no weight"),
        ("1,0,3,flint,{heavy}", "no weight"),
        ("1,0,3,flint,{5},2", "no weight"),
        ("1,0,2,flint", "\"2\" is not a declared level of column \"grade\""),
        ("1,2,3,flint", "\"is flat\""),
        ("1,0,NA,flint", "\"NA\" is not a declared level"),
        ("1,0,'?',flint", "\"?\" is not a declared level"),
        ("1,0,3,Flint", "\"kind\""),
        ("{3 slate}", "\"kind\""),
        ("1,0,3,?", "missing"),
    ] {
        assert_refused(read(&format!("{HEADER}{row}\n")), &["line 11", cause]);
    }
    assert_refused(read(HEADER), &["no rows"]);
    assert_refused(read("@relation r\n@attribute a real\n"), &["@data"]);
    assert_refused(read("@relation r\n@attribute bag relational\n@data\n"), &["line 2", "\"bag\""]);
    assert_refused(read("@relation r\n@attribute a {x,\n@data\n"), &["line 2", "never closed"]);
}

#[test]
fn a_declared_level_is_no_gap() {
    let header = "@relation r\n@attribute a {NA,'?',null}\n@attribute y {NA,'?'}\n@data\n";
    for rows in ["NA,NA\n'?','?'\n?,NA\nnull,NA\n", "{}\n{0 '?',1 '?'}\n{0 ?}\n{0 null,1 NA}\n"] {
        let text = format!("{header}{rows}");
        let data = read(&text).unwrap();
        let later = trained_on(&data).read(source(&text)).unwrap();
        for data in [data, later] {
            assert_eq!(cells(&data), ["'NA'", "'?'", "_", "'null'"]);
            assert_eq!(spellings(&data), ["NA", "?", "NA", "NA"]);
        }
    }
}

#[test]
fn levels_may_be_listed_in_any_layout() {
    for levels in ["{a b c}", "{ a , b , c } % or {d}", "{a, % first\n b,\n c}", "{'a',\"b\",c,}"] {
        let text =
            format!("@relation r\n@attribute x real\n@attribute y {levels}\n@data\n1,c\n2,b");
        assert_eq!(spellings(&read(&text).unwrap()), ["c", "b"], "{levels}");
    }
}

#[test]
fn declared_classes_stay_apart_though_their_numbers_are_equal() {
    let text =
        "@relation r\n@attribute x real\n@attribute y {1.1,1.10,2}\n@data\n1,1.1\n2,1.10\n3,2";
    let labels = read(text).unwrap().class_labels().unwrap();
    assert_eq!(Vec::from_iter(labels.iter().map(Label::as_str)), ["1.1", "1.10", "2"]);
    assert!(labels[0] != labels[1] && labels[2] == Label::new("2.0"));
    let saved = serde_json::to_string(&labels).unwrap();
    assert_eq!(serde_json::from_str::<Vec<Label>>(&saved).unwrap(), labels);
}

#[test]
fn a_number_in_braces_weighs_its_row() {
    for rows in [
        "1,0,3,flint\n2,0,3,flint, {5} % sure\n3,0,3,flint {0.5}\n4,0,3,flint\n",
        "1 0 3 flint\n2 0 3 flint {5}\n3 0 3 'flint' { 0.5 }\n4 0 3 flint\n",
        "{0 1}\n{0 2}, {5}\n{0 3} {0.5}\n{0 4}\n",
    ] {
        let text = format!("{HEADER}{rows}");
        let data = read(&text).unwrap();
        assert_eq!(data.weights(), Some(&[1.0, 5.0, 0.5, 1.0][..]));
        assert_eq!(spellings(&data), ["flint"; 4]);
        let both = Reader::new().weight_column("width").read(source(&text)).unwrap();
        assert_eq!(both.weights(), Some(&[1.0, 10.0, 1.5, 4.0][..]));
        assert_refused(Reader::new().read_pair(source(&text), source(&text)), &["has a weight"]);
    }
}
