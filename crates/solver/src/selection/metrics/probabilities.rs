//! How well probabilities agree with what happened.

use rkbs_kernel::{Result, ensure};

use super::weighing::scoring_weights;

/// The mean of −ln(the probability given to a row's true class). Lower is better.
///
/// `probabilities` has one value per class for each row in turn. One below 2⁻⁵² counts as that much,
/// and so does that of a label outside `classes`.
pub fn log_loss<L: PartialEq>(truth: &[L], classes: &[L], probabilities: &[f64]) -> Result<f64> {
    weighted_log_loss(truth, classes, probabilities, None)
}

pub(crate) fn weighted_log_loss<L: PartialEq>(
    truth: &[L],
    classes: &[L],
    probabilities: &[f64],
    weights: Option<&[f64]>,
) -> Result<f64> {
    ensure!(classes.len() >= 2, Data, "the log loss needs at least two classes");
    let (given, needed) = (probabilities.len(), truth.len() * classes.len());
    ensure!(given == needed, Data, "there are {given} probabilities where {needed} are needed");
    // Probabilities that sum to one may pass it by rounding.
    let are_sound = probabilities.iter().all(|probability| (0.0..1.0 + 1e-9).contains(probability));
    ensure!(are_sound, Data, "probabilities must lie between 0 and 1");
    let weights = scoring_weights(truth.len(), truth.len(), weights)?;
    let loss = |((label, row), weight): ((&L, &[f64]), &f64)| {
        let probability = classes.iter().position(|class| class == label).map_or(0.0, |at| row[at]);
        -weight * probability.max(f64::EPSILON).ln()
    };
    let rows = truth.iter().zip(probabilities.chunks_exact(classes.len())).zip(&weights);
    Ok(rows.map(loss).sum::<f64>() / weights.iter().sum::<f64>())
}

/// Events whose probabilities are alike.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CalibrationBin {
    /// Their mean probability.
    pub predicted: f64,
    /// The share that happened.
    pub observed: f64,
    /// Wilson's 95% interval for that share.
    pub interval: [f64; 2],
}

/// Sorts events, each with its probability and whether it happened, into bins of equal width. Empty
/// bins are left out.
pub fn calibration_curve(
    events: impl Iterator<Item = (f64, bool)>,
    bins: usize,
) -> Vec<CalibrationBin> {
    const Z: f64 = 1.96;
    let mut sums = vec![[0.0; 3]; bins];
    for (probability, happened) in events {
        let [count, predicted, observed] =
            &mut sums[((probability * bins as f64) as usize).min(bins - 1)];
        *count += 1.0;
        *predicted += probability;
        *observed += f64::from(happened);
    }
    let bin = |[count, predicted, observed]: [f64; 3]| {
        let reach = Z * (observed * (count - observed) / count + Z * Z / 4.0).sqrt();
        let interval = [-reach, reach].map(|by| (observed + Z * Z / 2.0 + by) / (count + Z * Z));
        CalibrationBin { predicted: predicted / count, observed: observed / count, interval }
    };
    sums.into_iter().filter(|sums| sums[0] > 0.0).map(bin).collect()
}
