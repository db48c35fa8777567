//! Reading against a model, or against another sample.

use super::*;

fn for_table() -> Reader {
    trained_on(&read("a,b,y\n1,2,oak\n").unwrap())
}

#[test]
fn columns_are_matched_by_name() {
    let read = |text| for_table().read(source(text));
    assert_data(&read("Y,b,A\nelm,2,1\n").unwrap(), &[[1.0, 2.0]], &["elm"]);
    assert_data(&read("b,a\n2,1\n").unwrap(), &[[1.0, 2.0]], &[]);
    let extra = read("id,b,a,z\nT1,2,1,9\n").unwrap();
    assert_data(&extra, &[[1.0, 2.0]], &[]);
    assert_noted(&extra, "\"id\", \"z\"");
    assert_refused(read("a,c,y\n1,2,oak\n"), &["lacking", "\"b\""]);
    assert_refused(for_table().label("a").read(source("a,b\n1,2\n")), &["is a feature"]);
    let renamed = for_table().label("kind").read(source("kind,a,b\nelm,1,2\n")).unwrap();
    assert_data(&renamed, &[[1.0, 2.0]], &["elm"]);
}

#[test]
fn names_that_repeat_or_differ_in_case_stay_apart() {
    let reader = trained_on(&read("x,X,x,y\n1,2,3,0\n").unwrap());
    assert_data(&reader.read(source("X,x,x\n2,1,3\n")).unwrap(), &[[1.0, 2.0, 3.0]], &[]);
}

#[test]
fn the_options_of_training_suit_a_test_file() {
    for label in ["y", "1"] {
        let options = Reader::new().label(label).ignore(["id"]);
        let data = options.read(source("y,id,a\noak,T1,1\n")).unwrap();
        let reader = options.for_model(data.schema(), 1);
        assert_data(&reader.read(source("a,y\n2,elm\n")).unwrap(), &[[2.0]], &["elm"]);
        assert_data(&reader.read(source("a\n2\n")).unwrap(), &[[2.0]], &[]);
    }
}

#[test]
fn without_names_columns_are_matched_by_position() {
    let data = for_table().read(source("1,2,elm\n")).unwrap();
    assert_data(&data, &[[1.0, 2.0]], &["elm"]);
    assert_noted(&data, "by position");
    assert_data(&for_table().read(source("1,2\n")).unwrap(), &[[1.0, 2.0]], &[]);
    assert_refused(for_table().read(source("1,2,3,4\n")), &["4 feature columns", "model has 2"]);
    assert_refused(for_table().read(source("1\n2\n")), &["1 feature column", "model has 2"]);

    let label_first = trained_on(&Reader::new().label("1").read(source("7,1,2\n")).unwrap());
    assert_data(&label_first.read(source("8,3,4\n")).unwrap(), &[[3.0, 4.0]], &["8"]);
    assert_data(&label_first.read(source("3,4\n")).unwrap(), &[[3.0, 4.0]], &[]);
}

#[test]
fn unknown_labels_do_not_stop_prediction() {
    for text in ["a,b,y\n1,2,?\n", "a,b,y\n1,2,\n", "? 1:1 2:2\n"] {
        let data = for_table().read(source(text)).unwrap();
        assert_data(&data, &[[1.0, 2.0]], &[]);
    }
}

#[test]
fn svmlight_follows_the_base_of_the_model() {
    let one_based = trained_on(&read("1 1:1 2:2\n").unwrap());
    let read_by = |reader: &Reader, text| reader.read(source(text)).unwrap();
    assert_data(&read_by(&one_based, "1 1:5\n"), &[[5.0, 0.0]], &["1"]);
    assert_data(&read_by(&one_based, "1\n"), &[[0.0, 0.0]], &["1"]);
    assert_data(&read_by(&one_based, "2:5 3:6\n"), &[[0.0, 5.0, 0.0, 6.0]], &[]);
    let with_zero = read_by(&one_based, "1 0:4 1:5 3:6\n");
    assert_data(&with_zero, &[[5.0, 0.0, 4.0, 6.0]], &["1"]);
    assert_noted(&with_zero, "index 0");

    let zero_based = trained_on(&read("1 0:1 1:2\n").unwrap());
    assert_data(&read_by(&zero_based, "1 1:5\n"), &[[0.0, 5.0]], &["1"]);
}

#[test]
fn two_tables_are_matched_by_name() {
    let pair = |reader: Reader, a, b| reader.read_pair(source(a), source(b));
    let (first, second) = pair(Reader::new(), "a,b\n1,2\n", "b,a\n4,3\n").unwrap();
    assert_data(&first, &[[1.0, 2.0]], &[]);
    assert_data(&second, &[[3.0, 4.0]], &[]);
    assert_data(&pair(Reader::new(), "1\n2\n", "x\n3\n").unwrap().1, &[[3.0]], &[]);
    assert_refused(pair(Reader::new(), "a\n1\n", "a,b\n1,2\n"), &["\"b\"", "`ignore"]);
    assert_refused(pair(Reader::new(), "a,b\n1,2\n", "a\n1\n"), &["\"b\"", "lacking", "`ignore`"]);
    assert_refused(pair(Reader::new(), "1,2\n", "1,2,3\n"), &["first sample has 2"]);
    assert_data(
        &pair(Reader::new().ignore(["b"]), "a\n1\n", "b,a\n1,2\n").unwrap().1,
        &[[2.0]],
        &[],
    );
}

#[test]
fn two_svmlight_files_share_base_and_width() {
    let (with_zero, without) = ("1 0:1 1:2\n", "1 1:3 2:4\n");
    let (a, b) = Reader::new().read_pair(source(with_zero), source(without)).unwrap();
    let (d, c) = Reader::new().read_pair(source(without), source(with_zero)).unwrap();
    for (with_zero, without) in [(a, b), (c, d)] {
        assert_data(&with_zero, &[[1.0, 2.0, 0.0]], &[]);
        assert_data(&without, &[[0.0, 3.0, 4.0]], &[]);
    }
    let (table, wide) = Reader::new().read_pair(source("1,2\n"), source("2000000000:1")).unwrap();
    assert_eq!(table.points().features(), wide.points().features());
    assert!(table.points().is_sparse());
    assert_noted(&table, "count as zero");
}
