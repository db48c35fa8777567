//! Excel workbooks and Parquet files. Python's tests compare them with CSV.

use super::*;

#[test]
fn a_workbook_is_read_from_a_path_or_a_stream() {
    let data = Reader::new().read(fixture("table.xlsx")).unwrap();
    assert_eq!(data.points().len(), 80);
    let streamed = read(&std::fs::read(fixture("table.xlsx")).unwrap()).unwrap();
    assert_eq!(cells(&streamed), cells(&data));
}

#[test]
fn a_sheet_that_cannot_be_had_is_told_of() {
    assert_refused(Reader::new().sheet("9").read(fixture("table.xlsx")), &["matches no sheet"]);
    assert_noted(&Reader::new().sheet("9").read(source("a,b\n1,2\n")).unwrap(), "no workbook");
}

#[test]
fn a_damaged_file_gives_an_error_or_no_more_rows_than_it_had() {
    for (name, step) in [("table.xlsx", 97), ("table.parquet", 3)] {
        let whole = std::fs::read(fixture(name)).unwrap();
        let rows = read(&whole).unwrap().points().len();
        for at in (8..whole.len()).step_by(step) {
            assert_refused(read(&whole[..at]), &["damaged"]);
            let mut changed = whole.clone();
            changed[at] ^= 0xff;
            assert!(read(&changed).map_or(0, |data| data.points().len()) <= rows, "{name} {at}");
        }
    }
}
