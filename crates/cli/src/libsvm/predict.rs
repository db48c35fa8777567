//! `rkbs-svm-predict`.

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use rkbs::data::Reader;
use rkbs::{LibsvmModel, Method, Model, Result, Schema};
use rkbs_kernel::ensure;

use super::arguments::Arguments;
use super::data::{is_empty, numeric_labels};
use super::results::{Tally, exact, noise_lines, say, short};
use crate::console::{self, Paths};
use crate::model::read_whole;
use crate::options::source;

const USAGE: &str = "\
Usage: rkbs-svm-predict [OPTIONS] DATA MODEL OUTPUT

Applies a model in LIBSVM's format, and writes one line for each row of DATA.

  -b 0|1  Whether to write probabilities, and choose the most probable label [default: 0]
  -q      Do not print the accuracy or the error
";

/// Runs the program.
pub fn main() -> ExitCode {
    Arguments::run(USAGE, predict)
}

fn predict(mut arguments: Arguments) -> Result<()> {
    let (mut probability, mut is_quiet) = (false, false);
    while let Some(flag) = arguments.flag() {
        match flag.as_str() {
            "-b" => probability = arguments.switch()?,
            "-q" => is_quiet = true,
            _ => return Err(arguments.unknown()),
        }
    }
    let files = arguments.files(3..=3)?;
    let output = Paths::reading(&files[..2])?.text(&files[2])?;
    let model = read_whole(&files[1], |content| LibsvmModel::from_text(content))?;
    ensure!(
        model.has_probabilities() || !probability,
        Model,
        "{:?} has no probabilities",
        files[1],
        hint = "train it with -b 1"
    );
    let tally = output.write(|out| write_predictions(&model, &files[0], probability, out))?;
    if is_quiet {
        return Ok(());
    }
    if let (true, Some(Model::Regressor(model))) = (probability, model.model())
        && let Some(scale) = model.noise_scale()
    {
        say(noise_lines(scale, false))?;
    }
    say(tally.lines(false))
}

fn write_predictions(
    model: &LibsvmModel,
    data: &Path,
    probability: bool,
    out: &mut dyn Write,
) -> Result<Tally> {
    match (probability, model.method()) {
        (true, Method::OneClass) => writeln!(out, "label normal outlier")?,
        (true, Method::Svc | Method::NuSvc) => {
            writeln!(
                out,
                "labels{}",
                String::from_iter(model.labels().iter().map(|label| format!(" {label}")))
            )?;
        }
        _ => {}
    }
    let mut tally = Tally::new(model.method());
    if is_empty(data)? {
        return Ok(tally);
    }
    let mut chunks = reader(model).chunks(source(data))?;
    for chunk in &mut chunks {
        let chunk = chunk?;
        let (predicted, probabilities) = match probability {
            true => model.predict_with_probabilities(chunk.points())?,
            false => (model.predict(chunk.points())?, Vec::new()),
        };
        tally.add(&numeric_labels(&chunk, data)?, &predicted)?;
        let width = probabilities.len() / predicted.len();
        for (row, &value) in predicted.iter().enumerate() {
            write!(out, "{}", exact(value))?;
            probabilities[row * width..][..width]
                .iter()
                .try_for_each(|&p| write!(out, " {}", short(p)))?;
            writeln!(out)?;
        }
    }
    chunks.warnings().iter().for_each(console::tell);
    Ok(tally)
}

fn reader(file: &LibsvmModel) -> Reader {
    match file.model() {
        // Rows are not padded, so that a precomputed kernel notices those that are too short.
        Some(model) if model.schema().zero_based => Reader::new().for_model(model.schema(), 0),
        Some(model) => Reader::new().for_model(model.schema(), model.features()),
        None => Reader::new().for_model(&Schema::default(), 0),
    }
}
