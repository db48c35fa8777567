//! Running a model over a file, a chunk at a time.

use std::iter::once;
use std::path::Path;
use std::time::{Duration, Instant};

use rkbs::data::{Label, Reader};
use rkbs::results::{Quality, Scorer};
use rkbs::{Model, Result};
use rkbs_kernel::error;
use rkbs_solver::notes::Novelties;

use super::answers::{Oracle, Question};
use super::grounds::Grounds;
use super::predictions::{Destination, Predictions};
use crate::console::{self, Summary};
use crate::options::{DataOptions, Scoring, source};

const MOST_CLASSES_IN_MATRIX: usize = 30;

/// Predicts every row, writes the answers, and scores them against any labels in the file.
pub fn evaluate(
    model: &Model<Label>,
    path: &Path,
    reading: &DataOptions,
    question: Question,
    scoring: &Scoring,
    destination: Option<Destination>,
) -> Result<(Summary, Quality)> {
    let oracle = Oracle::new(model, question)?;
    let grounds = Grounds::new(model, question, oracle.is_reversed())?;
    let reader = reading.reader().for_model(model.schema(), model.features());
    // Every row of the input keeps its place, but for plain lines under --drop-missing.
    let in_place = (!reading.drop_missing).then_some(&[][..]);
    let reader = destination.iter().flat_map(|to| to.keep.or(in_place)).fold(reader, Reader::keep);
    let mut chunks = reader.chunks(source(path))?;
    let begin = |to| {
        Predictions::start(to, question, &oracle.classes, chunks.kept_names(), grounds.headings())
    };
    let mut predictions = destination.map(begin).transpose()?;
    let mut novelties = Novelties::default();
    let is_detector = matches!(model, Model::Detector(_));
    let positive = if let Model::Classifier(it) = model {
        it.positive().filter(|_| model.decision().is_some())
    } else {
        None
    };
    let mut scorer =
        Scorer::new(&oracle.classes, is_detector, question.is_thorough).positive(positive);
    let mut rows = 0;
    let mut spent = Duration::ZERO;
    for chunk in chunks.by_ref() {
        let chunk = chunk?;
        let start = Instant::now();
        let answers = oracle.answer(chunk.points())?;
        let added = grounds.of_rows(chunk.points())?;
        spent += start.elapsed();
        rows += chunk.points().len();
        novelties.add(model, chunk.points());
        if !chunk.points().is_empty() {
            scorer.add(&answers, chunk.labels())?;
        }
        if let Some(predictions) = &mut predictions {
            predictions.write(&chunk, &answers, &added)?;
        }
    }
    chunks.warnings().iter().for_each(console::tell);
    novelties.notes(model).iter().for_each(console::tell);
    predictions.into_iter().try_for_each(Predictions::finish)?;
    let quality = scorer.finish(scoring.given.clone(), scoring.of_training.clone())?;
    quality.warnings.iter().for_each(console::tell);
    let is_classified = !quality.per_class.is_empty();
    if let Some(picture) = &scoring.curves {
        let scored = quality.scored.as_ref().filter(|_| is_classified);
        let scored = scored.ok_or_else(|| error!(Data, "--curves needs labelled rows"))?;
        picture.draw(&rkbs::plot::curves_of(scored).map_err(|cause| cause.context("--curves"))?)?;
        if scored.probabilities.is_empty() {
            console::note("a calibration curve needs a classifier trained with --probability");
        }
    } else if is_classified && quality.scored.is_none() {
        console::note("for the AUC of this many rows, add --curves FILE");
    }
    let mut summary = Summary::default();
    summary.fact("rows", rows).field("dropped_rows", chunks.dropped());
    summary.fact("predict_seconds", spent.as_secs_f64()).add(&quality);
    summary.list(&quality.per_class, &[]);
    if (1..=MOST_CLASSES_IN_MATRIX).contains(&quality.per_class.len()) {
        let labels = quality.per_class.iter().map(|class| class.label.clone());
        let mut rows = vec![Vec::from_iter(once("true \\ predicted".into()).chain(labels.clone()))];
        for (label, counts) in labels.zip(&quality.confusion) {
            rows.push(once(label).chain(counts.iter().map(u64::to_string)).collect());
        }
        summary.table(&rows, 1);
    }
    Ok((summary, quality))
}
