use rkbs_data::Writer;

use super::*;

#[test]
fn csv_keeps_formulas_as_text() {
    let data = read("=cmd(),y\n1e-300,-1\n0,=1+1\n2,\"@a, \"\"b\"\"\"\n3,+x\n").unwrap();
    let mut text = Vec::new();
    let writer = Writer::new(data.points()).labels(spellings(&data)).schema(data.schema());
    writer.csv(&mut text).unwrap();
    let expected = "'=cmd(),y\n1e-300,-1\n0,'=1+1\n2,\"'@a, \"\"b\"\"\"\n3,'+x\n";
    assert_eq!(String::from_utf8(text).unwrap(), expected);
}

#[test]
fn svmlight_keeps_its_base_and_its_empty_rows() {
    let original = "0:1 2:3\n0:0\n";
    let (data, mut text) = (read(original).unwrap(), Vec::new());
    Writer::new(data.points()).schema(data.schema()).svmlight(&mut text).unwrap();
    assert_eq!(text, original.as_bytes());
}

#[test]
fn what_cannot_be_read_back_is_refused() {
    let writer = Writer::new(&Points::from_rows(&[[1.0]]).unwrap());
    assert_refused(writer.clone().labels(["red oak"]).svmlight(Vec::new()), &["\"red oak\""]);
    assert_refused(writer.labels([1, 2]).csv(Vec::new()), &["2 labels for 1 rows"]);
    let wide = read("1 2000000000:1").unwrap();
    assert_refused(Writer::new(wide.points()).csv(Vec::new()), &["write svmlight"]);
}
