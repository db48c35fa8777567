//! `rkbs tune` against scikit-learn's GridSearchCV: 5 values of C × 5 of gamma × 5 folds, and a refit.
//!
//! Arguments: a folder with NAME.train in svmlight format, the Python to run (`python3`), and the
//! names (spam and letter). Both sides get the same folds and threads, and take the data as scaled.

use std::error::Error;
use std::path::Path;
use std::process::{Command, ExitCode};

use rkbs_benches::program::{self, figure, fold_of_row, json_of, rkbs};
use rkbs_data::Reader;
use rkbs_solver::selection::Folds;
use serde_json::json;

/// Each set's usual C and gamma, which are the middle of its grid.
const SETS: [(&str, f64, f64); 2] = [("spam", 10.0, 0.01), ("letter", 16.0, 4.0)];

/// The step of LIBSVM's grid.py.
const STEP: f64 = 4.0;

fn main() -> Result<ExitCode, Box<dyn Error>> {
    program::main(|| {
        let mut arguments = std::env::args().skip(1);
        let folder = arguments.next().ok_or("give the folder that holds the data")?;
        let python = arguments.next().unwrap_or("python3".into());
        let mut names = Vec::from_iter(arguments);
        if names.is_empty() {
            names.extend(SETS.map(|set| set.0.into()));
        }
        for name in names {
            let &(_, c, gamma) =
                SETS.iter().find(|set| set.0 == name).ok_or("the sets are spam and letter")?;
            println!("{name}");
            race(&format!("{folder}/{name}.train"), &python, [c, gamma])?;
        }
        Ok(())
    })
}

fn race(data: &str, python: &str, middle: [f64; 2]) -> Result<(), Box<dyn Error>> {
    let [c, gamma] = middle.map(|middle| Vec::from_iter((-2..=2).map(|k| middle * STEP.powi(k))));
    let grid = [("C", &c), ("gamma", &gamma)].map(|(name, values)| {
        format!("--grid={name}={}", Vec::from_iter(values.iter().map(f64::to_string)).join(","))
    });
    let ours = rkbs(&["tune", data, "--scale", "none", &grid[0], &grid[1]])?;
    let report = |name: &str, side: &serde_json::Value| {
        let (seconds, score) = (figure(&side["seconds"]), figure(&side["score"]));
        println!("  {name:12} {seconds:8.2} s  best score {score:.5} at {}", side["best"]);
    };
    report("rkbs", &ours);

    let folds = Folds::stratified(&Reader::new().read(Path::new(data))?.class_labels()?, 5, 0)?;
    let job = json!({
        "data": data,
        "grid": { "C": c, "gamma": gamma },
        "fold_of_row": fold_of_row(&folds),
        "threads": rayon::current_num_threads(),
    });
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tune_sklearn.py");
    let peer = json_of(Command::new(python).arg(script), &job.to_string())?;
    report("scikit-learn", &peer);

    let gap =
        |at: usize| (figure(&ours["candidates"][at]["score"]) - figure(&peer["scores"][at])).abs();
    let widest = (0..c.len() * gamma.len()).map(gap).max_by(f64::total_cmp).unwrap_or(f64::NAN);
    let ratio = figure(&peer["seconds"]) / figure(&ours["seconds"]);
    println!(
        "  rkbs is {ratio:.1} times as fast; no candidate's score differs by more than {widest:.5}"
    );
    Ok(())
}
