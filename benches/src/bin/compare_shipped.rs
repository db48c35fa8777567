//! `rkbs compare` on each shipped data set, as Markdown tables of scores and of times.
//!
//! Arguments, such as `--tune`, are passed on.

use std::error::Error;
use std::process::ExitCode;

use rkbs_benches::program::{self, figure, rkbs};
use serde_json::Value;

const CLASSIFICATION: [&str; 10] = [
    "circles",
    "rings",
    "erratic",
    "checkerboard",
    "moons",
    "spirals",
    "iris",
    "wine",
    "wdbc.train",
    "digits",
];

fn main() -> Result<ExitCode, Box<dyn Error>> {
    program::main(|| {
        compare(&CLASSIFICATION, &["--metric", "accuracy"])?;
        compare(&["diabetes.train"], &["--metric", "r2", "--method", "svr"])
    })
}

fn compare(sets: &[&str], options: &[&str]) -> Result<(), Box<dyn Error>> {
    let (extra, mut results) = (Vec::from_iter(std::env::args().skip(1)), Vec::new());
    for set in sets {
        let path = format!("{}/../datasets/{set}.csv", env!("CARGO_MANIFEST_DIR"));
        let mut arguments = [&["compare", &path], options].concat();
        arguments.extend(extra.iter().map(String::as_str));
        results.push(rkbs(&arguments)?["results"].as_array().cloned().unwrap_or_default());
    }
    let name = |entry: &Value| {
        let words = ["method", "kernel", "space"].into_iter().filter_map(|key| entry[key].as_str());
        Vec::from_iter(words).join(" ")
    };
    let table = |corner: &str, cell: fn(&Value) -> String| {
        println!("| {corner} | {} |", Vec::from_iter(results[0].iter().map(name)).join(" | "));
        println!("|{}", "---|".repeat(results[0].len() + 1));
        for (set, entries) in sets.iter().zip(&results) {
            println!("| {set} | {} |", Vec::from_iter(entries.iter().map(cell)).join(" | "));
        }
        println!();
    };
    table(options[1], |entry| {
        format!("{:.3} ± {:.3}", figure(&entry["score"]), figure(&entry["spread"]))
    });
    table("ms to fit", |entry| format!("{:.1}", 1000.0 * figure(&entry["fit_seconds"])));
    Ok(())
}
