//! Scoring the answers of the rehearsals, beside a trivial guess.

use super::course::{Aim, Course};
use crate::Validated;
use crate::loss::Loss;
use crate::probability::softmax;
use crate::selection::{Metric, Ranking, mean};

/// The score is taken again without each of this many parts of the rows, to see how much it varies.
const PARTS: usize = 20;
/// With times, a guess may also rest on these latest shares of the rows, or on the very last.
const LATEST_SHARES: [f64; 4] = [1.0, 0.1, 0.01, 0.0];

/// The rows that one rehearsal learned from, and those that it held out.
pub(crate) type Split = (Vec<usize>, Vec<usize>);

/// Takes the values that each rehearsal gave its held-out rows. `None` if they cannot be scored.
pub(super) fn validated(
    course: &Course,
    loss: Option<Loss>,
    splits: &[Split],
    values: &[&[f64]],
) -> Option<Validated> {
    let metric = match (&course.aim, loss) {
        (Aim::Classes { .. }, _) => Metric::Auc,
        (_, Some(Loss::Quantile(_))) => Metric::Pinball,
        _ => Metric::R2,
    };
    let loss = loss.filter(|_| metric == Metric::Pinball).unwrap_or(Loss::Squared);
    let score_of = |values: &[&[f64]], counts: &dyn Fn(usize) -> bool| {
        let weighed = |(_, held): &Split| {
            Vec::from_iter(
                held.iter().map(|&row| if counts(row) { course.weights[row] } else { 0.0 }),
            )
        };
        let folds = splits.iter().zip(values).map(|(split, &values)| Fold {
            rows: &split.1,
            weights: weighed(split),
            values,
        });
        let folds = Vec::from_iter(folds);
        let score = match &course.aim {
            Aim::Classes { of_row, count } => auc(&folds, of_row, *count),
            Aim::Values(y) => error_score(&folds, y, loss, course.ties.times().is_some()),
        };
        score.is_finite().then_some(score)
    };
    let score = score_of(values, &|_| true)?;

    let mut baseline = 0.5;
    if let Aim::Values(y) = &course.aim {
        let guessed = |&share: &f64| {
            let guess =
                |(learned, held): &Split| vec![guess(course, y, learned, loss, share); held.len()];
            let guesses = Vec::from_iter(splits.iter().map(guess));
            score_of(&Vec::from_iter(guesses.iter().map(Vec::as_slice)), &|_| true)
        };
        let all = LATEST_SHARES
            [..if course.ties.times().is_some() { LATEST_SHARES.len() } else { 1 }]
            .iter();
        baseline =
            all.filter_map(guessed).reduce(|a, b| if metric.prefers(b, a) { b } else { a })?;
    }

    // The jackknife, over parts whose errors are nearly independent.
    let held = Vec::from_iter(splits.iter().flat_map(|split| &split.1).copied());
    let mut part_of = vec![0; course.len()];
    let units = || held.iter().map(|&row| course.units[row]);
    let parts = course.ties.gather(&held).periods(PARTS).unwrap_or_else(|| units().collect());
    held.iter().zip(parts).for_each(|(&row, part)| part_of[row] = part as usize % PARTS);
    let present = (0..PARTS).filter(|&part| held.iter().any(|&row| part_of[row] == part));
    let others =
        Vec::from_iter(present.filter_map(|part| score_of(values, &|row| part_of[row] != part)));
    let centre = mean(others.iter().copied());
    let variance =
        (others.len() as f64 - 1.0) * mean(others.iter().map(|it| (it - centre).powi(2)));
    let spread = 2.0 * variance.sqrt();
    (others.len() > 1 && spread.is_finite()).then_some(Validated {
        metric,
        score,
        baseline,
        spread,
        rows: held.len(),
    })
}

struct Fold<'a> {
    rows: &'a [usize],
    weights: Vec<f64>,
    values: &'a [f64],
}

/// Each fold is ranked on its own, since the offsets of their models differ.
fn auc(folds: &[Fold<'_>], class_of_row: &[u32], count: usize) -> f64 {
    let (classes, mut sums) = (Vec::from_iter(0..count as u32), [0.0; 2]);
    for Fold { rows, weights, values } in folds {
        let mut scores = values.to_vec();
        if count > 2 {
            values
                .chunks(count)
                .zip(scores.chunks_mut(count))
                .for_each(|(it, out)| softmax(it, out));
        }
        let truth = Vec::from_iter(rows.iter().map(|&row| class_of_row[row]));
        if let Ok(rankings) = Ranking::of_classes(&truth, &classes, &scores, Some(weights)) {
            let weight: f64 = weights.iter().sum();
            sums = [sums[0] + weight * mean(rankings.iter().map(Ranking::auc)), sums[1] + weight];
        }
    }
    sums[0] / sums[1]
}

/// R², or the mean of a quantile's loss. In time, R² is against each period's own mean: to know that
/// the level has moved since long ago is no forecast.
fn error_score(folds: &[Fold<'_>], y: &[f64], loss: Loss, is_timed: bool) -> f64 {
    let sum = |folds: &[Fold<'_>], term: &dyn Fn(f64, f64) -> f64| -> f64 {
        let rows = folds.iter().flat_map(|it| it.rows.iter().zip(it.values).zip(&it.weights));
        rows.filter(|row| *row.1 > 0.0)
            .map(|((&row, &value), weight)| weight * term(y[row], value))
            .sum()
    };
    let scatter = |folds: &[Fold<'_>]| {
        let centre = sum(folds, &|target, _| target) / sum(folds, &|_, _| 1.0);
        sum(folds, &|target, _| (target - centre).powi(2))
    };
    let error = sum(folds, &|target, value| loss.of_error(target - value));
    match loss {
        Loss::Squared if is_timed => 1.0 - error / folds.chunks(1).map(scatter).sum::<f64>(),
        Loss::Squared => 1.0 - error / scatter(folds),
        _ => error / sum(folds, &|_, _| 1.0),
    }
}

/// The mean or the quantile of this latest share of some rows.
fn guess(course: &Course, y: &[f64], rows: &[usize], loss: Loss, share: f64) -> f64 {
    let mut rows = rows.to_vec();
    if let Some(times) = course.ties.times() {
        rows.sort_by(|&a, &b| times[b].total_cmp(&times[a]));
        let since = times[rows[(share * (rows.len() - 1) as f64) as usize]];
        rows.retain(|&row| times[row] >= since);
    }
    let weighted = Vec::from_iter(rows.iter().map(|&row| (y[row], course.weights[row])));
    let total: f64 = weighted.iter().map(|row| row.1).sum();
    match loss {
        Loss::Quantile(q) => crate::spread::quantile(weighted, q),
        _ => weighted.iter().map(|(target, weight)| weight / total * target).sum(),
    }
}
