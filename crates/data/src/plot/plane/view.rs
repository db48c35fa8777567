//! Choosing a plane through the space of features.

use std::collections::BTreeMap;

use rkbs_kernel::{Points, Result, ensure};

use super::components::{self, NonZeros};
use crate::plot::axis::check_magnitude;
use crate::plot::text::count;

const MAX_USED_FEATURES: usize = 2_000_000;

/// Which plane of the data a plot shows, and what the features are called.
///
/// One or two features are shown as they are. For more, the default is the plane of the first two
/// principal components. Means and components are those of the points that are drawn.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct View {
    names: Vec<String>,
    columns: Option<[usize; 2]>,
    divisors: Option<BTreeMap<usize, f64>>,
}

impl View {
    /// The default view, with features called x1, x2 and so on.
    pub fn new() -> Self {
        Self::default()
    }

    /// The names of the features, in order.
    pub fn names(self, names: &[impl AsRef<str>]) -> Self {
        Self { names: names.iter().map(|name| name.as_ref().into()).collect(), ..self }
    }

    /// Shows two features, counted from zero. A model sees the others held at their means.
    pub fn columns(self, across: usize, up: usize) -> Self {
        Self { columns: Some([across, up]), ..self }
    }

    /// Finds components after dividing these features by these numbers, as a model does. Without
    /// it features get unit variance, unless most values are zero.
    pub fn divisors(self, divisors: impl IntoIterator<Item = (usize, f64)>) -> Self {
        Self { divisors: Some(divisors.into_iter().collect()), ..self }
    }

    pub(in crate::plot) fn name(&self, feature: usize) -> String {
        self.names.get(feature).cloned().unwrap_or_else(|| format!("x{}", feature + 1))
    }

    pub(super) fn project(&self, points: &Points) -> Result<Projection> {
        let features = points.features();
        ensure!(!points.is_empty(), Data, "there are no points to plot");
        ensure!(features > 0, Data, "the points have no features to plot");
        if let Some([across, up]) = self.columns {
            let last = across.max(up);
            ensure!(last < features, Parameter, "there is no feature {last}, counted from 0");
            ensure!(across != up, Parameter, "cannot plot {:?} against itself", self.name(up));
        }
        // Only the features in use take room, however many there are.
        let chosen = self.columns.unwrap_or([0, 1.min(features - 1)]);
        let mut used: Vec<usize> =
            points.rows().flat_map(|row| row.entries().map(|entry| entry.0)).collect();
        used.extend(chosen);
        used.sort_unstable();
        used.dedup();
        let most = MAX_USED_FEATURES;
        ensure!(used.len() <= most, Limit, "a plot takes at most {most} features in use");
        let column = |feature: usize| used.partition_point(|&other| other < feature);
        let rows =
            points.rows().map(|row| row.entries().map(|(at, value)| (column(at), value)).collect());
        let rows: Vec<NonZeros> = rows.collect();
        rows.iter().flatten().try_for_each(|entry| check_magnitude(entry.1))?;
        let mut origin = vec![0.0; used.len()];
        rows.iter().flatten().for_each(|&(at, value)| origin[at] += value);
        origin.iter_mut().for_each(|sum| *sum /= rows.len() as f64);

        if features > 2 && self.columns.is_none() {
            let unscaled = (!points.is_mostly_filled()).then(BTreeMap::new);
            let divisors = self.divisors.as_ref().or(unscaled.as_ref());
            return Ok(principal(rows, origin, used, features, divisors));
        }
        let mut directions = [(); 2].map(|()| vec![0.0; used.len()]);
        for (direction, feature) in directions.iter_mut().zip(chosen).take(features) {
            (direction[column(feature)], origin[column(feature)]) = (1.0, 0.0);
        }
        let mut notes = Vec::new();
        if features > 2 {
            notes.push(format!("Two of {} features are shown.", count(features)));
            notes.push("The model sees the others at their means.".into());
        }
        let places = points.rows().map(|row| chosen.map(|feature| row.get(feature))).collect();
        let labels = chosen.map(|feature| self.name(feature));
        Ok(Projection { used, origin, directions, places, labels, notes })
    }
}

/// The plane `origin + a·directions[0] + b·directions[1]`, over the features in use.
pub struct Projection {
    pub used: Vec<usize>,
    pub origin: Vec<f64>,
    pub directions: [Vec<f64>; 2],
    /// Each point's (a, b).
    pub places: Vec<[f64; 2]>,
    pub labels: [String; 2],
    /// What to say of the points, and then of a model.
    pub notes: Vec<String>,
}

fn principal(
    mut rows: Vec<NonZeros>,
    origin: Vec<f64>,
    used: Vec<usize>,
    features: usize,
    divisors: Option<&BTreeMap<usize, f64>>,
) -> Projection {
    let total = rows.len() as f64;
    let (mut squares, mut zeros) = (vec![0.0; used.len()], vec![total; used.len()]);
    for &(at, value) in rows.iter().flatten() {
        squares[at] += (value - origin[at]).powi(2);
        zeros[at] -= 1.0;
    }
    let spread = |at: usize| ((squares[at] + zeros[at] * origin[at].powi(2)) / total).sqrt();
    // What varies by no more than the rounding of its mean is constant.
    let varies = |at: usize| spread(at) > 1e-12 * origin[at].abs();
    let divisor = |at| divisors.map_or(spread(at), |given| *given.get(&used[at]).unwrap_or(&1.0));
    // The components are found with the widest spread as 1, so that nothing overflows.
    let spreads = (0..used.len()).filter(|&at| varies(at)).map(|at| spread(at) / divisor(at));
    let length = spreads.reduce(f64::max).unwrap_or(1.0);
    let unit = |at: usize| if varies(at) { length * divisor(at) } else { 0.0 };
    let units: Vec<f64> = (0..used.len()).map(unit).collect();
    let in_units = |at: usize, value: f64| if units[at] > 0.0 { value / units[at] } else { 0.0 };
    rows.iter_mut().flatten().for_each(|(at, value)| *value = in_units(*at, *value));
    let mean: Vec<f64> =
        origin.iter().enumerate().map(|(at, &value)| in_units(at, value)).collect();
    let variance: f64 = (0..used.len()).map(|at| in_units(at, spread(at)).powi(2)).sum();

    let found = components::leading(&rows, &mean);
    let centres = [0, 1].map(|k| mean.iter().zip(&found[k].0).map(|(a, b)| a * b).sum::<f64>());
    let score = |row: &NonZeros, k: usize| {
        let along = row.iter().map(|&(at, value)| value * found[k].0[at]).sum::<f64>() - centres[k];
        // A component with no variance would magnify rounding errors to the size of the plot.
        if found[k].1 > 1e-14 * variance { length * along } else { 0.0 }
    };
    let scaled = match divisors {
        None => "standardised",
        Some(given) if given.is_empty() => "unscaled",
        Some(_) => "scaled",
    };
    Projection {
        places: rows.iter().map(|row| [score(row, 0), score(row, 1)]).collect(),
        directions: [0, 1]
            .map(|k| found[k].0.iter().zip(&units).map(|(a, unit)| a * unit / length).collect()),
        labels: [0, 1].map(|k| {
            let percent = 100.0 * found[k].1 / variance.max(f64::MIN_POSITIVE);
            format!("principal component {} ({percent:.1}% of variance)", k + 1)
        }),
        notes: vec![
            format!("Points are projected from {} {scaled} features.", count(features)),
            "The model is shown on the plane, and may differ at the points.".into(),
        ],
        used,
        origin,
    }
}
