//! Totals, remarks and repeated headers among the rows of a table.

use crate::harness::{Folder, assert_has, number};

#[test]
fn a_total_is_not_learned_from() {
    let folder = Folder::new().with("d", include_str!("inputs/totals.csv"));
    assert_has(&folder.ok("train d --kernel rbf -o m").err, &["skipped 1 total on line 122"]);
    let fit = folder.json("train d --test d");
    assert_eq!([&fit["rows"], &fit["test"]["rows"]], [120, 120]);
    assert!(number(&fit["test"]["r2"]) > 0.98);
    assert_eq!(folder.predictions("m d").len(), 120);
}

#[test]
fn remarks_and_a_repeated_header_are_skipped() {
    for (content, note) in [
        (include_str!("inputs/footer.csv"), "1 remark on line 155, starting \"Source: sales"),
        (include_str!("inputs/two-blocks.csv"), "1 repeated header on line 79"),
    ] {
        let folder = Folder::new().with("d", content);
        assert_has(&folder.ok("train d --kernel rbf -o m").err, &[note]);
        assert_eq!(folder.json("train d --kernel rbf")["rows"], 150);
        assert_eq!(folder.json("predict m d")["rows"], 150);
    }
}

#[test]
fn what_is_skipped_between_rows_keeps_its_place_among_the_predictions() {
    let folder = Folder::new().with("d", "id,a,y\nA,0,low\nB,1,low\nC,9,high\n");
    folder.ok("train d --kernel linear -o m");
    for (query, expected) in [
        ("id,a\nD,9\nid,a\nE,0\n", "high\n\nlow\n"),
        ("id,a\nD,9\nE,1\nSubtotal,10\nF,0\n\nSource: me\n", "high\nlow\n\nlow\n"),
        ("id,a\nD,0\nE,1\nTotal,9\n", "low\nlow\nhigh\n"),
    ] {
        assert_eq!(folder.pipe(query, "predict m - -o -").out, expected, "{query:?}");
    }
}
