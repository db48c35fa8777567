//! `rkbs generate`.

use crate::harness::Folder;

#[test]
fn the_seed_decides_the_rows_and_the_format_does_not() {
    let folder = Folder::new();
    let rows = |options: &str| folder.ok(&format!("generate rings --rows 50 {options}")).out;
    assert_eq!(rows("--seed 4"), rows("--seed 4"));
    assert_ne!(rows("--seed 4"), rows("--seed 5"));
    assert!(rows("--noise-columns 2").starts_with("x1,x2,noise1,noise2,label\n"));
    folder.write("table", rows(""));
    let written = folder.json("generate rings --rows 50 --format svmlight -o sparse");
    assert_eq!([&written["rows"], &written["features"]], [50, 2]);
    let objective =
        |file: &str| folder.json(&format!("train {file} --scale none"))["objective"].clone();
    assert_eq!(objective("table"), objective("sparse"));
}

#[test]
fn one_class_alone_is_a_sample_without_labels() {
    let text = Folder::new().ok("generate circles --rows 40 --radii 2,5 --noise 0 --only -1").out;
    let radius =
        |row: &str| row.split(',').map(|x| x.parse::<f64>().unwrap()).fold(0.0, f64::hypot);
    let radii = Vec::from_iter(text.lines().skip(1).map(radius));
    assert!(radii.len() == 20 && radii.iter().all(|radius| (radius - 5.0).abs() < 1e-12));
}
