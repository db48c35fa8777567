//! The two samples, and what may be learned from them without looking at which is which.

use std::sync::Arc;

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rkbs_kernel::space::NodeRequest;
use rkbs_kernel::{Batch, Input, Points, Result, Row, Samples, ensure, error};
use rkbs_table::matching::matched;

use crate::{Scaler, Scaling};

/// The most rows from which the median distance is taken.
const MEDIAN_ROWS: usize = 1000;

/// Two samples, whose rows are numbered through: the first sample's, then the second's.
#[derive(Clone)]
pub(super) struct Pair<T> {
    sides: [Batch<T>; 2],
}

impl<T: Input> Pair<T> {
    pub fn new(a: &(impl Samples<T> + ?Sized), b: &(impl Samples<T> + ?Sized)) -> Result<Self> {
        let pair = Self::raw(a, b)?;
        pair.sides.iter().try_for_each(Batch::require_numbers)?;
        Ok(pair)
    }

    /// Samples that may have categories and missing values, until they are [`scaled`](Self::scaled).
    pub fn raw(a: &(impl Samples<T> + ?Sized), b: &(impl Samples<T> + ?Sized)) -> Result<Self> {
        let (a, mut b) = (a.batch(), b.batch());
        if let Some(schema) = a.points().and_then(Points::schema) {
            b = b.map_points(|points| matched(points, schema, a.features()))?;
        }
        ensure!(!a.is_empty(), Data, "the first sample has no rows");
        ensure!(!b.is_empty(), Data, "the second sample has no rows");
        // A sparse set only knows the last feature that it uses.
        let may_grow = |side: &Batch<T>| side.points().is_some_and(Points::is_sparse);
        let (first, second) = (a.features(), b.features());
        ensure!(
            first == second || may_grow(if first < second { &a } else { &b }),
            Data,
            "the first sample has {first} features, but the second has {second}"
        );
        Ok(Self { sides: [a, b] })
    }

    pub fn sizes(&self) -> [usize; 2] {
        self.sides.each_ref().map(Batch::len)
    }

    pub fn len(&self) -> usize {
        self.sizes().iter().sum()
    }

    pub fn features(&self) -> usize {
        self.sides[0].features().max(self.sides[1].features())
    }

    /// The weight of a row in the difference of the means.
    pub fn coefficient(&self, row: usize) -> f64 {
        let [m, n] = self.sizes();
        if row < m { 1.0 / m as f64 } else { -1.0 / n as f64 }
    }

    pub fn points(&self) -> Result<[&Points; 2]> {
        let both = self.sides[0].points().zip(self.sides[1].points());
        both.map(Into::into)
            .ok_or_else(|| error!(Data, "a space needs vectors", hint = "give a kernel"))
    }

    /// All rows as one batch.
    pub fn pooled(&self) -> Batch<T> {
        let points = self.points().ok().and_then(|[a, b]| {
            let rows = [a, b].map(|side| (0..side.len()).map(move |row| (side, row)));
            Batch::from_points(Points::pool(rows.into_iter().flatten()))
        });
        points.unwrap_or_else(|| [self.sides[0].items(), self.sides[1].items()].concat().into())
    }

    /// Both samples under one scaler that is fitted on all rows, and that scaler.
    pub fn scaled(&self, scaling: Scaling) -> Result<(Self, Arc<Scaler>)> {
        let is_raw = self.points().is_ok_and(|[a, b]| a.is_raw() || b.is_raw());
        let pooled = (is_raw || scaling != Scaling::None).then(|| self.pooled());
        let scaler = match pooled.as_ref().and_then(Batch::points) {
            Some(points) => Scaler::fit(scaling, points)?,
            None => Scaler::default(),
        };
        let [a, b] = self.sides.each_ref().map(|side| side.map_points(|x| scaler.transform(x)));
        Ok((Self { sides: [a?, b?] }, Arc::new(scaler)))
    }

    /// A request for nodes that suit both samples.
    pub fn request(&self, seed: u64) -> Result<NodeRequest> {
        let [a, b] = self.points()?;
        Ok(NodeRequest::for_data(a)?.with_data(b)?.with_seed(seed))
    }

    /// The median of the positive distances between rows, or 1 if all rows are equal.
    pub fn median_distance(&self, seed: u64) -> Result<f64> {
        let [a, b] = self.points()?;
        let row = |at: usize| if at < a.len() { a.row(at) } else { b.row(at - a.len()) };
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        random.set_stream(u64::MAX);
        let chosen = rand::seq::index::sample(&mut random, self.len(), self.len().min(MEDIAN_ROWS));
        let chosen: Vec<Row> = chosen.into_iter().map(row).collect();
        let earlier = |at: usize| chosen[..at].iter().map(move |&other| (at, other));
        let pairs = (0..chosen.len()).flat_map(earlier);
        // If the chosen rows are all equal, any others are compared with that common value.
        let median = positive_median(pairs.map(|(at, other)| chosen[at].squared_distance(other)))
            .or_else(|| {
                positive_median((0..self.len()).map(|at| row(at).squared_distance(chosen[0])))
            })
            .unwrap_or(1.0);
        ensure!(
            median.is_finite(),
            Data,
            "the distances between rows overflow",
            hint = "scale the data"
        );
        Ok(median)
    }
}

fn positive_median(squares: impl Iterator<Item = f64>) -> Option<f64> {
    let mut squares: Vec<f64> = squares.filter(|&square| square > 0.0).collect();
    let (last, count) = (squares.len().checked_sub(1)?, squares.len());
    let mut at = |rank: usize| squares.select_nth_unstable_by(rank, f64::total_cmp).1.sqrt();
    Some((at(last / 2) + at(count / 2)) / 2.0)
}
