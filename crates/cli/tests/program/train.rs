//! `rkbs train` and `rkbs info`.

use serde_json::json;

use crate::harness::{Folder, assert_has, assert_near, number};

#[test]
fn two_points_give_the_closed_form() {
    // w = 1 and both multipliers are 1/2, so the dual is 1/2 − 1.
    let folder = Folder::new().with("d", "-1 1:-1\n+1 1:1\n");
    for margin in ["-C 10", "--hard-margin"] {
        let fit = folder.json(&format!("train d --kernel linear {margin} -o m"));
        assert_eq!([&fit["rows"], &fit["features"], &fit["support_vectors"]], [2, 1, 2]);
        assert_eq!(fit["status"], "converged");
        assert_near(number(&fit["objective"]), -0.5, 1e-9);
        assert!(number(&fit["gap"]) <= 1e-3 && number(&fit["fit_seconds"]) > 0.0);
        let info = folder.json("info m");
        assert!(
            info.as_object()
                .unwrap()
                .iter()
                .all(|(key, value)| key == "weights" || fit[key] == *value)
        );
    }
    assert_near(number(&folder.json("train d --kernel linear -C 0.1")["objective"]), -0.18, 1e-9);
}

#[test]
fn a_test_file_is_scored_as_predict_scores_it() {
    let folder = Folder::new();
    let line = "train @wdbc.train --test @wdbc.test --scale standard -o m";
    let (fit, predicted) = (folder.json(line), folder.json("predict m @wdbc.test"));
    assert_eq!(fit["accuracy"], 166.0 / 169.0);
    assert_eq!(fit["test"]["confusion"], json!([[102, 2], [1, 64]]));
    assert_eq!(fit["test"]["per_class"], predicted["per_class"]);
    let outcome = folder.ok(line);
    assert_has(&outcome.out, &["0.982249", "precision", "0.990291", "true \\ predicted"]);
    assert_eq!(outcome.err, "");
    assert_has(&folder.ok("info m").out, &["benign, malignant", "mean_radius", "diagnosis"]);
}

#[test]
fn every_classifier_learns_the_moons() {
    let folder = Folder::new();
    folder.ok("generate moons --rows 200 -o train");
    folder.ok("generate moons --rows 300 --seed 1 -o test");
    for options in [
        "--method svc",
        "--method nu-svc --nu 0.2 --scale minmax",
        "--method parzen --kernel rbf:sigma=0.3",
        "--method parzen-density --kernel rbf:sigma=0.2",
        "--method parzen --space rbf:sigma=0.3,p=1.5",
        "--space rbf:sigma=0.5,p=1.5,nodes=256 -C 10 --probability",
    ] {
        let fit = folder.json(&format!("train train --test test -o m {options}"));
        assert!(number(&fit["accuracy"]) > 0.9, "{options}: {fit}");
        assert_eq!(folder.json("predict m test")["accuracy"], fit["accuracy"], "{options}");
        let is_svm = !options.contains("parzen");
        for key in ["status", "support_vectors", "gap", "objective"] {
            assert_eq!(fit.get(key).is_some(), is_svm, "{options}: {key}");
        }
        assert_eq!(fit.get("space").is_some(), options.contains("--space"));
    }
}

#[test]
fn regression_gives_mse_and_r2() {
    let folder =
        Folder::new().with("line", "x,y\n0,1\n1,3\n2,5\n3,7\n").with("t", "x,y\n4,10\n5,8\n");
    for options in ["--method svr --epsilon 0", "--method nu-svr --nu 0.9"] {
        let line = format!("train line --kernel linear -C 100 --tol 1e-8 --test t -o m {options}");
        let fit = folder.json(&line);
        assert_near(number(&fit["mse"]), 5.0, 1e-5);
        assert_near(number(&fit["test"]["r2"]), -4.0, 1e-5);
        assert_near(folder.predictions("m t")[1].0.parse().unwrap(), 11.0, 1e-5);
    }
    let fit =
        folder.json("train @diabetes.train --method svr -C 100 --scale standard --probability");
    assert!((30.0..60.0).contains(&number(&fit["noise_scale"])), "{fit}");
}

#[test]
fn one_class_flags_about_the_share_nu() {
    let folder = Folder::new().with("t", "x1,x2,ok\n1,0,1\n9,9,-1\n");
    folder.ok("generate circles --rows 800 --only 1 -o d");
    let fit =
        folder.json("train d --method one-class --nu 0.2 --no-label --test d --probability -o m");
    assert!((70.0..=80.0).contains(&number(&fit["test"]["outliers"])), "{fit}");
    let far = &folder.predictions("m t --probability")[1];
    assert!(far.0 == "-1" && far.1[0] > 0.9 && far.1.len() == 2);
    assert_eq!(folder.json("predict m t --label ok")["per_class"][0]["recall"], 1.0);
}

#[test]
fn class_weights_are_row_weights() {
    let rows = "0,-1,3\n1,1,1\n2,-1,3\n3,1,1\n4,1,1\n5,1,1\n";
    let folder = Folder::new().with("d", format!("x,y,w\n{rows}"));
    let objective = |options: &str| {
        folder.json(&format!("train d --label y --kernel rbf {options}"))["objective"].clone()
    };
    let weighted = objective("--weight-column w");
    assert_ne!(weighted, objective("--ignore w"));
    assert_eq!(weighted, objective("--weight-column w --columns x"));
    assert_eq!(weighted, objective("--ignore w --class-weight -1=3"));
    assert_eq!(weighted, objective("--ignore w --class-weight +1=1,-1.0=3"));
    assert_eq!(
        objective("--ignore w --class-weight balanced"),
        objective("--ignore w --class-weight -1=1.5 --class-weight 1=0.75")
    );
    folder.refuses("train d --label w --weight-column w", &["--label"]);
    folder.refuses("train d --label y --weight-column v", &["\"v\""]);
    assert_has(&folder.ok("train d --label y --class-weight a,b=2").err, &["\"a,b\"", "no rows"]);
}

#[test]
fn a_class_of_weight_zero_is_left_out() {
    let folder = Folder::new().with("d", "w,x,y\n0,-9,0\n0,-3,0\n1,-1,1\n1,1,1\n1,3,2\n1,9,2\n");
    folder.ok("train d --weight-column w --kernel linear -o m");
    assert_eq!(folder.ok("predict m d -o -").out, "1\n1\n1\n1\n2\n2\n");
}

#[test]
fn threads_change_no_byte_of_the_model() {
    let folder = Folder::new();
    folder.ok("generate erratic --rows 3000 -o d");
    for data in [
        "d --kernel rbf",
        "@wine --scale standard --probability",
        "@moons --space rbf:p=1.5,nodes=128",
    ] {
        let model = |threads| folder.ok(&format!("train {data} --threads {threads} -o -")).out;
        assert!(model(1) == model(2), "{data}");
    }
}

#[test]
fn an_unfinished_fit_says_so_twice() {
    let outcome = Folder::new().ok("train @erratic --kernel rbf --max-iter 5 --json");
    assert_has(&outcome.out, &[r#""status":"iteration_limit""#, "did not converge"]);
    assert_has(&outcome.err, &["warning: the fit did not converge", "gap"]);
}

#[test]
fn wide_interleaved_points_end_with_an_answer_or_advice() {
    let folder = Folder::new().with("d", "x,y\n0,0\n1000,1\n2000,0\n3000,1\n");
    let outcome = folder.ok("train d --kernel linear --json");
    assert!(outcome.out.contains(r#""status":"converged""#) || outcome.err.contains("scale"));
    folder.refuses("train d --kernel linear --hard-margin", &["separated", "finite -C"]);
}

#[test]
fn warnings_name_the_remedy() {
    let folder = Folder::new()
        .with("far", "x,y\n0,a\n1000,b\n2000,a\n3000,b\n")
        .with("typo", "x,y\n0,yes\n1,Yes.\n2,no\n")
        .with("small", "x,y\n1,0.01\n2,0.02\n3,0.03\n4,0.04\n")
        .with("indefinite", "1 0:1 1:1 2:2\n-1 0:2 1:2 2:1\n");
    for (line, phrases) in [
        ("train far --kernel rbf:gamma=1", ["warning", "--scale standard"]),
        ("train typo", ["\"Yes.\" and \"yes\"", "spell them alike"]),
        ("train @wine --scale none", ["warning", "--scale standard"]),
        ("train small --method svr --epsilon 0.1", ["constant", "lower --epsilon"]),
        ("train indefinite --kernel precomputed", ["warning", "indefinite"]),
    ] {
        assert_has(&folder.ok(line).err, &phrases);
    }
}

#[test]
fn each_hint_has_a_line_with_the_flags_that_apply() {
    let folder = Folder::new().with("d", "x,y\n1,`c`; a\n2,b\n");
    let refusal = folder.run("train d --space rbf --hard-margin").err;
    assert_eq!(refusal, "error: --hard-margin does not apply to --space\nhint: use a large -C\n");
    assert_has(&folder.run("train d --method svr").err, &["the label is \"`c`; a\"\n"]);

    let line = "train @wine --method nu-svc --max-iter 1";
    let told = folder.ok(line).err;
    assert_has(&told, &["iterations ran out\nhint: allow more iterations with --max-iter\n"]);
    let listed = folder.json(line)["warnings"][0].to_string();
    assert_has(&listed, &["iterations ran out; allow more iterations with --max-iter"]);
}

#[test]
fn a_regression_takes_as_long_in_any_unit() {
    let folder = Folder::new();
    let steps = [1.0, 131_072.0].map(|unit: f64| {
        let row =
            |at: i32| format!("{},{}\n", f64::from(at) / 30.0, unit * f64::from(at * at % 17));
        folder.write("d", String::from_iter((0..200).map(row)));
        let line = format!("train d --method svr -C {} --epsilon {}", 8.0 * unit, unit / 8.0);
        let fit = folder.json(&line);
        assert!(number(&fit["gap"]) < 0.006 * unit);
        assert!(number(&folder.json(&format!("{line} --tol 1e-3"))["gap"]) <= 1e-3);
        number(&fit["iterations"])
    });
    assert_near(steps[1], steps[0], 0.2 * steps[0]);
}

#[test]
fn a_plain_kernel_matrix_trains_and_predicts_as_a_numbered_one() {
    let rows = ["1,0.8,0.1,0.1,a", "0.8,1,0.1,0.1,a", "0.1,0.1,1,0.7,b", "0.1,0.1,0.7,1,b"];
    let numbered = rows.iter().zip(1..).map(|(row, serial)| format!("{serial},{row}\n"));
    let folder = Folder::new()
        .with("plain", rows.join("\n"))
        .with("numbered", String::from_iter(numbered))
        .with("q", "0.2,0.1,0.6,0.9\n0.7,0.9,0,0.2\n")
        .with("numbered-q", "0,0.2,0.1,0.6,0.9\n0,0.7,0.9,0,0.2\n");
    assert_eq!(folder.json("train plain --kernel precomputed --test plain -o m")["accuracy"], 1.0);
    folder.ok("train numbered --kernel precomputed -o n");
    let predictions = folder.predictions("m q --scores");
    assert_eq!(predictions, folder.predictions("n numbered-q --scores"));
    assert_eq!([&predictions[0].0, &predictions[1].0], ["b", "a"]);
    assert_eq!(folder.json("tune plain --kernel precomputed --folds 2 -o t")["score"], 1.0);
    assert_eq!(folder.predictions("t q")[0].0, "b");
}

#[test]
fn the_default_width_of_a_density_is_that_of_scotts_rule() {
    let folder = Folder::new();
    let fit = folder.json("train @moons --method parzen-density --scale standard --test @moons");
    let gamma = fit["kernel"].as_str().unwrap().strip_prefix("rbf:gamma=").unwrap();
    // 1,000 rows of two features give sigma² = 1/10.
    assert_near(gamma.parse().unwrap(), 5.0, 1e-9);
    assert!(number(&fit["accuracy"]) > 0.95, "{fit}");
}

#[test]
fn a_fit_resumes_from_its_model() {
    let folder = Folder::new();
    let cold = folder.json("train @iris --scale standard");
    folder.ok("train @iris --scale standard --max-iter 20 -o m");
    for _ in 0..2 {
        let warm = folder.json("train @iris --scale standard --warm-start m -o m");
        assert_near(number(&warm["objective"]), number(&cold["objective"]), 1e-3);
        assert!(number(&warm["iterations"]) < number(&cold["iterations"]));
    }
    folder.refuses("train @iris --space rbf --warm-start m", &["--warm-start", "--space"]);
    folder.refuses("train @iris --method one-class --warm-start m", &["--warm-start", "svc"]);
}

#[test]
fn a_loss_sets_the_task_and_stays_with_the_model() {
    let folder = Folder::new();
    let fit = folder.json("train @iris --kernel rbf --loss logistic -o model");
    let told = folder.json("info model");
    assert_eq!((&fit["probability"], &told["loss"]), (&true.into(), &"logistic".into()));
    assert_eq!(folder.json("train %plain.svm --loss huber")["task"], "regress");
}
