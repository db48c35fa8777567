//! `rkbs plot`, and `--plot` of other commands.

use crate::harness::{Folder, assert_has};

#[test]
fn each_kind_of_model_has_its_picture() {
    let folder = Folder::new();
    folder.ok("generate moons --rows 150 -o d");
    for (data, options, phrases) in [
        ("d", "--scale standard", &["margins", "support vectors", "x2"][..]),
        ("@iris", "--method parzen", &["principal component", "setosa"]),
        ("d", "--method one-class --nu 0.1", &["outlier", "ordinary"]),
        ("@diabetes.train", "--method svr -C 50 --scale standard", &["observed progression"]),
        ("d", "--space rbf:p=1.5,nodes=128", &["margins", "Learned spectrum", "frequency"]),
    ] {
        folder.ok(&format!("train {data} {options} -o m --plot trained.svg"));
        assert_has(&folder.read("trained.svg"), phrases);
        if options == "--scale standard" {
            folder.ok("plot m d -o later.svg");
            assert!(folder.read("later.svg") == folder.read("trained.svg"));
        }
    }
    folder.ok("plot m --spectrum -o alone.svg");
    assert!(!folder.read("alone.svg").contains("margins"));
}

#[test]
fn data_alone_is_drawn_on_the_chosen_axes() {
    let folder = Folder::new();
    folder.ok("plot @iris --axes petal_length,2 --title <b>&Iris -o p.svg");
    assert_has(&folder.read("p.svg"), &["petal_length", "sepal_width", "&lt;b&gt;&amp;Iris"]);
    assert_eq!(folder.json("plot @diabetes.test -o p.PNG")["picture"], "p.PNG");
    assert!(std::fs::read(folder.path("p.PNG")).unwrap().starts_with(b"\x89PNG"));
    folder.refuses("plot @iris --axes 1,5 -o p.svg", &["\"5\"", "1 to 4"]);
    folder.refuses("plot @iris --axes 1 -o p.svg", &["two features"]);
    folder.ok("train @iris --kernel rbf -o m");
    folder.refuses("plot m -o p.svg", &["is a model", "DATA"]);
    folder.refuses("plot m --spectrum -o p.svg", &["--space"]);
    folder.refuses("train @iris --kernel precomputed --plot p.svg", &["precomputed"]);
}

#[test]
fn a_two_sample_test_draws_its_witness() {
    let folder = Folder::new();
    folder.ok("generate moons --rows 100 --only -1 -o upper");
    folder.ok("generate moons --rows 100 --only 1 -o lower");
    folder.ok("two-sample upper lower --scale standard --permutations 99 --plot p.svg");
    assert_has(&folder.read("p.svg"), &["witness", "upper", "lower", "p-value 0.01"]);
}

#[test]
fn principal_components_follow_the_scaling_of_the_model() {
    // The columns are uncorrelated, with variances of 4, 1 and 1.
    let row = |at: u32| format!("{},{},{},{}\n", at % 2 * 4, at / 2 % 2 * 2, at / 4 * 2, at % 2);
    let folder =
        Folder::new().with("d", format!("a,b,c,y\n{}", String::from_iter((0..8).map(row))));
    for (scaling, share) in [("none", "1 (66.7%"), ("standard", "1 (33.3%"), ("minmax", "1 (33.3%")]
    {
        for command in ["train d --method svc", "train d --method svr", "two-sample d d --label y"]
        {
            folder.ok(&format!("{command} --scale {scaling} --plot p.svg"));
            assert_has(&folder.read("p.svg"), &[share]);
        }
    }
}
