use rkbs_data::{Label, Task};

use super::*;

fn sorted(spellings: &[&str], sort: fn(&mut [Label])) -> String {
    let mut labels: Vec<Label> = spellings.iter().map(|&spelling| spelling.into()).collect();
    sort(&mut labels);
    labels.iter().map(Label::as_str).collect::<Vec<_>>().join(" ")
}

#[test]
fn equality_follows_meaning() {
    for (a, b) in
        [("1", "+1"), ("1", "1.0e0"), ("0", "-0.0"), ("é", "e\u{301}"), ("a b", "a\u{a0}b")]
    {
        assert_eq!(Label::new(a), Label::new(b));
    }
    for (a, b) in [("0.2", "0.7"), ("a", "A"), ("9007199254740992", "9007199254740993")] {
        assert_ne!(Label::new(a), Label::new(b));
    }
}

#[test]
fn numbers_sort_by_value_and_words_as_text() {
    assert_eq!(sorted(&["10", "-2", "+1", "-10", "9", "0.5"], Label::sort), "-10 -2 0.5 +1 9 10");
    assert_eq!(sorted(&["oak", "9", "10"], Label::sort), "10 9 oak");
    assert_eq!(sorted(&["oak", "10", "inf", "9"], <[Label]>::sort), "9 10 inf oak");
}

#[test]
fn json_holds_the_spelling() {
    let json = r#"["+1", -2, 18446744073709551615, 0.5, 3.0, true, "oak"]"#;
    let labels: Vec<Label> = serde_json::from_str(json).unwrap();
    let spelled = r#"["+1","-2","18446744073709551615","0.5","3.0","true","oak"]"#;
    assert_eq!(serde_json::to_string(&labels).unwrap(), spelled);
    assert!(serde_json::from_str::<Label>("[1]").is_err());
    assert_eq!(format!("{:>4} {}", Label::new("oak"), Label::new("a\nb")), " oak a\\nb");
}

#[test]
fn a_class_keeps_its_first_spelling() {
    let classes = read("+1 1:1\n1.0 1:1\n-1 1:1\n1 1:1\n").unwrap().class_labels().unwrap();
    assert_eq!(classes.iter().map(Label::as_str).collect::<Vec<_>>(), ["+1", "+1", "-1", "+1"]);
}

#[test]
fn measurements_are_not_classes() {
    let classes = |rows, label: fn(usize) -> f64| {
        read(&(0..rows).map(|row| format!("{} 1:1\n", label(row))).collect::<String>())?
            .class_labels()
    };
    assert_refused(classes(1000, |row| (row % 100) as f64 / 8.0), &["`method=svr`", "0.125"]);
    assert_refused(classes(300, |row| (row % 200) as f64), &["200 different numbers in 300"]);
    assert_eq!(classes(10, |row| (row % 2) as f64 + 0.5).unwrap()[1], "1.5".into());
    assert_eq!(classes(1000, |row| (row % 100) as f64).unwrap().len(), 1000);
    assert_eq!(classes(3, |row| row as f64).unwrap().len(), 3);
}

#[test]
fn a_word_is_not_a_target() {
    let text = "1 1:1\n".repeat(20_000) + "\nhigh 1:1\nlow 1:1\n";
    assert_refused(read(&text).unwrap().targets(), &["input: line 20002", "\"high\""]);
}

#[test]
fn single_quotes_stay_in_the_spelling_but_make_no_other_class() {
    let data = read("0.1,'-1'\n0.2,'1'\n0.3,'oak'\n").unwrap();
    assert_eq!(spellings(&data), ["'-1'", "'1'", "'oak'"]);
    assert_eq!(data.class_labels().unwrap(), ["-1", "1.0", "oak"].map(Into::into));
}

#[test]
fn quantities_call_for_a_regression_and_codes_do_not() {
    let task = |rows, label: fn(usize) -> f64| {
        let text = String::from_iter((0..rows).map(|row| format!("{} 1:1\n", label(row))));
        read(&text).unwrap().labels().unwrap().task().0
    };
    assert_eq!(task(200, |row| (300 + 50 * (row % 33)) as f64), Task::Regress);
    assert_eq!(task(900, |row| (18 + row % 60) as f64), Task::Regress);
    assert_eq!(task(12, |row| row as f64), Task::Regress);
    assert_eq!(task(3, |row| row as f64 / 4.0), Task::Regress);
    assert_eq!(task(200, |row| if row % 25 == 0 { row as f64 } else { 0.0 }), Task::Regress);
    assert_eq!(task(200, |row| if row < 2 { 7.0 + row as f64 } else { 0.0 }), Task::Classify);
    assert_eq!(task(900, |row| (row % 100) as f64), Task::Classify);
    assert_eq!(task(200, |row| (3 + row % 7) as f64), Task::Classify);
    assert_eq!(task(200, |row| (row % 2) as f64 + 0.5), Task::Classify);
}
