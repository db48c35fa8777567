//! The scaling of `svm-scale`, and its range file.

use std::collections::BTreeMap;

use rkbs_kernel::{Points, Result, Row, ensure, error};
use rkbs_solver::feature_ranges;

use super::text::{finite, lines, shown, whole};

/// The least and the greatest of some values.
pub type Range = [f64; 2];

/// Linear maps from the ranges found in some data onto chosen limits.
#[derive(Clone, Debug, PartialEq)]
pub struct Ranges {
    /// The limits and the range of the targets, if they are scaled.
    pub target: Option<(Range, Range)>,
    /// The limits of every feature.
    pub limits: Range,
    /// The range of each feature that varies, by its index in the file.
    pub features: BTreeMap<usize, Range>,
}

/// The ends of the range land on the limits exactly. Values outside are not clipped.
fn map(value: f64, [least, most]: Range, [lower, upper]: Range) -> Result<f64> {
    let mapped = match value {
        _ if value == least => lower,
        _ if value == most => upper,
        _ => lower + (upper - lower) * (value - least) / (most - least),
    };
    let is_sound = mapped.is_finite() && (most - least).is_finite();
    ensure!(is_sound, Data, "{value:?} cannot be scaled from the range {least:?} to {most:?}");
    Ok(mapped)
}

fn check_limits([lower, upper]: Range) -> Result<()> {
    ensure!(lower < upper, Parameter, "the lower limit {lower} is not below the upper, {upper}");
    Ok(())
}

impl Ranges {
    /// The ranges of points whose first feature has index `base`, and of their targets if those
    /// have limits. An absent value counts as zero.
    pub fn fit(
        points: &Points,
        base: usize,
        limits: Range,
        targets: &[f64],
        target_limits: Option<Range>,
    ) -> Result<Self> {
        [Some(limits), target_limits].into_iter().flatten().try_for_each(check_limits)?;
        let widen = |[least, most]: Range, &value: &f64| [least.min(value), most.max(value)];
        let span = targets.iter().fold([f64::INFINITY, f64::NEG_INFINITY], widen);
        let features = feature_ranges(points).map(|(feature, range)| (feature + base, range));
        Ok(Self {
            target: target_limits.filter(|_| !targets.is_empty()).map(|limits| (limits, span)),
            limits,
            features: features.collect(),
        })
    }

    /// Reads the content of a range file.
    pub fn from_text(content: &[u8]) -> Result<Self> {
        Self::parse(content).map_err(|cause| error!(Data, "this is no sound range file: {cause}"))
    }

    fn parse(content: &[u8]) -> Result<Self> {
        let mut lines = lines(content)?.map(|line| line.1).peekable();
        let mut target = None;
        if lines.next_if_eq(&"y").is_some() {
            target = Some((range(lines.next())?, range(lines.next())?));
        }
        ensure!(lines.next() == Some("x"), Data, "the line \"x\" is missing");
        let (limits, mut features) = (range(lines.next())?, BTreeMap::new());
        [Some(limits), target.map(|target| target.0)]
            .into_iter()
            .flatten()
            .try_for_each(check_limits)?;
        for line in lines {
            let (index, rest) = line.split_once([' ', '\t']).unwrap_or((line, ""));
            let earlier = features.insert(whole::<u32>(index)? as usize, range(Some(rest))?);
            ensure!(earlier.is_none(), Data, "index {index} is given twice");
        }
        features.retain(|_, [least, most]| least < most);
        Ok(Self { target, limits, features })
    }

    /// A scaled target.
    pub fn scale_target(&self, value: f64) -> Result<f64> {
        self.target.map_or(Ok(value), |(limits, range)| map(value, range, limits))
    }

    /// A function from a row to its scaled entries that are not zero, in order of index. Features
    /// without a range are dropped.
    pub fn row_scaler(&self, base: usize) -> impl Fn(Row<'_>) -> Result<Vec<(usize, f64)>> {
        // Only these need a visit where they are absent, so sparse data costs its non-zeros.
        let moved =
            self.features.iter().filter(|(_, range)| map(0.0, **range, self.limits) != Ok(0.0));
        let moved: Vec<(usize, f64)> = moved.map(|(&index, _)| (index, 0.0)).collect();
        move |row| {
            let present = row.entries().map(|(feature, value)| (feature + base, value));
            let mut entries = Vec::from_iter(present.chain(moved.iter().copied()));
            entries.sort_by_key(|entry| entry.0);
            entries.dedup_by_key(|entry| entry.0);
            for (index, value) in &mut entries {
                *value = self
                    .features
                    .get(index)
                    .map_or(Ok(0.0), |&range| map(*value, range, self.limits))?;
            }
            entries.retain(|entry| entry.1 != 0.0);
            Ok(entries)
        }
    }
}

fn range(line: Option<&str>) -> Result<Range> {
    let line = line.ok_or_else(|| error!(Data, "the file is cut short"))?;
    let mut words = line.split_ascii_whitespace();
    let (Some(least), Some(most), None) = (words.next(), words.next(), words.next()) else {
        return Err(error!(Data, "{} is not two numbers", shown(line)));
    };
    let (least, most) = (finite(least)?, finite(most)?);
    ensure!(least <= most, Data, "the range from {least} to {most} runs backwards");
    Ok([least, most])
}
