//! Running the `rkbs` program from a benchmark, which carries it inside.

use std::error::Error;
use std::io::Write;
use std::process::{Command, ExitCode, Stdio};

use rkbs_solver::selection::Folds;
use serde_json::Value;

const AS_PROGRAM: &str = "RKBS_BENCH_AS_PROGRAM";

/// Runs the benchmark, or else the `rkbs` program if [`rkbs`] started this process.
pub fn main(benchmark: fn() -> Result<(), Box<dyn Error>>) -> Result<ExitCode, Box<dyn Error>> {
    match std::env::var_os(AS_PROGRAM) {
        Some(_) => Ok(rkbs_cli::main(std::env::args_os())),
        None => benchmark().map(|()| ExitCode::SUCCESS),
    }
}

/// What `rkbs ARGUMENTS --json` prints.
pub fn rkbs(arguments: &[&str]) -> Result<Value, Box<dyn Error>> {
    let mut command = Command::new(std::env::current_exe()?);
    json_of(command.env(AS_PROGRAM, "1").args(arguments).arg("--json"), "")
}

/// The JSON that a command prints, given this standard input.
pub fn json_of(command: &mut Command, input: &str) -> Result<Value, Box<dyn Error>> {
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn()?;
    let written = child.stdin.take().ok_or("no pipe")?.write_all(input.as_bytes());
    let output = child.wait_with_output()?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    written?;
    Ok(serde_json::from_slice(&output.stdout)?)
}

/// The fold that holds each row out, for a peer that is to use the same.
pub fn fold_of_row(folds: &Folds) -> Vec<usize> {
    let mut numbers = vec![0; folds.rows()];
    for fold in 0..folds.count() {
        folds.held_out(fold).iter().for_each(|&row| numbers[row] = fold);
    }
    numbers
}

/// A number of a JSON result, or NaN if there is none.
pub fn figure(value: &Value) -> f64 {
    value.as_f64().unwrap_or(f64::NAN)
}
