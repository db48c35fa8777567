//! `rkbs two-sample`.

use crate::harness::{Folder, assert_has, assert_near, number};

fn column(values: impl Iterator<Item = f64>) -> String {
    values.fold("x\n".into(), |text, value| format!("{text}{value}\n"))
}

#[test]
fn two_points_lie_at_the_known_distance() {
    let folder = Folder::new().with("a", "x,y\n0,5\n").with("b", "y,x\n5,1\n");
    let mmd = (2.0 - 2.0 * (-0.5_f64).exp()).sqrt();
    let fourth = (6.0 - 8.0 * (-0.5_f64).exp() + 2.0 * (-2.0_f64).exp()).powf(0.25);
    for (options, expected) in [
        ("--kernel rbf:sigma=1", mmd),
        ("--space rbf:sigma=1,q=2", mmd),
        ("--space rbf:sigma=1,q=4 --tol 1e-6", fourth),
        ("--kernel rbf:sigma=2 --scale standard", mmd),
    ] {
        let result = folder.json(&format!("two-sample a b {options}"));
        assert_near(number(&result["distance"]), expected, 1e-6);
        assert!(number(&result["error"]) < 1e-6 && number(&result["seconds"]) > 0.0);
        assert!(result["p_value"] == 1.0 && result["reject"] == false);
    }
}

#[test]
fn the_p_value_is_never_zero_and_is_one_for_equal_samples() {
    let near = |centre: f64| column((0..20).map(move |at| centre + f64::from(at) / 20.0));
    let folder = Folder::new().with("a", near(0.0)).with("b", near(100.0));
    let result = folder.json("two-sample a b --permutations 99");
    assert!(result["p_value"] == 0.01 && result["reject"] == true);
    assert_eq!(folder.json("two-sample a b --permutations 99 --alpha 0.005")["reject"], false);
    assert_has(&folder.ok("two-sample a b --permutations 9").err, &["never reject", "19"]);
    folder.write("same", column([3.0; 10].into_iter()));
    assert_eq!(folder.json("two-sample same same")["p_value"], 1.0);
}

#[test]
fn a_combined_test_lists_its_parts_and_repeats_from_its_seed() {
    let folder = Folder::new();
    folder.ok("generate rippled --rows 1200 --only -1 -o a");
    folder.ok("generate rippled --rows 1200 --only 1 -o b");
    let test = |options: &str| folder.json(&format!("two-sample a b --permutations 199 {options}"));
    let result = test("--threads 1");
    let parts = result["parts"].as_array().unwrap();
    assert!(parts.len() == 15 && result["reject"] == true);
    let best = parts.iter().find(|part| part["space"] == result["space"]).unwrap();
    assert_eq!(best["distance"], result["distance"]);
    assert!(parts.iter().all(|part| number(&part["p_value"]) >= number(&best["p_value"])));
    assert_eq!(test("--threads 2")["parts"], result["parts"]);
    let mixed =
        |seed| test(&format!("--kernel linear --space rbf:q=4 --seed {seed}"))["parts"].clone();
    assert_eq!(mixed(1)[0]["kernel"], "linear");
    assert_ne!(mixed(1), mixed(2));
}

#[test]
fn the_column_that_differs_is_named_and_drawn() {
    let sample = |shift: u32| {
        let row = |row: u32| format!("{},{},{}\n", row % 7, row % 11 + shift, row % 5);
        (0..60).map(row).fold("u,v,w\n".to_owned(), |text, line| text + &line)
    };
    let folder = Folder::new().with("a", sample(0)).with("b", sample(4));
    let result = folder.json("two-sample a b --kernel rbf --permutations 199 --plot c.svg");
    let columns = result["columns"].as_array().unwrap();
    assert!(columns[0]["name"] == "v" && columns[0]["p_value"] == 0.005, "{columns:?}");
    assert!(columns.len() == 3 && columns[1]["p_value"] == 1.0);
    assert_has(&folder.read("c.svg"), &["witness", "Which columns differ", "share of rows"]);
    assert_has(&folder.read("c.svg"), &["1 of 3 columns"]);
}

#[test]
fn a_category_that_differs_is_drawn_by_its_levels() {
    let sample = |reds: u32| {
        let row = |row: u32| {
            format!("{},{}\n", row % 7, ["red", "blue", ""][(row % 9 / reds).min(2) as usize])
        };
        (0..90).map(row).fold("size,colour\n".to_owned(), |text, line| text + &line)
    };
    let folder = Folder::new().with("a", sample(1)).with("b", sample(4));
    let result = folder.json("two-sample a b --kernel rbf --permutations 99 --plot c.svg");
    assert!(result["columns"][0]["name"] == "colour" && result["columns"][0]["p_value"] == 0.01);
    assert_has(&folder.read("c.svg"), &["blue", "(missing)"]);
}

#[test]
fn columns_that_tie_in_significance_are_ranked_by_their_change() {
    let sample = |moved: usize| {
        let row = |row: usize| {
            let kind = ["new", "old"][usize::from(row >= 70 * moved)];
            format!("{}.5,{kind},{}.5\n", row * 37 % 100 + 50 * moved, row * 13 % 100 + 90 * moved)
        };
        format!("half,kind,most\n{}", String::from_iter((0..100).map(row)))
    };
    let found = Folder::new()
        .with("a", sample(0))
        .with("b", sample(1))
        .json("two-sample a b --permutations 99");
    for (at, (name, change)) in
        [("most", 0.9), ("kind", 0.7), ("half", 0.5)].into_iter().enumerate()
    {
        let column = &found["columns"][at];
        assert_eq!((column["name"].as_str(), number(&column["p_value"])), (Some(name), 0.01));
        assert_near(number(&column["change"]), change, 1e-12);
    }
}
