//! Running a model over a file, a chunk at a time.

use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use rkbs::data::Label;
use rkbs::{Model, Result};

use super::answers::{Oracle, Question};
use super::quality::Quality;
use crate::console::{self, Summary};
use crate::options::{DataOptions, Scoring, source};

/// Predicts every row, writes the lines to `out`, and scores them against any labels in the file.
pub fn evaluate(
    model: &Model<Label>,
    path: &Path,
    reading: &DataOptions,
    question: Question,
    scoring: &Scoring,
    mut out: Option<&mut dyn Write>,
) -> Result<Summary> {
    let oracle = Oracle::new(model, question)?;
    let reader = reading.reader().for_model(model.schema(), model.features());
    let mut chunks = reader.chunks(source(path))?;
    let mut quality = Quality::new(model, &oracle.classes, question.is_thorough);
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
    quality.report(scoring, &mut summary)?;
    Ok(summary)
}

/// Scores a model that was just fitted, by every metric that it allows.
pub fn test(
    model: &Model<Label>,
    path: &Path,
    reading: &DataOptions,
    scoring: &Scoring,
) -> Result<Summary> {
    let question = Question { is_thorough: true, ..Question::default() };
    evaluate(model, path, reading, question, scoring, None)
}
