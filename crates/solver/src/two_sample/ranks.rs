//! From statistics under relabelling to p-values.

/// One statistic under each labelling, the observed one first.
pub(super) struct Statistics {
    /// For each labelling, how many are at least as large, itself included.
    ranks: Vec<u32>,
    /// How many standard deviations the observed value lies above the mean.
    excess: f64,
}

impl Statistics {
    /// Values that differ by rounding alone are tied.
    pub fn new(values: Vec<f64>, rounding: f64) -> Self {
        let mut sorted = values.clone();
        sorted.sort_unstable_by(f64::total_cmp);
        let top = sorted[sorted.len() - 1].abs().max(f64::MIN_POSITIVE);
        let slack = rounding + 1e-11 * top;
        let rank =
            |value: &f64| sorted.len() - sorted.partition_point(|other| *other < value - slack);
        let count = values.len() as f64;
        let mean = values.iter().map(|value| value / top).sum::<f64>() / count;
        let variance = values.iter().map(|value| (value / top - mean).powi(2)).sum::<f64>() / count;
        let excess = (values[0] / top - mean) / variance.sqrt().max(slack / top);
        Self { ranks: values.iter().map(|value| rank(value) as u32).collect(), excess }
    }

    pub fn p_value(&self) -> f64 {
        f64::from(self.ranks[0]) / self.ranks.len() as f64
    }
}

/// The p-value of the smallest of the parts' p-values, calibrated on the same labellings.
///
/// Many labellings share a smallest p-value, so the product of the p-values breaks ties. Without
/// that, k parts could push the smallest possible result up k-fold.
pub(super) fn combined_p_value(parts: &[Statistics]) -> f64 {
    let extremity = |labelling: usize| {
        let ranks = || parts.iter().map(|part| part.ranks[labelling]);
        (ranks().min(), ranks().map(|rank| f64::from(rank).ln()).sum::<f64>())
    };
    let (count, (least, product)) = (parts[0].ranks.len(), extremity(0));
    let as_extreme =
        (0..count).filter(|&labelling| extremity(labelling) <= (least, product + 1e-9));
    as_extreme.count() as f64 / count as f64
}

/// The part with the smallest p-value, and among those the one that stands out the most.
pub(super) fn most_significant(parts: &[Statistics]) -> usize {
    let order = |a: &Statistics, b: &Statistics| {
        a.ranks[0].cmp(&b.ranks[0]).then(b.excess.total_cmp(&a.excess))
    };
    (0..parts.len()).min_by(|&a, &b| order(&parts[a], &parts[b])).unwrap_or(0)
}
