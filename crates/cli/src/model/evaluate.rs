//! Running a model over a file, a chunk at a time.

use std::path::Path;
use std::time::{Duration, Instant};

use rkbs::data::{Label, Reader};
use rkbs::{Model, Result};

use super::answers::{Oracle, Question};
use super::novelties::Novelties;
use super::predictions::{Destination, Predictions};
use super::quality::Quality;
use crate::console::{self, Summary};
use crate::options::{DataOptions, Scoring, source};

/// Predicts every row, writes the answers, and scores them against any labels in the file.
pub fn evaluate(
    model: &Model<Label>,
    path: &Path,
    reading: &DataOptions,
    question: Question,
    scoring: &Scoring,
    destination: Option<Destination>,
) -> Result<Summary> {
    let oracle = Oracle::new(model, question)?;
    let reader = reading.reader().for_model(model.schema(), model.features());
    // Every row of the input keeps its place, but for plain lines under --drop-missing.
    let in_place = (!reading.drop_missing).then_some(&[][..]);
    let reader = destination.iter().flat_map(|to| to.keep.or(in_place)).fold(reader, Reader::keep);
    let mut chunks = reader.chunks(source(path))?;
    let begin = |to| Predictions::start(to, question, &oracle.classes, chunks.kept_names());
    let mut predictions = destination.map(begin).transpose()?;
    let mut novelties = Novelties::default();
    let mut quality = Quality::new(model, &oracle.classes, question.is_thorough);
    let mut rows = 0;
    let mut spent = Duration::ZERO;
    for chunk in chunks.by_ref() {
        let chunk = chunk?;
        let start = Instant::now();
        let answers = oracle.answer(chunk.points())?;
        spent += start.elapsed();
        rows += chunk.points().len();
        novelties.add(model, chunk.points());
        if !chunk.points().is_empty() {
            quality.add(&answers, chunk.labels())?;
        }
        if let Some(predictions) = &mut predictions {
            predictions.write(&chunk, &answers)?;
        }
    }
    chunks.warnings().iter().for_each(console::tell);
    novelties.tell(model);
    predictions.into_iter().for_each(Predictions::finish);
    let mut summary = Summary::default();
    summary.fact("rows", rows).field("dropped_rows", chunks.dropped());
    summary.fact("predict_seconds", spent.as_secs_f64());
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
