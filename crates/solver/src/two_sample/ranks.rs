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

/// The smallest of the parts' p-values, as a statistic of its own. Each part comes with its weight,
/// by which its p-value is divided.
///
/// Many labellings share a smallest p-value, so the product of the p-values breaks ties. Without
/// that, k parts could push the smallest possible result up k-fold.
pub(super) fn combined(parts: &[(&Statistics, f64)]) -> Statistics {
    let count = parts[0].0.ranks.len();
    // It keeps the logarithm of the product below the least step between weighted ranks.
    let tie_breaker = 0.1 / (parts.len() as f64 * (count as f64 + 1.0).ln());
    let extremity = |labelling: usize| {
        let ranks = parts.iter().map(|(part, weight)| (f64::from(part.ranks[labelling]), weight));
        let least = ranks.clone().map(|(rank, weight)| rank / weight).fold(f64::MAX, f64::min);
        let log_product: f64 = ranks.map(|(rank, _)| rank.ln()).sum();
        -(least + tie_breaker * log_product)
    };
    Statistics::new((0..count).map(extremity).collect(), 0.0)
}

/// The part with the smallest p-value, and among those the one that stands out the most.
pub(super) fn most_significant(parts: &[Statistics]) -> usize {
    let order = |a: &Statistics, b: &Statistics| {
        a.ranks[0].cmp(&b.ranks[0]).then(b.excess.total_cmp(&a.excess))
    };
    (0..parts.len()).min_by(|&a, &b| order(&parts[a], &parts[b])).unwrap_or(0)
}
