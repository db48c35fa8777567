//! Running a model over a file, a chunk at a time.

use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use rkbs::data::Label;
use rkbs::{Model, Result};

use super::Extra;
use super::answers::Oracle;
use super::quality::Quality;
use crate::console::{self, Summary};
use crate::options::{DataOptions, source};

/// Predicts every row in constant memory, writes the lines to `out`, and scores them against any
/// labels in the file.
pub fn evaluate(
    model: &Model<Label>,
    path: &Path,
    reading: &DataOptions,
    extra: Extra,
    mut out: Option<&mut dyn Write>,
) -> Result<Summary> {
    let oracle = Oracle::new(model, extra)?;
    let reader = reading.reader().for_model(model.schema(), model.features());
    let mut chunks = reader.chunks(source(path))?;
    let mut quality = Quality::new(model, &oracle.classes);
    let (mut rows, mut spent) = (0, Duration::ZERO);
    for chunk in chunks.by_ref() {
        let (chunk, start) = (chunk?, Instant::now());
        let answers = oracle.answer(chunk.points())?;
        spent += start.elapsed();
        rows += chunk.points().len();
        quality.add(&answers, chunk.labels())?;
        if let Some(out) = &mut out {
            oracle.write(&answers, out)?;
        }
    }
    chunks.notes().iter().for_each(console::note);
    let mut summary = Summary::default();
    summary.fact("rows", rows).field("dropped_rows", chunks.dropped());
    summary.seconds("predict_seconds", spent.as_secs_f64());
    quality.report(&mut summary);
    Ok(summary)
}
