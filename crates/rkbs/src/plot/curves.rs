//! The curves that need the score or probabilities of every row.

use std::fmt::Display;

use rkbs_solver::selection::{Ranking, calibration_curve};

use super::{Axis, Figure, Lines, Series};
use crate::data::Label;
use crate::results::Scored;
use crate::{Class, Classifier, Points, Result};

const MOST_CURVES: usize = 10;
const CALIBRATION_BINS: usize = 10;
const DIAGONAL: [f64; 2] = [0.0, 1.0];

/// How a classifier ranks these rows: its ROC curve, precision against recall, and lift. If it has
/// probabilities, their calibration follows.
pub fn curves<L: Class + Display>(model: &Classifier<L>, x: &Points, y: &[L]) -> Result<Figure> {
    let label = |class: &L| Label::new(&class.to_string());
    curves_of(&Scored {
        classes: model.classes().iter().map(label).collect(),
        positive: model.positive().map(label),
        truth: y.iter().map(label).collect(),
        scores: model.scores(x)?,
        probabilities: if model.has_probabilities() { model.probabilities(x)? } else { Vec::new() },
    })
}

/// The [`curves`] of rows that are already scored.
pub fn curves_of(scored: &Scored) -> Result<Figure> {
    let Scored { truth, classes, scores, positive, .. } = scored;
    let mut rankings = Ranking::seeking(positive.as_ref(), truth, classes, scores, None)?;
    let mut subtitle = format!("{} rows", truth.len());
    if rankings.len() > MOST_CURVES {
        subtitle += &format!("; the hardest {MOST_CURVES} of {} classes", rankings.len());
        rankings.sort_by(|a, b| a.auc().total_cmp(&b.auc()));
        rankings.truncate(MOST_CURVES);
    }
    let mut figure = Figure::new();
    for chart in [roc, precision, lift] {
        figure = figure.panel(chart(&rankings, classes).subtitle(&subtitle))?;
    }
    if scored.probabilities.is_empty() { Ok(figure) } else { figure.panel(calibration(scored)) }
}

fn line(name: String, points: impl Iterator<Item = (f64, f64)>) -> Series {
    let (across, up): (Vec<_>, Vec<_>) = points.unzip();
    Series::new(name, &across, &up)
}

fn roc(rankings: &[Ranking], classes: &[Label]) -> Lines {
    let mut chart = Lines::new(Axis::new("false positive rate"), Axis::new("true positive rate"));
    for ranking in rankings {
        let name = format!("{} (AUC {:.3})", classes[ranking.class], ranking.auc());
        chart = chart.series(line(name, ranking.roc_curve()));
    }
    chart.series(Series::new("chance", &DIAGONAL, &DIAGONAL).dashed()).title("ROC curve")
}

fn precision(rankings: &[Ranking], classes: &[Label]) -> Lines {
    let [across, up] = ["recall", "precision"].map(|it| Axis::new(it).include(0.0).include(1.0));
    let mut chart = Lines::new(across, up).title("Precision against recall");
    for ranking in rankings {
        let (class, average) = (&classes[ranking.class], ranking.average_precision());
        let name = format!("{class} (average precision {average:.3})");
        chart = chart.series(line(name, ranking.precision_curve()));
    }
    match rankings {
        [only] => chart.level("chance", only.share()),
        _ => chart,
    }
}

fn lift(rankings: &[Ranking], classes: &[Label]) -> Lines {
    let across = Axis::new("share of rows flagged, highest scores first").include(0.0);
    let mut chart = Lines::new(across, Axis::new("times as many as by chance").include(0.0));
    for ranking in rankings {
        let name = format!("{} ({:.1}% of rows)", classes[ranking.class], 100.0 * ranking.share());
        chart = chart.series(line(name, ranking.lift_curve()));
    }
    chart.level("chance", 1.0).title("Lift")
}

/// Of two classes the positive one, and of more all together.
fn calibration(scored: &Scored) -> Lines {
    let count = scored.classes.len();
    let positive = usize::from(scored.positive.as_ref() != scored.classes.first());
    let shown = if count == 2 { positive..positive + 1 } else { 0..count };
    let rows = scored.probabilities.chunks_exact(count).zip(&scored.truth);
    let events = rows.flat_map(|(row, truth)| {
        shown.clone().map(move |class| (row[class], scored.classes[class] == *truth))
    });
    let bins = calibration_curve(events, CALIBRATION_BINS);
    let (predicted, observed): (Vec<_>, Vec<_>) =
        bins.iter().map(|bin| (bin.predicted, bin.observed)).unzip();
    let [low, high] = [0, 1].map(|end| Vec::from_iter(bins.iter().map(|bin| bin.interval[end])));
    let name = if count == 2 { scored.classes[positive].as_str() } else { "all classes" };
    Lines::new(Axis::new("predicted probability"), Axis::new("observed share"))
        .series(Series::new(name, &predicted, &observed).band(&low, &high))
        .series(Series::new("calibrated", &DIAGONAL, &DIAGONAL).dashed())
        .title("Calibration")
        .subtitle(format!("{CALIBRATION_BINS} bins, with 95% intervals"))
}
