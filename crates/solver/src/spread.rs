//! How widely a regression's targets vary, whatever a few wild ones do.

/// The share of the weight whose distance from the median counts as ordinary.
const ORDINARY_SHARE: f64 = 0.9;
/// The fences lie this many ordinary distances from the median: five deviations of a normal law.
const FENCE: f64 = 3.0;
/// A target stands alone if it lies this many times as far from the median as the next one does.
const LONE_RATIO: f64 = 10.0;
/// More targets than one in this many are a kind of their own, and not mistakes.
const ROWS_PER_LONE_TARGET: usize = 100;

/// The range that holds all targets but the wild ones.
#[derive(Clone, Copy)]
pub(crate) struct Fences {
    pub median: f64,
    reach: f64,
}

impl Fences {
    pub fn of(targets: &[f64], weights: &[f64]) -> Self {
        let rows = || targets.iter().copied().zip(weights.iter().copied());
        let median = quantile(rows().collect(), 0.5);
        // Where most targets are equal, as claims of zero are, the others set the scale.
        let distances = rows().map(|(target, weight)| ((target - median).abs(), weight));
        let ordinary = quantile(distances.filter(|row| row.0 > 0.0).collect(), ORDINARY_SHARE);
        Self { median, reach: FENCE * ordinary }
    }

    /// The nearest value within the fences.
    pub fn clip(self, target: f64) -> f64 {
        target.max(self.median - self.reach).min(self.median + self.reach)
    }
}

/// The least value up to which this share of the weight lies. Even of few rows, one is left above it.
pub(crate) fn quantile(mut rows: Vec<(f64, f64)>, share: f64) -> f64 {
    rows.retain(|row| row.1 > 0.0);
    rows.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let total: f64 = rows.iter().map(|row| row.1).sum();
    let lightest = rows.iter().map(|row| row.1).fold(total, f64::min);
    let mut above = ((1.0 - share) * total).max(lightest);
    let reached = rows.iter().rfind(|row| {
        above -= row.1;
        above < 0.0
    });
    reached.or(rows.first()).map_or(0.0, |row| row.0)
}

/// The standard deviation of the targets, each clipped to the fences. It is 1 if they are constant.
pub(crate) fn spread(targets: &[f64], weights: &[f64]) -> f64 {
    let fences = Fences::of(targets, weights);
    let total: f64 = weights.iter().sum();
    let mean_of = |term: &dyn Fn(f64) -> f64| {
        let rows = targets.iter().zip(weights);
        rows.map(|(&target, weight)| weight / total * term(fences.clip(target))).sum::<f64>()
    };
    let mean = mean_of(&|target| target);
    let deviation = mean_of(&|target| (target - mean).powi(2)).sqrt();
    if deviation.is_normal() { deviation } else { 1.0 }
}

/// The range outside which a further target would stand alone.
pub(crate) fn ordinary_range(targets: &[f64]) -> [f64; 2] {
    let median = Fences::of(targets, &vec![1.0; targets.len()]).median;
    let furthest = targets.iter().fold(0.0, |most, target| (target - median).abs().max(most));
    let reach = if furthest > 0.0 { LONE_RATIO * furthest } else { f64::INFINITY };
    [(median - reach).max(f64::MIN), (median + reach).min(f64::MAX)]
}

/// The rows whose targets stand alone, far beyond all others. A long tail has none.
pub(crate) fn lone_rows(targets: &[f64]) -> Vec<usize> {
    let fences = Fences::of(targets, &vec![1.0; targets.len()]);
    let distance = |row: usize| (targets[row] - fences.median).abs();
    let mut rows = Vec::from_iter(0..targets.len());
    rows.sort_by(|&a, &b| distance(b).total_cmp(&distance(a)));
    let most = targets.len().div_ceil(ROWS_PER_LONE_TARGET);
    let is_apart =
        |pair: &[usize]| distance(pair[0]) > fences.reach.max(LONE_RATIO * distance(pair[1]));
    let count = rows.windows(2).take(most).rposition(is_apart).map_or(0, |last| last + 1);
    rows.truncate(count);
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wild_target_of_any_size_hardly_moves_the_spread() {
        let tame = Vec::from_iter((0..200).map(f64::from));
        let deviation = ((200.0_f64.powi(2) - 1.0) / 12.0).sqrt();
        assert!((spread(&tame, &[1.0; 200]) - deviation).abs() < 1e-9);
        assert_eq!(lone_rows(&tame), [0; 0]);
        for wild in [1e4, -1e6, 1e300] {
            let targets = [&tame[..], &[wild]].concat();
            assert!((spread(&targets, &[1.0; 201]) / deviation - 1.0).abs() < 0.06);
            assert_eq!(lone_rows(&targets), [200]);
        }
    }

    #[test]
    fn rare_claims_and_long_tails_are_not_wild() {
        let claims =
            [vec![0.0; 970], (1..=30).map(|claim| f64::from(100 * claim)).collect()].concat();
        assert!(spread(&claims, &[1.0; 1000]) > 300.0);
        let tail = Vec::from_iter((1..=1000).map(|rank| 1e6 / f64::from(rank)));
        assert_eq!([lone_rows(&claims), lone_rows(&tail)], [[0; 0]; 2]);
    }
}
