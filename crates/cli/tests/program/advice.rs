//! Likely mistakes get a pointer to what was meant.

use crate::harness::{Folder, assert_has};

fn folder() -> Folder {
    Folder::new().with("d", "a,b,y,w\n0,1,10,1\n1,0,10,2\n3,4,90,1\n4,3,90,1\n")
}

#[test]
fn flags_of_other_programs_point_to_ours() {
    let folder = folder();
    for (arguments, advice) in [
        ("train d --gamma 0.5", "--kernel rbf:gamma=0.5"),
        ("train d -c 10", "-C 10"),
        ("train d -C inf", "--hard-margin"),
        ("train d --kernel rbf:p=1.5", "belongs to a space"),
        ("tune d --grid kernel=rbf,linear", "rkbs compare"),
        ("predict d d", "MODEL comes before DATA"),
    ] {
        assert_has(&folder.run(arguments).err, &[advice]);
    }
}

#[test]
fn defaults_that_will_disappoint_draw_a_note() {
    let folder = folder();
    assert_has(&folder.ok("train d --ignore w --space linear").err, &["p = 2"]);
    assert_eq!(folder.ok("train d --ignore w --space linear:p=2").err, "");
}

#[test]
fn a_search_varies_p_only_if_the_spec_leaves_it_open() {
    let grid = |spec| folder().json(&format!("tune d --ignore w --folds 2 --space {spec}"));
    assert!(grid("linear")["grid"]["p"].is_array());
    assert!(grid("linear:p=2")["grid"]["p"].is_null());
    assert_eq!(folder().json("tune d --ignore w --folds 2 --grid c=3")["best"]["C"], 3.0);
}

#[test]
fn a_last_column_of_weights_is_not_the_label() {
    assert_eq!(folder().json("train d --weight-column w")["classes"][1], "90");
}

#[test]
fn a_file_that_does_not_suit_the_model_is_doubted() {
    let folder = folder().with("indexed", "0,0,1\n1,1,0\n").with("wide", "10 1:1 9:1\n");
    folder.ok("train d --ignore w -o m");
    assert_has(&folder.ok("predict m indexed").err, &["columns are misread"]);
    assert_has(&folder.ok("predict m wide").err, &["table of 2 features"]);
}
