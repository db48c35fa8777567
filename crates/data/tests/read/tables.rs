use super::*;

const ROWS: [[f64; 2]; 3] = [[1.5, -20.0], [2.25, 3.0], [4.0, 0.125]];
const LABELS: [&str; 3] = ["oak", "érable", "oak"];

#[track_caller]
fn assert_trees(reader: Reader, text: &str) -> Dataset {
    let data = reader.read(source(text)).unwrap_or_else(|error| panic!("{text:?}: {error}"));
    assert_data(&data, &ROWS, &LABELS);
    data
}

#[test]
fn usual_forms_give_the_same_data_and_names() {
    for text in [
        "a,b,y\n1.5,-20,oak\n2.25,3,érable\n4,0.125,oak\n",
        "\u{feff}a,b,y\r\n1.5,-2e1,oak\r\n2.25,3.0,érable\r\n4,.125,oak",
        "a,b,y\r1.5,−20,oak\r2.25,3,érable\r4,0.125,oak\r",
        "a;b;y\n1,5;-20;oak\n2,25;3;érable\n4;0,125;oak\n",
        "a\tb\ty\n1,5\t-20\toak\n2,25\t3\térable\n4\t0,125\toak\n",
        "a b y\n1,5 -20 oak\n2,25 3 érable\n4 0,125 oak\n",
        "a|b|y\n1.5|-20|oak\n2.25|3|érable\n4|0.125|oak\n",
        "   a    b  y\n 1.5  -20\toak\n2.25    3  érable \n   4 0.125 oak\n",
        "a , b, y \n1.5, -20, \"oak\"\n2.25, 3, érable\n4, 0.125,  oak \n",
        "\"a\",\"b\",\"y\"\n\"1,5\",\"-20\",\"oak\"\n\"2,25\",3,érable\n4,\"0,125\",oak\n",
        "a,b,y,\n1.5,-20,oak,\n\n,,,\n2.25,3,érable,\n  \n4,0.125,oak,\n,,,\n",
        "a,b,y\n1.5,-20,oak,\n2.25,3,érable,\n4,0.125,oak,\n",
        "# a,b,y\n1.5,-20,oak\n2.25,3,érable\n4,0.125,oak\n",
    ] {
        let data = assert_trees(Reader::new(), text);
        assert_eq!(data.schema().feature_names, Some(vec!["a".into(), "b".into()]), "{text}");
        assert_eq!(data.schema().label_name.as_deref(), Some("y"));
        assert!(data.notes().is_empty(), "{:?}", data.notes());
    }
}

#[test]
fn titles_are_skipped_with_a_note() {
    let rows = "1.5,-20,oak\n2.25,3,érable\n4,0.125,oak\n";
    for heading in [
        "Trees of 2024\n\na,b,y\n",
        "Trees,,\n,,\na,b,y\n",
        "Trees, bushes, and hedges\n\na,b,y\n",
        "Exported,2024-01-01\nRows,3\na,b,y\n",
        "Rows,3,\na,b,y\n",
        "Sizes,,\na,b,y\n",
        "sep=,\na,b,y\n",
        "Trees\n",
    ] {
        assert_noted(&assert_trees(Reader::new(), &format!("{heading}{rows}")), "above the table");
    }
    for comment in ["# measured by tape\n", "# n = 3, d = 2\n", "# 1,2,elm\n"] {
        assert_noted(&assert_trees(Reader::new(), &format!("{comment}{rows}")), "comments");
    }
    assert_trees(Reader::new(), &format!("```csv\na,b,y\n{rows}```\n"));
    assert_trees(Reader::new(), &format!("{}a,b,y\n{rows}", "# remark\n".repeat(500)));
    let spaced =
        "Trees of the north\na b y\n1.5 -20 oak\n# recheck this\n2.25 3 érable\n4 0.125 oak";
    assert_noted(&assert_trees(Reader::new(), spaced), "comments");
}

#[test]
fn a_first_row_of_data_is_never_taken_for_a_header() {
    let data = assert_trees(Reader::new(), "1.5,-20,oak\n2.25,3,érable\n4,0.125,oak\n");
    assert_eq!(data.schema().feature_names, None);
    assert_data(&read("1,2,ash\n3,4,elm\n").unwrap(), &[[1.0, 2.0], [3.0, 4.0]], &["ash", "elm"]);
    assert_refused(read("1.5,tall,0\n2,3,1\n4,5,0\n"), &["line 1 could be a header"]);
    for text in ["?,?,oak\n2,3,elm\n", ",,oak\n2,3,elm\n"] {
        assert_eq!(spellings(&read(text).unwrap()), ["oak", "elm"]);
    }
    assert_refused(read("1,2\n2,3,1\n4,5,0\n"), &["line 1, column 3"]);
}

#[test]
fn a_header_may_hold_numbers() {
    for header in ["400,410,class", "0,1,label", "0,1,Target"] {
        let text = format!("{header}\n1.5,-20,oak\n2.25,3,érable\n4,0.125,oak\n");
        assert_noted(&assert_trees(Reader::new(), &text), "taken as the header");
    }
    assert_trees(Reader::new().label("tree"), "7,3,tree\n1.5,-20,oak\n2.25,3,érable\n4,0.125,oak");
    for text in ["2023,2024,y\n0.5,1.5,1\n", "0,1,2\n0.5,1.5,1\n", ",0,1,2\n0,0.5,1.5,1\n"] {
        assert_data(&read(text).unwrap(), &[[0.5, 1.5]], &["1"]);
    }
}

#[test]
fn whether_there_is_a_header_can_be_said_and_the_way_is_named_when_in_doubt() {
    let text = "7,3,kind\n1.5,-20,oak\n2.25,3,érable\n4,0.125,oak\n";
    let data = assert_trees(Reader::new().header(), text);
    assert_eq!(data.schema().feature_names, Some(vec!["7".into(), "3".into()]));
    assert_refused(read("7,age,3\n1,2,0\n3,4,1\n"), &["line 1", "`header`"]);
    assert_refused(read("0,1,2,3\n4,5,6,7\n"), &["line 1", "`header`", "`no_header`"]);

    let text = "# remark\n1,2,class\n3,4,type\n";
    assert_noted(&read(text).unwrap(), "`no_header`");
    let data = Reader::new().no_header().read(source(text)).unwrap();
    assert_data(&data, &[[1.0, 2.0], [3.0, 4.0]], &["class", "type"]);
}

#[test]
fn an_unnamed_index_is_left_out_with_a_note() {
    for text in [
        ",a,b,y\n0,1.5,-20,oak\n1,2.25,3,érable\n2,4,0.125,oak\n",
        "Unnamed: 0,a,b,y\n7,1.5,-20,oak\n1,2.25,3,érable\n2,4,0.125,oak\n",
        "\"\";\"a\";\"b\";\"y\"\n\"1\";1,5;-20;oak\n\"2\";2,25;3;érable\n\"3\";4;0,125;oak\n",
        "\"a\" \"b\" \"y\"\n\"1\" 1.5 -20 oak\n\"2\" 2.25 3 érable\n\"3\" 4 0.125 oak\n",
        "\"a\" \"b\" \"y\"\n\"41\" 1.5 -20 oak\n\"7\" 2.25 3 érable\n\"9\" 4 0.125 oak\n",
        "a\tb\ty\nnorth\t1.5\t-20\toak\nsouth\t2.25\t3\térable\neast\t4\t0.125\toak\n",
    ] {
        assert_noted(&assert_trees(Reader::new(), text), "left out column 1");
    }
}

#[test]
fn columns_are_chosen_by_name_or_position() {
    let text = "y,b,id,a\noak,-20,T1,1.5\nérable,3,T2,2.25\noak,0.125,T3,4\n";
    assert_trees(Reader::new().label("y").columns(["a", "b"]), text);
    assert_trees(Reader::new().label("1").columns(["4", "B"]), text);
    assert_trees(Reader::new().ignore(["id"]).columns(["a", "b"]), text);
    let text = "1.5,-20,oak,x,z\n2.25,3,érable,x,z\n4,0.125,oak,x,z\n";
    assert_trees(Reader::new().ignore(["4-5"]), text);
    assert_data(&Reader::new().no_label().read(source("1,2\n")).unwrap(), &[[1.0, 2.0]], &[]);

    let refused =
        |reader: Reader, parts| assert_refused(reader.read(source("a,a,y\n1,2,3")), parts);
    refused(Reader::new().label("z"), &["`label=\"z\"`", "\"y\""]);
    refused(Reader::new().label("0"), &["from 1 to 3"]);
    refused(Reader::new().label("a"), &["several columns"]);
    refused(Reader::new().ignore(["4"]), &["`ignore=\"4\"`"]);
    refused(Reader::new().ignore(["a"]), &["no column is left"]);
    refused(Reader::new().label("y").columns(["y"]), &["both"]);
}

#[test]
fn quoted_cells_hold_delimiters_quotes_and_line_breaks() {
    let text = "\"size,\nin m\",remark,y\n1,\"a\nb\",\"oak, \"\"red\"\"\"\n2,,5\" nail\nx,,elm\n";
    let reader = Reader::new().ignore(["remark"]);
    let reader = reader.numbers_only();
    assert_refused(reader.read(source(text)), &["line 6, column \"size, in m\""]);
    let data = reader.drop_missing(true).read(source(text)).unwrap();
    assert_data(&data, &[[1.0], [2.0]], &["oak, \"red\"", "5\" nail"]);
    assert_refused(read("a,y\n1,elm\n2,\"oak\n3,elm\n"), &["line 3", "never closed"]);
    assert_refused(read("a,y\n1,\"oak\n2,elm\"\n3,elm\n"), &["line 2", "line break"]);
}

#[test]
fn a_quoted_hash_sign_starts_no_comment() {
    let reader = Reader::new().label("1");
    for text in ["y,a\n\"# 1\",5\n\"# a, b\",\n\"#\",6\n", "\"# 1\" 5\n# a b\n\"#\" 6\n"] {
        assert_data(&reader.read(source(text)).unwrap(), &[[5.0], [6.0]], &["# 1", "#"]);
    }
}

#[test]
fn an_incomplete_row_is_an_error_or_dropped_and_counted() {
    for (row, column) in [
        ("1,,oak", "\"b\""),
        ("NA,1,oak", "\"a\""),
        ("1,?,oak", "\"b\""),
        ("1,inf,oak", "\"b\""),
        ("#N/A,1,oak", "\"a\""),
        ("1,tall,oak", "\"b\""),
        ("1,2,", "\"y\""),
        ("1,2", "\"y\""),
        ("1,2,3,oak", "4"),
    ] {
        let text = format!("a,b,y\n1.5,-20,oak\n\n{row}\n2.25,3,érable\n4,0.125,oak\n");
        let place = format!("line 4, column {column}");
        let strict = Reader::new().numbers_only().read(source(&text));
        assert_refused(strict, &["input: ", &place, "`drop_missing`"]);
        let data = assert_trees(Reader::new().numbers_only().drop_missing(true), &text);
        assert_eq!(data.dropped(), 1);
        assert_noted(&data, &format!("dropped 1 incomplete row, the first at {place}"));
    }
    let dropping = Reader::new().drop_missing(true);
    assert_refused(dropping.read(source("a,b,y\n1,,0\n,2,1\n")), &["no rows"]);
    assert_refused(read("a,y\n1,2,0\n"), &["line 2", "past the last column"]);
    assert_refused(read("a,b,y\n"), &["no rows"]);
    assert_noted(&read("a,b,y\ncm,kg,\n1,2,0\n").unwrap(), "line 2, column \"y\"");
}

#[test]
fn thousands_separators_are_never_read_as_decimals() {
    for text in ["a,y\n\"1,234\",0\n12,1\n", "a;y\n1.234;0\n12,0;1\n", "a;y\n1 234;0\n12;1\n"] {
        assert_data(&read(text).unwrap(), &[[1234.0], [12.0]], &["0", "1"]);
    }
    assert_eq!(read("a;y\n0,5;1.234\n").unwrap().targets().unwrap(), [1234.0]);
    assert_refused(read("a,b,y\n1,5,2,5,0\n3,5,4,5,1\n"), &["line 2", "past the last column"]);
    assert_refused(read("a,b,y\n7,5,2,0\n3,5,4,1\n"), &["line 2", "past the last column"]);
    assert_eq!(read("a;y\n1,234;0,5\n2;-1,25\n").unwrap().targets().unwrap(), [0.5, -1.25]);
}

#[test]
fn other_delimiters_may_occur_in_cells() {
    assert_data(&read("a,y\n1,size 2 3 4\n").unwrap(), &[[1.0]], &["size 2 3 4"]);
    assert_data(&read("mass, in kg;y\n1,5;a,b\n").unwrap(), &[[1.5]], &["a,b"]);
    assert_data(&read("1,5;2,5;0\n3,5;4,5;1\n").unwrap(), &[[1.5, 2.5], [3.5, 4.5]], &["0", "1"]);
}

#[test]
fn a_given_delimiter_overrules_the_guess() {
    let data = Reader::new().delimiter('§').read(source("1§a b\n2§c\n")).unwrap();
    assert_data(&data, &[[1.0], [2.0]], &["a b", "c"]);
    let data = Reader::new().no_label().delimiter(';').read(source("1,5\n2,5\n")).unwrap();
    assert_data(&data, &[[1.5], [2.5]], &[]);
    assert_refused(Reader::new().delimiter('"').read(source("1,2")), &["`delimiter"]);
}

#[test]
fn quoted_text_is_short_and_harmless() {
    let text = format!("a,y\n1,0\n\u{1b}[2J{},1\n", "x".repeat(10_000));
    let message = Reader::new().numbers_only().read(source(&text)).unwrap_err().to_string();
    assert!(message.len() < 300 && !message.contains('\u{1b}'), "{message}");
    assert_refused(read("a,y\n1,\u{1b}[31moak\n"), &["line 2", "control character"]);
}

#[test]
fn true_and_false_are_features_of_one_and_zero_but_stay_labels() {
    let rows = [[1.5, 1.0], [2.0, 0.0]];
    for header in ["", "mass,is_red,true\n"] {
        let data = read(&format!("{header}1.5,True,TRUE\n2,false,FALSE\n")).unwrap();
        assert_data(&data, &rows, &["TRUE", "FALSE"]);
    }
}
