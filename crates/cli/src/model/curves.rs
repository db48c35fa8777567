//! The metrics and curves that need the score or probabilities of every row.

use rkbs::data::Label;
use rkbs::plot::{Axis, Figure, Lines, Series};
use rkbs::selection::{auc, average_precision, log_loss};
use rkbs::{Error, Result};
use rkbs_solver::selection::{Ranking, calibration_curve};

use crate::console::{self, Summary};

const MOST_CURVES: usize = 10;
const CALIBRATION_BINS: usize = 10;
const DIAGONAL: [f64; 2] = [0.0, 1.0];

/// Labelled rows, with numbers laid out as a classifier gives them. Either kind may be missing.
#[derive(Default)]
pub(super) struct Scored {
    pub classes: Vec<Label>,
    pub truth: Vec<Label>,
    pub scores: Vec<f64>,
    pub probabilities: Vec<f64>,
}

impl Scored {
    /// The scores, or failing those the probabilities in their place.
    fn ranked(&self) -> Vec<f64> {
        match (self.scores.is_empty(), self.classes.len()) {
            (false, _) => self.scores.clone(),
            (true, 2) => self.probabilities.iter().copied().skip(1).step_by(2).collect(),
            (true, _) => self.probabilities.clone(),
        }
    }

    /// Adds the metrics that these rows define.
    pub fn report(&self, summary: &mut Summary) {
        let Self { truth, classes, probabilities, .. } = self;
        let ranked = self.ranked();
        if let Ok(area) = auc(truth, classes, &ranked) {
            let precision = average_precision(truth, classes, &ranked).ok();
            summary.fact("auc", area).fact("average_precision", precision);
        }
        if let Ok(loss) = log_loss(truth, classes, probabilities) {
            summary.fact("log_loss", loss);
        }
    }

    pub fn curves(&self) -> Result<Figure> {
        let roc = self.roc().map_err(|cause: Error| cause.context("--curves"))?;
        let figure = Figure::new().panel(roc)?;
        if self.probabilities.is_empty() {
            console::note("a calibration curve needs a classifier trained with --probability");
            return Ok(figure);
        }
        figure.panel(self.calibration())
    }

    fn roc(&self) -> Result<Lines> {
        let mut rankings = Ranking::of_classes(&self.truth, &self.classes, &self.ranked(), None)?;
        let mut subtitle = format!("{} rows", self.truth.len());
        if rankings.len() > MOST_CURVES {
            subtitle += &format!("; the hardest {MOST_CURVES} of {} classes", rankings.len());
            rankings.sort_by(|a, b| a.auc().total_cmp(&b.auc()));
            rankings.truncate(MOST_CURVES);
        }
        let mut chart =
            Lines::new(Axis::new("false positive rate"), Axis::new("true positive rate"));
        for ranking in rankings {
            let (false_rates, true_rates): (Vec<_>, Vec<_>) = ranking.roc_curve().unzip();
            let name = format!("{} (AUC {:.3})", self.classes[ranking.class], ranking.auc());
            chart = chart.series(Series::new(name, &false_rates, &true_rates));
        }
        let chance = Series::new("chance", &DIAGONAL, &DIAGONAL).dashed();
        Ok(chart.series(chance).title("ROC curve").subtitle(subtitle))
    }

    /// Of two classes the last, and of more all together.
    fn calibration(&self) -> Lines {
        let count = self.classes.len();
        let first = usize::from(count == 2);
        let rows = self.probabilities.chunks_exact(count).zip(&self.truth);
        let events = rows.flat_map(|(row, truth)| {
            (first..count).map(move |class| (row[class], self.classes[class] == *truth))
        });
        let bins = calibration_curve(events, CALIBRATION_BINS);
        let (predicted, observed): (Vec<_>, Vec<_>) =
            bins.iter().map(|bin| (bin.predicted, bin.observed)).unzip();
        let [low, high] =
            [0, 1].map(|end| Vec::from_iter(bins.iter().map(|bin| bin.interval[end])));
        let name = if count == 2 { self.classes[1].as_str() } else { "all classes" };
        Lines::new(Axis::new("predicted probability"), Axis::new("observed share"))
            .series(Series::new(name, &predicted, &observed).band(&low, &high))
            .series(Series::new("calibrated", &DIAGONAL, &DIAGONAL).dashed())
            .title("Calibration")
            .subtitle(format!("{CALIBRATION_BINS} bins, with 95% intervals"))
    }
}
