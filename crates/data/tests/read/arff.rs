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
fn strings_and_dates_are_categories_unless_they_are_of_no_use() {
    let text = "@relation r\n@attribute id string\n@attribute town string\n\
        @attribute day date 'yyyy-MM-dd'\n@attribute y integer [0, 9]\n@data\n\
        1,Ayr,2024-01-01,1\n2,Ayr,2024-01-01,2\n3,Ely,2024-01-02,3\n";
    assert_eq!(cells(&read(text).unwrap()), ["'Ayr'", "'Ayr'", "'Ely'"]);
}

#[test]
fn faults_name_their_line() {
    for (row, cause) in [
        ("wide,0,3,flint", "\"wide\""),
        ("1,0,3", "ends before"),
        ("1,0,3,'flint", "never closed"),
        ("{0 1", "never closed"),
        ("{4 1}", "from 0 to 3"),
        ("{0 1, 0 2}", "twice"),
        ("{0 1}, {5}", "weights"),
    ] {
        assert_refused(read(&format!("{HEADER}{row}\n")), &["line 11", cause]);
    }
    assert_refused(read(HEADER), &["no rows"]);
    assert_refused(read("@relation r\n@attribute a real\n"), &["@data"]);
    assert_refused(read("@relation r\n@attribute bag relational\n@data\n"), &["line 2", "\"bag\""]);
    assert_refused(read("@relation r\n@attribute a {x,\n@data\n"), &["line 2", "never closed"]);
}
