//! Bad options, paths and model files.

use crate::harness::{Folder, assert_has};

fn folder() -> Folder {
    Folder::new().with("d", "x,y\n0,1\n1,1\n2,2\n3,2\n")
}

#[test]
fn an_option_that_would_be_ignored_is_refused() {
    let folder = folder();
    for (method, option) in [
        ("svc", "--nu 0.5"),
        ("svc", "--epsilon 1"),
        ("nu-svc", "-C 1"),
        ("nu-svc", "--hard-margin"),
        ("svr", "--class-weight balanced"),
        ("nu-svr", "--space rbf"),
        ("nu-svr", "--epsilon 1"),
        ("one-class", "-C 1"),
        ("parzen", "--tol 0.1"),
        ("parzen", "--probability"),
        ("parzen", "--class-weight balanced"),
        ("parzen-density", "--max-iter 5"),
    ] {
        let name = option.split(' ').next().unwrap();
        folder.refuses(&format!("train d --method {method} {option}"), &[name, method]);
    }
    folder.refuses("train d --kernel rbf --space rbf", &["--kernel", "--space"]);
    folder.refuses("train d --space rbf --hard-margin", &["--hard-margin", "--space"]);
    folder.refuses("train d -C 1 --hard-margin", &["-C", "--hard-margin"]);
    folder.refuses("train d --axes 1,2", &["--plot"]);
    folder.refuses("two-sample d d --kernel rbf --tol 0.1", &["--tol", "kernel"]);
    folder.refuses("generate moons --cells 3", &["moons", "cells"]);
    folder.ok("train d --kernel rbf -o m");
    folder.refuses("predict m d --probability", &["train it with --probability"]);
    folder.ok("train d --method svr -o m");
    folder.refuses("predict m d --scores", &["--scores", "svr"]);
}

#[test]
fn a_bad_value_is_named() {
    let folder = folder();
    for (option, name) in [
        ("train d -C ", "C"),
        ("train d --tol ", "--tol"),
        ("train d --cache-mb ", "--cache-mb"),
        ("train d --method nu-svc --nu ", "--nu"),
        ("train d --method svr --epsilon ", "--epsilon"),
        ("train d --class-weight 1=", "weight"),
        ("train d --kernel rbf:gamma=", "gamma"),
        ("train d --space rbf:p=", "p"),
        ("train d --max-iter ", "--max-iter"),
        ("train d --threads ", "--threads"),
        ("train d --seed ", "--seed"),
        ("two-sample d d --alpha ", "alpha"),
        ("two-sample d d --permutations ", "--permutations"),
        ("generate rings --noise ", "noise"),
    ] {
        for value in ["-1", "NaN", "inf", "-inf", "1,5"] {
            folder.refuses(&format!("{option}{value}"), &[name, value.trim_start_matches("1,")]);
        }
    }
    folder.refuses("train d -C 0", &["C", "0"]);
    folder.refuses("train d --method one-class --nu 1.5", &["--nu", "1.5"]);
    folder.refuses("train d --kernel gauss", &["gauss", "rbf"]);
    folder.refuses("train d --method tree", &["tree", "nu-svc"]);
    folder.refuses("train d --delimiter ab", &["--delimiter", "ab"]);
    folder.with("one", "x,y\n1,a\n2,a\n").refuses("train one", &["one class"]);
}

#[test]
fn outputs_are_checked_before_the_data_is_read() {
    let folder = Folder::new().with("bad", "1 1:1 1:2\n").with("other", "1 1:1\n");
    folder.refuses("train bad -o nowhere/m", &["nowhere/m", "folder does not exist"]);
    folder.refuses("train bad -o nowhere/", &["nowhere/", "folder does not exist"]);
    folder.refuses("train bad -o .", &["is a folder"]);
    folder.refuses("train bad -o ./bad", &["also an input"]);
    folder.refuses("train bad --test other -o other", &["also an input"]);
    folder.refuses("train bad --test absent", &["cannot read \"absent\""]);
    folder.refuses("train bad --plot p.jpg", &[".png or .svg"]);
    folder.refuses("train bad --test other --curves p.svg --plot ./p.svg", &["two outputs"]);
    folder.refuses("train - --test -", &["only one input"]);
    folder.refuses("predict other bad -o other", &["also an input"]);
    assert_eq!(folder.names(), ["bad", "other"]);
}

#[test]
fn a_bad_test_file_or_axis_is_found_before_the_fit() {
    let folder = folder().with("t", "z,y\n1,1\n");
    folder.refuses("train d --test t -o m", &["\"x\""]);
    folder.refuses("train d --plot p.svg --axes x,z -o m", &["--axes", "\"z\""]);
    assert_eq!(folder.names(), ["d", "t"]);
}

#[test]
fn a_late_error_leaves_the_old_output() {
    let rows = format!("x,y\n{}1,1,oops\n", "1,1\n".repeat(40_000));
    let folder = folder().with("t", rows).with("p", "old");
    folder.ok("train d -o m");
    folder.refuses("predict m t -o p", &["line 40002", "past the last column"]);
    assert_eq!((folder.read("p"), folder.names().len()), ("old".into(), 4));
}

#[test]
fn a_damaged_model_is_refused_by_cause() {
    let folder = folder();
    let model = folder.ok("train d --kernel rbf -o -").out;
    for (content, cause) in [
        (model[..model.len() / 2].to_owned(), "cut short"),
        (model.replace("\"version\":3", "\"version\":99"), "newer"),
        (model.replace("\"support\":[0", "\"support\":[77"), "inconsistent"),
        (model.replacen("\"features\":1,", "\"features\":5,", 1), "inconsistent"),
        (folder.read("d"), "model"),
        (String::new(), "model"),
    ] {
        folder.write("m", content);
        for command in ["info m", "predict m d", "plot m d -o p.png"] {
            folder.refuses(command, &["\"m\"", cause]);
        }
    }
}

#[test]
fn a_refusal_does_not_quote_a_long_kernel_in_full() {
    let folder = folder();
    folder.ok(&format!("train d --kernel {}linear -o model", "rbf:gamma=0.25+".repeat(40)));
    let refusal = folder.run("export model -o exported").err;
    assert_has(&refusal, &["no LIBSVM form", "LIBSVM has only"]);
    assert!(refusal.len() < 300, "{refusal}");
    let refusal = folder.run(&format!("train d --kernel {}(", "rbf+".repeat(2000))).err;
    assert_has(&refusal, &["do not match"]);
    assert!(refusal.len() < 1200, "{refusal}");
}
