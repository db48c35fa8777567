//! What the kernels with a [`Shape`] share.

use crate::conformance::evenly_spaced;
use crate::gram::{Metric, Shape};
use crate::{Definiteness, Domain, Points, Properties, Result, Scale, Setting, Spec};

/// A kernel that is a metric followed by a profile. Nothing has a default, so that a new kernel
/// cannot inherit a claim.
pub(super) trait Shaped: Sized {
    const DOMAIN: Domain;
    const IS_NON_NEGATIVE: bool;

    fn shape(&self) -> Shape;

    fn describe(&self) -> Spec;

    fn check(&self) -> Result<()>;

    fn scale(&self) -> Option<Scale>;

    /// The kernel with the scale that it takes from these training points.
    fn scaled_to(&self, points: &Points) -> Self;

    fn claim(&self, features: usize) -> Definiteness;

    fn properties(&self) -> Properties {
        Properties {
            domain: Self::DOMAIN,
            shape: Some(self.shape()),
            scale: self.scale(),
            is_non_negative: Self::IS_NON_NEGATIVE,
        }
    }

    /// The kernel with an open scale filled in.
    fn adapted(&self, points: &Points) -> Result<Option<Self>> {
        if Self::DOMAIN == Domain::Counts {
            check_counts(&self.describe(), points)?;
        }
        let is_open = self.scale().is_some_and(|scale| scale.value.is_none());
        Ok(is_open.then(|| self.scaled_to(points)))
    }
}

macro_rules! shaped_kernel {
    ($($kernel:ty),+) => {$(
        impl $crate::Kernel for $kernel {
            fn eval(&self, a: &$crate::Point, b: &$crate::Point) -> f64 {
                self.shape().eval(a.row(), b.row())
            }

            fn log_eval(&self, a: &$crate::Point, b: &$crate::Point) -> f64 {
                self.shape().log_eval(a.row(), b.row())
            }

            fn definiteness(&self, features: usize) -> $crate::Definiteness {
                self.claim(features)
            }

            fn validate(&self) -> $crate::Result<()> {
                self.check()
            }

            fn spec(&self) -> Option<String> {
                Some(self.describe().to_string())
            }

            fn known_properties(&self) -> $crate::Properties {
                self.properties()
            }

            fn adapt(&self, data: &$crate::Batch) -> $crate::Result<Option<$crate::SharedKernel>> {
                let scaled = data.points().map_or(Ok(None), |points| self.adapted(points))?;
                Ok(scaled.map(|kernel| std::sync::Arc::new(kernel) as _))
            }

            fn tuned(&self, sources: &$crate::Batch) -> Option<Box<dyn $crate::gram::Gram>> {
                self.shape().gram(sources.points()?, $crate::simd::level())
            }
        }
    )+};
}

pub(super) use shaped_kernel;

/// Features × the variance of all values, or 1 for constant data. Default scales come from it.
pub fn spread(points: &Points) -> f64 {
    let values = || points.rows().flat_map(|row| row.entries()).map(|entry| entry.1);
    let cells = points.len() as f64 * points.features() as f64;
    let (count, sum) = values().fold((0.0, 0.0), |(count, sum), value| (count + 1.0, sum + value));
    let mean = sum / cells;
    let squares: f64 = values().map(|value| (value - mean).powi(2)).sum();
    let spread = (squares + (cells - count) * mean * mean) / points.len() as f64;
    // The mean of equal values is off by rounding, which is no spread.
    let noise = points.features() as f64 * (1e-12 * mean).powi(2);
    if spread.is_normal() && spread > noise { spread } else { 1.0 }
}

/// A metric between all pairs of rows or, if they are many, a sample of the pairs.
pub fn sampled_metrics(metric: Metric, points: &Points) -> Vec<f64> {
    const PAIRS: usize = 4096;
    // A prime above any number of rows, so that each row's partners are distinct and spread out.
    const STRIDE: u64 = 2_654_435_761;
    let rows = points.len();
    let firsts = evenly_spaced(rows, PAIRS);
    let partners = rows.saturating_sub(1).min(PAIRS / firsts.len().max(1));
    let between = |first: usize, turn: usize| {
        let step = 1 + (first + turn) as u64 * STRIDE % (rows as u64 - 1);
        metric.between(1.0, points.row(first), points.row((first + step as usize) % rows))
    };
    firsts.iter().flat_map(|&first| (0..partners).map(move |turn| between(first, turn))).collect()
}

/// The mean of those, unless the rows are all alike.
pub(super) fn mean_metric(metric: Metric, points: &Points) -> Option<f64> {
    let values = sampled_metrics(metric, points);
    Some(values.iter().sum::<f64>() / values.len() as f64).filter(|mean| mean.is_normal())
}

fn check_counts(kernel: &Spec, points: &Points) -> Result<()> {
    let mut entries = points.rows().flat_map(|row| row.entries());
    let Some((feature, value)) = entries.find(|entry| entry.1 < 0.0) else { return Ok(()) };
    Err(crate::error!(
        Data,
        "{} takes no negative value, but feature {feature} has {value:?}",
        kernel.name(),
        hint = ("use ", Setting::Scaling.to("minmax"))
    ))
}

/// Checks a scale that may have been left open.
pub(super) fn check_scale(name: &str, scale: Option<f64>) -> Result<()> {
    scale.map_or(Ok(()), |scale| crate::check::positive(name, scale))
}

/// Checks a length, whose inverse square must be a usable number too.
pub(super) fn check_length(name: &str, length: Option<f64>) -> Result<()> {
    check_scale(name, length)?;
    let length = length.unwrap_or(1.0);
    let usable = (1e-150..=1e150).contains(&length);
    crate::ensure!(usable, Parameter, "{name} must lie within 1e-150 to 1e150, but is {length:?}");
    Ok(())
}
