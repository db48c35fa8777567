//! What is no row of data, and what only looks like none.

use super::*;

/// Twelve shops, with 78 staff and sales of 780.
fn shops() -> String {
    let rows = (1..=12).map(|at| format!("S{at},{at},{},{}\n", ["red", "blue"][at % 2], 10 * at));
    format!("shop,staff,colour,sales\n{}", String::from_iter(rows))
}

#[test]
fn what_follows_the_table_is_skipped_with_a_note() {
    for (end, note) in [
        ("Total,78,,780", "1 total"),
        ("Grand total:,78,all,780", "1 total"),
        ("Summe,78,,780", "1 total"),
        (",,,780", "1 total"),
        ("TOTAL,70,,700", "1 total"),
        ("Total,780", "1 total"),
        ("Total,78,,780\nAverage,6.5,,65\n", "2 totals, the first on line 14"),
        ("Source: sales office", "1 remark on line 14"),
        ("\nConfidential\nRows,12", "2 remarks"),
        (",,,\nSource: sales office,,,\n,,,", "1 remark"),
        ("\nMade by A, B, C, D and E, in May", "1 remark"),
        ("shop,staff,colour,sales", "1 repeated header"),
    ] {
        let data = read(&(shops() + end)).unwrap_or_else(|error| panic!("{end}: {error}"));
        assert_eq!(data.targets().unwrap().iter().sum::<f64>(), 780.0, "{end}");
        assert_noted(&data, &format!("skipped {note}"));
    }
}

#[test]
fn rows_of_data_stay_whatever_they_are_called() {
    for end in ["Total,5,red,50", "S13,78,red,50", "\nS13,1,red,50", "Total,5,,20\nS13,1,red,30"] {
        let data = read(&(shops() + end)).unwrap();
        assert_eq!(data.targets().unwrap().iter().sum::<f64>(), 830.0, "{end}");
    }
    assert_noted(&read(&(shops() + "Total,5,,20\nS13,1,red,30")).unwrap(), "read as data");
}

#[test]
fn a_row_of_the_wrong_length_stays_an_error() {
    for end in ["S13,4", "S13", "S13,4,red,5,6", "Second office\nS13,4,red,5"] {
        assert_refused(read(&(shops() + end)), &["line 14", "of 4 cells"]);
    }
    assert_refused(read(&(shops() + "staff,shop,colour,sales")), &["line 14", "another order"]);
}

#[test]
fn units_under_the_header_are_skipped() {
    let data = read(&shops().replacen('\n', "\n,people,,EUR\n", 1)).unwrap();
    assert_eq!(data.targets().unwrap().len(), 12);
    assert_noted(&data, "skipped 1 unit line on line 2");
}

#[test]
fn a_level_may_be_named_like_a_total() {
    let text = "grade,a,b,y\nGood,1,5,0\nPoor,2,4,1\nAverage,3,1,0\nAverage,,2,1\n";
    assert_eq!(spellings(&read(text).unwrap()), ["0", "1", "0", "1"]);
}
