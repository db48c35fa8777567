//! Which points are drawn, and in which class.

use std::collections::BTreeSet;

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rkbs_kernel::{Points, Result, ensure};

use crate::plot::pen::{DISTINCT_MARKERS, MARKER_RADIUS};

pub const MAX_POINTS: usize = 2000;
const MAX_CLASSES: usize = 1000;

/// How many of these points a panel shows: fewer of very long vectors, which cost more to project.
pub fn most_points(points: &Points) -> usize {
    const MAX_VALUES: usize = 4_000_000;
    let length = points.non_zeros() / points.len().max(1);
    (MAX_VALUES / length.max(1)).clamp(DISTINCT_MARKERS, MAX_POINTS)
}

/// At most `most` of the rows, the same every time. Their order is random, so that no class of a
/// sorted file is drawn on top of the others.
pub fn thin(rows: usize, most: usize) -> Vec<usize> {
    rand::seq::index::sample(&mut ChaCha8Rng::seed_from_u64(0), rows, most.min(rows)).into_vec()
}

/// Thins labelled points, and keeps a point of any class that would vanish.
pub fn thin_classes<L: Ord>(points: &Points, labels: &[L]) -> Result<Vec<usize>> {
    check_count(points, labels.len(), "labels")?;
    let mut rows = thin(labels.len(), most_points(points));
    let mut shown: BTreeSet<&L> = rows.iter().map(|&row| &labels[row]).collect();
    rows.extend((0..labels.len()).filter(|&row| shown.insert(&labels[row])));
    classes(shown.into_iter()).map(|_| rows)
}

/// The distinct labels, in order.
pub fn classes<'a, L: Ord>(labels: impl Iterator<Item = &'a L>) -> Result<Vec<&'a L>> {
    let classes = Vec::from_iter(BTreeSet::from_iter(labels));
    ensure!(classes.len() <= MAX_CLASSES, Limit, "a plot shows at most {MAX_CLASSES} classes");
    Ok(classes)
}

pub fn check_count(points: &Points, count: usize, what: &str) -> Result<()> {
    ensure!(points.len() == count, Data, "there are {count} {what} for {} points", points.len());
    Ok(())
}

/// Markers shrink as they grow many.
pub fn marker_radius(points: usize) -> u32 {
    ((50.0 / (points as f64).powf(0.25)) as u32).clamp(8, MARKER_RADIUS)
}
