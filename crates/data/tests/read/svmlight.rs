use rkbs_kernel::ErrorKind;

use super::*;

fn file(name: &str) -> Result<Dataset> {
    Reader::new().read(fixture(&format!("{name}.svm")))
}

#[test]
fn untidy_files_read_as_if_clean() {
    for name in ["blank_last", "bom", "comment_glued", "comment_inline_colon", "comment_line"] {
        let data = file(name).unwrap();
        assert_data(&data, &[[1.0, 0.0], [2.0, 1.0]], &["1", "-1"]);
        assert!(data.notes().is_empty());
    }
    for name in ["tabs", "unsorted"] {
        assert_data(&file(name).unwrap(), &[[1.0, 3.0], [2.0, 1.0]], &["1", "-1"]);
    }
    assert_data(&file("plain").unwrap(), &[[1.0, 3.0], [2.0, 1.0]], &["+1", "-1"]);
    assert_data(&file("crlf_label_only").unwrap(), &[[0.0], [2.0]], &["1", "-1"]);
    assert_data(&file("crlf_trailing_space").unwrap(), &[[1.0, 3.0], [2.0, 0.0]], &["1", "-1"]);
    assert_data(&file("short_floats").unwrap(), &[[0.5, 5.0, 1e-3], [2.0, 1.0, 0.0]], &["1", "-1"]);
    assert_data(&file("subnormal").unwrap(), &[[1e-310, 0.0], [2.0, 1.0]], &["1", "-1"]);
    assert_data(&file("qid").unwrap(), &[[1.0], [2.0]], &["1", "-1"]);
    assert_data(&file("string_labels").unwrap(), &[[1.0], [2.0]], &["cat", "dog"]);
    assert_eq!(
        file("float_int_labels").unwrap().class_labels().unwrap(),
        ["1".into(), "-1".into()]
    );
}

#[test]
fn a_colon_may_have_spaces_after_it_and_the_last_line_needs_no_end() {
    let data = read("1 qid: 3 1: 0.5 2:\t-2\n-1 1:4 2:  3").unwrap();
    assert_data(&data, &[[0.5, -2.0], [4.0, 3.0]], &["1", "-1"]);
    assert_refused(read("1 1: 2:3\n"), &["\"1:\" is a missing value"]);
    assert_refused(read("1 1: 2 3\n"), &["\"3\" is not of the form"]);
}

#[test]
fn index_zero_is_a_feature() {
    let data = file("zero_based").unwrap();
    assert_data(&data, &[[1.0, 3.0], [2.0, 1.0]], &["1", "-1"]);
    assert!(data.schema().zero_based);
    assert!(!file("plain").unwrap().schema().zero_based);
}

#[test]
fn unused_leading_indices_keep_their_place() {
    assert_data(&read("1 3:5\n2 4:0\n").unwrap(), &[[0.0, 0.0, 5.0, 0.0], [0.0; 4]], &["1", "2"]);
}

#[test]
fn a_late_index_zero_moves_the_earlier_rows() {
    let data = read(&("1 1:7 2:8\n".repeat(40_000) + "2 0:9\n")).unwrap();
    let values = data.points().as_slice().unwrap();
    assert_eq!(values[..3], [0.0, 7.0, 8.0]);
    assert_eq!(values[values.len() - 6..], [0.0, 7.0, 8.0, 9.0, 0.0, 0.0]);
    assert!(data.schema().zero_based);
}

#[test]
fn the_form_follows_the_whole_file() {
    let (full, empty) = ("1 1:1 2:2 3:3 4:4\n", "1 4:4\n");
    for (first, then, sparse) in [(20_000, 200_000, true), (20_000, 20_000, false)] {
        for text in
            [full.repeat(first) + &empty.repeat(then), empty.repeat(then) + &full.repeat(first)]
        {
            let data = read(&text).unwrap();
            assert_eq!(data.points().is_sparse(), sparse);
            assert_eq!(data.points().non_zeros(), 4 * first + then);
            assert!(
                data.points().iter().all(|row| row.entries().all(|(at, x)| x == at as f64 + 1.0))
            );
        }
    }
}

#[test]
fn a_huge_index_stays_sparse() {
    let data = file("big_index").unwrap();
    assert!(data.points().is_sparse());
    assert_eq!(data.points().features(), 3_000_000_000);
    assert_eq!(data.points().get(0).unwrap().entries().collect::<Vec<_>>(), [(2_999_999_999, 1.0)]);
    assert_eq!(read("1 0:1 4294967294:1").unwrap().points().features(), Points::MAX_FEATURES);
    for index in ["4294967295", "99999999999999999999999"] {
        assert_eq!(read(&format!("1 {index}:1")).unwrap_err().kind(), ErrorKind::Limit);
    }
}

#[test]
fn a_file_without_labels_cannot_train() {
    let data = file("no_label").unwrap();
    assert_data(&data, &[[1.0, 3.0], [2.0, 1.0]], &[]);
    assert_refused(data.class_labels(), &["no_label.svm", "no labels"]);
    assert_refused(read("1 1:1\n1:2\n"), &["line 2", "\"1:2\"", "has a label"]);
    assert_refused(read("1:1\n1 1:2\n"), &["line 2", "has no label"]);
}

#[test]
fn fractions_are_targets_and_not_classes() {
    let data = file("fraction_labels").unwrap();
    assert_eq!(data.targets().unwrap(), [0.2, 0.7]);
    assert_refused(data.class_labels(), &["fraction_labels.svm", "regression"]);
}

#[test]
fn a_line_of_counts_is_not_a_row() {
    let data = file("count_header").unwrap();
    assert_data(&data, &[[1.0, 0.0], [0.0, 1.0]], &["1", "2"]);
    assert_noted(&data, "line 1 holds counts");
}

#[test]
fn faults_name_file_line_and_token() {
    for (name, line, token) in [
        ("decimal_comma", "line 1", "\"1:0,5\""),
        ("duplicate", "line 1", "\"1:3\""),
        ("nan", "line 1", "\"1:nan\""),
        ("truncated", "line 2", "\"2\""),
        ("multilabel", "line 1", "\"1,2\""),
    ] {
        assert_refused(file(name), &[&format!("{name}.svm: {line}: {token}")]);
    }
    assert_refused(file("empty"), &["empty.svm", "is empty"]);
    for token in ["2:inf", "2:1e999", "-2:1", "x:1", "2:1:1", "2:one", "qid:x"] {
        assert_refused(read(&format!("1 1:1\r\n\r\n1 {token}\r\n")), &["line 3", token]);
    }
    assert_refused(read("```\n1 1:1\n```\n"), &["line 1", "fence"]);
    assert_refused(read("1 1:0.5,2:1\n"), &["line 1", "\"1:0.5,2:1\""]);
    assert_refused(read("# nothing\n"), &["no rows"]);
    assert_refused(read("1\n2\n"), &["no features"]);
    assert_refused(Reader::new().ignore(["2"]).read(source("1 1:1")), &["tables only"]);
}

#[test]
fn numbers_without_indices_are_a_table() {
    assert_data(&file("dense_no_colon").unwrap(), &[[1.0, 0.5], [-1.0, 0.1]], &["0.7", "0.2"]);
}

#[test]
fn rows_with_missing_values_can_be_dropped() {
    let text = "1 1:1\n2 1:NaN 9:1\n? 1:3\n3 1:4\n";
    let data = Reader::new().drop_missing(true).read(source(text)).unwrap();
    assert_data(&data, &[[1.0], [4.0]], &["1", "3"]);
    assert_eq!(data.dropped(), 2);
}

#[test]
fn a_precomputed_kernel_has_its_ids_first() {
    let data = read("1 0:1 1:4 2:0\n2 0:2 1:0 2:9\n").unwrap();
    assert_data(&data, &[[1.0, 4.0, 0.0], [2.0, 0.0, 9.0]], &["1", "2"]);
    let test = trained_on(&data).read(source("1 0:0 1:2 2:3\n")).unwrap();
    assert_data(&test, &[[0.0, 2.0, 3.0]], &["1"]);
}
