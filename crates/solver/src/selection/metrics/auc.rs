//! The area under the ROC curve.

use rkbs_kernel::{Result, ensure};

use super::{mean, scoring_weights};

/// The chance that a row of a class scores above a row outside it, with ties counting half.
///
/// `classes` and `scores` are those of a [`Classifier`](crate::Classifier): with two classes one
/// score per row, high for the last class; with more, one per class for each row in turn. The
/// result is then the mean over the classes that `truth` holds, each against the rest.
pub fn auc<L: PartialEq>(truth: &[L], classes: &[L], scores: &[f64]) -> Result<f64> {
    weighted_auc(truth, classes, scores, &vec![1.0; truth.len()])
}

/// Like [`auc`], with each row counting as often as its weight says.
pub fn weighted_auc<L: PartialEq>(
    truth: &[L],
    classes: &[L],
    scores: &[f64],
    weights: &[f64],
) -> Result<f64> {
    ensure!(classes.len() >= 2, Data, "AUC needs at least two classes");
    let scored = if classes.len() == 2 { &classes[1..] } else { classes };
    let (given, needed) = (scores.len(), truth.len() * scored.len());
    ensure!(given == needed, Data, "there are {given} scores where {needed} are needed");
    ensure!(!scores.iter().any(|score| score.is_nan()), Data, "a score is NaN");
    let weights = scoring_weights(truth.len(), truth.len(), Some(weights))?;
    let areas = scored.iter().enumerate().filter_map(|(column, class)| {
        let scores = scores.iter().skip(column).step_by(scored.len());
        let rows = scores.zip(truth).zip(&weights);
        area(rows.map(|((&score, label), &weight)| (score, label == class, weight)).collect())
    });
    let auc = mean(areas);
    ensure!(!auc.is_nan(), Data, "AUC needs rows of at least two classes");
    Ok(auc)
}

/// From each row's score, membership and weight. `None` unless there are members and others.
fn area(mut rows: Vec<(f64, bool, f64)>) -> Option<f64> {
    rows.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut members, mut others, mut area) = (0.0, 0.0, 0.0);
    for tied in rows.chunk_by(|a, b| a.0 == b.0) {
        let mut masses = [0.0; 2];
        tied.iter().for_each(|row| masses[usize::from(row.1)] += row.2);
        area += masses[1] * (others + masses[0] / 2.0);
        (others, members) = (others + masses[0], members + masses[1]);
    }
    (members > 0.0 && others > 0.0).then(|| area / members / others)
}
