//! `rkbs tune --space table` against tuned LightGBM, with the same folds and threads.
//!
//! Arguments: a folder of NAME.train.csv and NAME.test.csv, plain or with .gz, whose label is last;
//! a Python with lightgbm and pandas; and any further bases to tune, such as `--kernel=rbf`. A table
//! is a regression if the folder's tables.json has `"task": "regress"` for it, or if its labels are
//! no classes.

use std::error::Error;
use std::path::Path;
use std::process::{Command, ExitCode};

use rkbs_benches::program::{self, figure, fold_of_row, json_of, rkbs};
use rkbs_benches::timed;
use rkbs_data::Reader;
use rkbs_solver::selection::Folds;
use serde_json::{Value, json};

type Outcome<T> = Result<T, Box<dyn Error>>;

/// The test score in percent, and the seconds, of one side on one table.
type Figures = [f64; 2];

fn main() -> Outcome<ExitCode> {
    program::main(|| {
        let mut arguments = std::env::args().skip(1);
        let folder = arguments.next().ok_or("give the folder that holds the tables")?;
        let python = arguments.next().unwrap_or("python3".into());
        let bases = Vec::from_iter(["--space=table".to_owned()].into_iter().chain(arguments));
        let tasks = std::fs::read(Path::new(&folder).join("tables.json")).unwrap_or("{}".into());
        let tasks: Value = serde_json::from_slice(&tasks)?;
        let files = std::fs::read_dir(&folder)?.map(|entry| Ok(entry?.file_name()));
        let mut files = files.collect::<Outcome<Vec<_>>>()?;
        files.sort();

        println!("| Table | LightGBM | s | {} | s |", bases.join(" | s | "));
        // For classification and for regression.
        let mut results: [Vec<Vec<Figures>>; 2] = Default::default();
        for (name, ending) in files.iter().filter_map(|file| file.to_str()?.split_once(".train.")) {
            let [train, test] =
                ["train", "test"].map(|part| format!("{folder}/{name}.{part}.{ending}"));
            let labels = Reader::new().read(Path::new(&train))?;
            let classes = labels.class_labels().ok().filter(|_| tasks[name]["task"] != "regress");
            let folds = match &classes {
                Some(classes) => Folds::stratified(classes, 5, 0)?,
                None => Folds::shuffled(labels.points().len(), 5, 0)?,
            };
            let job = Job { train, test, is_regression: classes.is_none() };
            let mut row = vec![job.lightgbm(&python, &folds)?];
            for basis in &bases {
                row.push(job.ours(basis)?);
            }
            print_row(name, &row);
            results[usize::from(job.is_regression)].push(row);
        }
        for (name, rows) in ["Mean accuracy, total time", "Mean R², total time"].iter().zip(results)
        {
            let total = |side: usize, at: usize| rows.iter().map(|row| row[side][at]).sum::<f64>();
            let summary = |side| [total(side, 0) / rows.len() as f64, total(side, 1)];
            print_row(name, &Vec::from_iter((0..=bases.len()).map(summary)));
        }
        Ok(())
    })
}

fn print_row(name: &str, sides: &[Figures]) {
    let cells = sides.iter().map(|[score, seconds]| format!(" {score:.2} | {seconds:.1} |"));
    println!("| {name} |{}", String::from_iter(cells));
}

struct Job {
    train: String,
    test: String,
    is_regression: bool,
}

impl Job {
    /// Our time is that of the whole command, reading and testing included.
    fn ours(&self, basis: &str) -> Outcome<Figures> {
        let (method, score) = if self.is_regression { ("svr", "r2") } else { ("svc", "accuracy") };
        let arguments = ["tune", &self.train, "--test", &self.test, "--method", method, basis];
        let (result, seconds) = timed(|| rkbs(&arguments));
        Ok([100.0 * figure(&result?["test"][score]), seconds])
    }

    fn lightgbm(&self, python: &str, folds: &Folds) -> Outcome<Figures> {
        let job = json!({
            "train": self.train,
            "test": self.test,
            "is_regression": self.is_regression,
            "fold_of_row": fold_of_row(folds),
            "threads": rayon::current_num_threads(),
        });
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tune_lightgbm.py");
        let result = json_of(Command::new(python).arg(script), &job.to_string())?;
        Ok([100.0 * figure(&result["score"]), figure(&result["seconds"])])
    }
}
