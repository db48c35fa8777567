//! Which points are drawn, and in which class.

use std::collections::BTreeSet;
use std::fmt::Display;

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rkbs_kernel::{Points, Result, ensure};

use crate::plot::canvas::Marker;

pub const MAX_POINTS: usize = 2000;
const MAX_CLASSES: usize = 1000;

/// How many of these points a panel shows: fewer of very long vectors, which cost more to project.
pub fn most_points(points: &Points) -> usize {
    const MAX_VALUES: usize = 4_000_000;
    let length = points.non_zeros() / points.len().max(1);
    (MAX_VALUES / length.max(1)).clamp(Marker::DISTINCT, MAX_POINTS)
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
    for (row, label) in labels.iter().enumerate() {
        rows.extend(shown.insert(label).then_some(row));
        check_classes(shown.len())?;
    }
    Ok(rows)
}

pub fn check_count(points: &Points, count: usize, what: &str) -> Result<()> {
    ensure!(points.len() == count, Data, "there are {count} {what} for {} points", points.len());
    Ok(())
}

fn check_classes(count: usize) -> Result<()> {
    ensure!(count <= MAX_CLASSES, Limit, "a plot shows at most {MAX_CLASSES} classes");
    Ok(())
}

/// The distinct labels, in order.
pub struct Classes<'a, L>(Vec<&'a L>);

impl<'a, L: Ord + Display> Classes<'a, L> {
    pub fn new(labels: impl Iterator<Item = &'a L>) -> Result<Self> {
        let mut labels: Vec<_> = labels.collect();
        labels.sort();
        labels.dedup();
        check_classes(labels.len())?;
        Ok(Self(labels))
    }

    pub fn index(&self, label: &L) -> usize {
        self.0.partition_point(|&other| other < label)
    }

    /// The labels as text, with a true minus sign before a negative number.
    pub fn names(&self) -> Vec<String> {
        let typeset = |name: String| match name.parse::<f64>() {
            Ok(_) => name.replace('-', "−"),
            Err(_) => name,
        };
        self.0.iter().map(ToString::to_string).map(typeset).collect()
    }
}

/// Markers shrink as they grow many.
pub fn marker_radius(points: usize) -> f64 {
    (12.0 / (points as f64).powf(0.25)).clamp(1.9, 3.4)
}
