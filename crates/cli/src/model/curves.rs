//! The curves that need the score or probabilities of every row.

use rkbs::plot::{Axis, Figure, Lines, Series};
use rkbs::results::Scored;
use rkbs::{Error, Result};
use rkbs_solver::selection::{Ranking, calibration_curve};

use crate::console;

const MOST_CURVES: usize = 10;
const CALIBRATION_BINS: usize = 10;
const DIAGONAL: [f64; 2] = [0.0, 1.0];

pub fn curves(scored: &Scored) -> Result<Figure> {
    let roc = roc(scored).map_err(|cause: Error| cause.context("--curves"))?;
    let figure = Figure::new().panel(roc)?;
    if scored.probabilities.is_empty() {
        console::note("a calibration curve needs a classifier trained with --probability");
        return Ok(figure);
    }
    figure.panel(calibration(scored))
}

fn roc(scored: &Scored) -> Result<Lines> {
    let mut rankings = Ranking::of_classes(&scored.truth, &scored.classes, &scored.scores, None)?;
    let mut subtitle = format!("{} rows", scored.truth.len());
    if rankings.len() > MOST_CURVES {
        subtitle += &format!("; the hardest {MOST_CURVES} of {} classes", rankings.len());
        rankings.sort_by(|a, b| a.auc().total_cmp(&b.auc()));
        rankings.truncate(MOST_CURVES);
    }
    let mut chart = Lines::new(Axis::new("false positive rate"), Axis::new("true positive rate"));
    for ranking in rankings {
        let (false_rates, true_rates): (Vec<_>, Vec<_>) = ranking.roc_curve().unzip();
        let name = format!("{} (AUC {:.3})", scored.classes[ranking.class], ranking.auc());
        chart = chart.series(Series::new(name, &false_rates, &true_rates));
    }
    let chance = Series::new("chance", &DIAGONAL, &DIAGONAL).dashed();
    Ok(chart.series(chance).title("ROC curve").subtitle(subtitle))
}

/// Of two classes the last, and of more all together.
fn calibration(scored: &Scored) -> Lines {
    let count = scored.classes.len();
    let first = usize::from(count == 2);
    let rows = scored.probabilities.chunks_exact(count).zip(&scored.truth);
    let events = rows.flat_map(|(row, truth)| {
        (first..count).map(move |class| (row[class], scored.classes[class] == *truth))
    });
    let bins = calibration_curve(events, CALIBRATION_BINS);
    let (predicted, observed): (Vec<_>, Vec<_>) =
        bins.iter().map(|bin| (bin.predicted, bin.observed)).unzip();
    let [low, high] = [0, 1].map(|end| Vec::from_iter(bins.iter().map(|bin| bin.interval[end])));
    let name = if count == 2 { scored.classes[1].as_str() } else { "all classes" };
    Lines::new(Axis::new("predicted probability"), Axis::new("observed share"))
        .series(Series::new(name, &predicted, &observed).band(&low, &high))
        .series(Series::new("calibrated", &DIAGONAL, &DIAGONAL).dashed())
        .title("Calibration")
        .subtitle(format!("{CALIBRATION_BINS} bins, with 95% intervals"))
}
