//! Tables with categories, gaps and IDs.

use rkbs_data::Writer;
use rkbs_table::Kind;

use super::*;

/// A table whose column `c` repeats these cells for 60 rows.
fn with_column(cells: &[&str]) -> String {
    let row = |row: usize| format!("{},0.5,{}\n", cells[row % cells.len()], row % 2);
    format!("c,a,y\n{}", String::from_iter((0..60).map(row)))
}

fn numbered(prefix: &str, count: usize) -> Vec<String> {
    (0..count).map(|number| format!("{prefix}{}", 7 * number)).collect()
}

fn borrowed(cells: &[String]) -> Vec<&str> {
    cells.iter().map(String::as_str).collect()
}

#[test]
fn words_are_levels_and_missing_values_are_gaps() {
    let text = "age,plan,y\n31,plus,a\n?,basic,b\n47,,a\n,plus,b\n";
    let data = read(text).unwrap();
    assert_eq!(cells(&data), ["31 'plus'", "_ 'basic'", "47 _", "_ 'plus'"]);
    assert_noted(&data, "1 column of categories");
    assert_noted(&data, "the median and a flag: \"age\" (2)");
    assert_eq!(Vec::from_iter(data.table().unwrap().kinds()), [Kind::Number, Kind::Category]);

    let dropped = Reader::new().drop_missing(true).read(source(text)).unwrap();
    assert_eq!((cells(&dropped), dropped.dropped()), (vec!["31 'plus'".into()], 3));
    let mut written = Vec::new();
    Writer::new(data.points()).labels(spellings(&data)).csv(&mut written).unwrap();
    assert_eq!(read(&written).unwrap().points(), data.points());
    assert_refused(
        Writer::new(data.points()).svmlight(Vec::new()),
        &["categories or missing values"],
    );
}

#[test]
fn gaps_in_a_column_that_is_left_out_drop_no_row() {
    let text = "id,a,y\nA,1,0\n,2,1\nB,3,0\nC,,1\n";
    let data = Reader::new().drop_missing(true).read(source(text)).unwrap();
    assert_data(&data, &[[1.0], [2.0], [3.0]], &["0", "1", "0"]);
}

#[test]
fn a_level_is_one_however_its_accent_is_encoded() {
    let data = read(&with_column(&["\u{e9}t\u{e9}", "e\u{301}te\u{301}"])).unwrap();
    assert_eq!(data.points().levels(0).unwrap(), ["été"]);
}

#[test]
fn levels_that_look_alike_draw_a_warning() {
    for other in ["red.", "ｒｅｄ"] {
        assert_noted(&read(&with_column(&["red", other])).unwrap(), "are two levels");
    }
}

#[test]
fn a_column_is_a_category_if_words_prevail_or_it_is_declared_one() {
    let kind = |reader: Reader, column| {
        reader.read(source(&with_column(column))).unwrap().schema().kind(0)
    };
    assert_eq!(kind(Reader::new(), &["1.5", "low", "high"]), Kind::Category);
    assert_eq!(kind(Reader::new(), &["2", "3", "4", "5more"]), Kind::Number);
    assert_eq!(kind(Reader::new().categorical(["c"]), &["2", "3", "5more"]), Kind::Category);
}

#[test]
fn all_rows_decide_what_a_column_is() {
    let early = |row: usize| format!("{},,z{row},{}\n", row % 3, row % 2);
    let late = |row: usize| format!("more,red,z{row},0\n");
    let rows = (0..500).map(early).chain((0..500).map(late));
    let data = read(&format!("doors,colour,zip,y\n{}", String::from_iter(rows))).unwrap();
    assert_eq!([&cells(&data)[1], &cells(&data)[501]], ["'1' _ 'z1'", "'more' 'red' 'z1'"]);
}

#[test]
fn one_error_lists_every_column_at_fault() {
    let text = "a,b,c,d,y\n1,2,5%,red,0\n2.5,x,6%,red,1\noops,4,7%,blue,0\n";
    let parts = ["line 4, column \"a\"", "line 3, column \"b\"", "\"red\""];
    let read = |text: &str| Reader::new().numbers_only().read(source(text));
    assert_refused(read(text), &parts);
    let names = Vec::from_iter((0..30).map(|at| format!("c{at}"))).join(",");
    let rows = ["1.5,", "2,", "x,"].map(|cell| cell.repeat(29) + "0").join("\n");
    assert_refused(read(&format!("{names}\n{rows}")), &["likewise \"c5\"", "and 16 more"]);
}

#[test]
fn ids_and_empty_columns_are_left_out_with_a_note() {
    let names = numbered("Smith ", 58);
    for (column, content) in [(borrowed(&names), "all but unique"), (vec!["", "?"], "no values")] {
        let data = read(&with_column(&column)).unwrap();
        assert_eq!((data.points().features(), data.points().is_raw()), (1, false));
        assert_noted(&data, "left out column \"c\"");
        assert_noted(&data, content);
        let later = trained_on(&data).read(source("a,c\n2,x\n")).unwrap();
        assert_eq!((cells(&later), later.notes()), (vec!["2".into()], vec![]));
    }
    for column in [["10-19", "20-29"], ["1.2.3", "1.2.4"]] {
        assert!(read(&with_column(&column)).unwrap().points().levels(0).is_some());
    }
    let kept = Reader::new().categorical(["c"]).read(source(&with_column(&borrowed(&names))));
    assert_eq!(kept.unwrap().points().features(), 2);
    assert_refused(read("id,y\nA,0\nB,1\nC,0\n"), &["no feature is left", "\"id\""]);
    assert_refused(Reader::new().categorical(["z"]).read(source("a,y\n1,2")), &["`categorical="]);
}

#[test]
fn a_table_of_words_alone_keeps_all_its_rows() {
    let rows = ["red,size 1 2,yes", "blue,size 1 2,no", "red,size 3 4,no", "blue,size 3 4,yes"];
    let expected = cells(&read(&format!("colour,size,y\n{}", rows.join("\n"))).unwrap());
    assert_eq!((expected.len(), &*expected[2]), (4, "'red' 'size 3 4'"));
    for text in [
        format!("colour,size,y\n\n{}", rows.join("\n\n")),
        format!("colour,size,y\n{}\n\n{}", rows[0], rows[1..].join("\n")),
        format!("Cars,bikes,vans\n\ncolour,size,y\n{}", rows.join("\n")),
        format!("colour,size,y,\n{},", rows.join(",\n")),
        format!("colour;size;y\n{}", rows.join("\n").replace(',', ";")),
        format!("Cars\ncolour,size,y\n{}\n# the end", rows.join("\n")),
    ] {
        assert_eq!(read(&text).map(|data| cells(&data)), Ok(expected.clone()), "{text}");
    }
    let bare = rows.join("\n");
    assert_refused(read(&bare), &["line 1", "`no_header`"]);
    let data = Reader::new().no_header().read(source(&bare)).unwrap();
    assert_eq!(cells(&data), expected);
    assert_eq!(cells(&trained_on(&data).read(source("red,big\n")).unwrap()), ["'red' 'big'"]);
    let twice = format!("colour,size,y\n{bare}\n").repeat(2);
    assert_noted(&read(&twice).unwrap(), "1 repeated header on line 6");
}

#[test]
fn a_model_says_which_columns_are_categories() {
    let data =
        Reader::new().categorical(["zip"]).read(source("zip,a,y\n01,1,0\n02,2,1\n")).unwrap();
    assert_eq!(cells(&trained_on(&data).read(source("a,zip\n,02\n")).unwrap()), ["'02' _"]);
    assert_eq!(
        cells(&trained_on(&data).read(source("a,zip\ntall,02\n")).unwrap()),
        ["'02' 'tall'"]
    );
    // One that was saved without medians cannot fill a gap.
    let mut schema = data.schema().clone();
    schema.categories = None;
    let result = Reader::new().for_model(&schema, 2).read(source("a,zip\n,2\n"));
    assert_refused(result, &["line 2", "`drop_missing`"]);
}

#[test]
fn chosen_and_ignored_columns_are_remembered_without_a_header() {
    let text = "594,1,2,oak\n595,3,4,elm\n";
    for (reader, features) in
        [(Reader::new().ignore(["1"]), [5.0, 6.0]), (Reader::new().columns(["3", "2"]), [6.0, 5.0])]
    {
        for header in ["", "id,a,b,y\n"] {
            let data = reader.read(source(&format!("{header}{text}"))).unwrap();
            let later = |text| trained_on(&data).read(source(text)).unwrap();
            assert_data(&later("596,5,6,ash\n"), &[features], &["ash"]);
            assert_data(&later("596,5,6\n"), &[features], &[]);
            assert_data(&later("5,6\n"), &[[5.0, 6.0]], &[]);
            let told = trained_on(&data).label("3").read(source("5,6,7\n")).unwrap();
            assert_data(&told, &[[5.0, 6.0]], &["7"]);
        }
    }
    let label_first = Reader::new().label("1").read(source("oak,A1,2\nelm,A2,3\noak,A3,4\n"));
    assert_data(&trained_on(&label_first.unwrap()).read(source("A4,5\n")).unwrap(), &[[5.0]], &[]);
}

#[test]
fn two_samples_share_their_kinds_of_column() {
    let first = "id,doors\nA,2\nB,many\nC,few\nD,few\n";
    let (a, b) = Reader::new().read_pair(source(first), source("doors,id\n2,E\n,F\n")).unwrap();
    assert_eq!((cells(&a).len(), cells(&b)), (4, vec!["'2'".into(), "_".into()]));
    assert_refused(Reader::new().read_pair(source(first), source("1:1\n")), &["svmlight"]);
}

#[test]
fn features_that_look_like_a_row_number_draw_a_warning() {
    let warnings = |text: &str| {
        let data = read(text).unwrap();
        let doubts = data.warnings().iter().filter(|it| !it.kind().is_note());
        String::from_iter(doubts.map(ToString::to_string))
    };
    let stepping =
        |step: usize| String::from_iter((0..20).map(|row| format!("{},0.5,1\n", row * step + 5)));
    assert!(warnings(&stepping(1)).contains("column 1 counts the rows"));
    for text in [&stepping(2), "acid,LIPID,y\n7,1,0\n8,2,1\n", "class,a,label\n0,1,2\n1,3,4\n"] {
        assert_eq!(warnings(text), "");
    }
}
