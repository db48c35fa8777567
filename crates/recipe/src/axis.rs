//! How a column becomes a curve or a set of levels.

use std::f64::consts::TAU;
use std::ops::Range;

use rkbs_kernel::Row;
use serde::{Deserialize, Serialize};

/// A curve has about this many pieces, each with an equal share of the rows.
const PIECES: usize = 12;
/// It has more knots at this share from either end, so that a wild cell stretches only the last piece,
const TAIL: f64 = 0.01;
/// and some among the distinct values, for a column that is mostly one value.
const DISTINCT_PIECES: usize = 4;
/// A value is softly clipped to this many deviations.
const SOFT_LIMIT: f64 = 3.0;
/// No piece starts flatter, or it could not learn to rise.
const LEAST_RISE: f64 = 1e-3;
/// Two rows of different levels start twice this far apart. A whole curve rises by about 1.
const LEVEL_SIZE: f64 = 0.25;
/// Whole numbers may be codes if each has this many rows on average.
const ROWS_PER_CODE: f64 = 2.5;

/// A cycle is cut into this many steps, so that the same day or time gives the same whole number on
/// every machine.
const CYCLE_STEPS: f64 = 86_400.0;

/// How to get one number, the *cell*, from a row's encoded features.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reading {
    /// This feature.
    Number(usize),
    /// The angle whose sine is this feature and whose cosine is the next.
    Cycle(usize),
    /// Which of these indicators is set, counted from 0, or −1 if none is.
    Levels(Range<usize>),
}

/// Something that a column says of a row. A date has several, and so has a number with missing values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Field {
    /// The column, counted from 0.
    pub column: usize,
    /// Where the field lies among the features.
    pub reading: Reading,
}

/// A field as the kernel sees it: a rising curve through knots, or levels that are equal or not.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Axis {
    /// What it reads.
    pub field: Field,
    /// The cells at the knots of a curve, or those that are levels, in rising order.
    pub knots: Vec<f64>,
    /// At each knot of a curve, the cell standardised and softly clipped. Levels have none.
    pub softs: Vec<f64>,
}

impl Reading {
    /// The cell of a row.
    pub fn cell(&self, row: Row<'_>) -> f64 {
        match self {
            Self::Number(feature) => row.get(*feature),
            Self::Cycle(sine) => {
                let turn = row.get(*sine).atan2(row.get(sine + 1)) / TAU;
                (turn * CYCLE_STEPS).round().rem_euclid(CYCLE_STEPS)
            }
            Self::Levels(features) => {
                row.first_among(features.clone()).map_or(-1.0, |it| (it - features.start) as f64)
            }
        }
    }

    pub(crate) fn end(&self) -> usize {
        match self {
            Self::Number(feature) => feature.saturating_add(1),
            Self::Cycle(sine) => sine.saturating_add(2),
            Self::Levels(features) => features.end.max(features.start),
        }
    }
}

impl Axis {
    /// The axes of a field with these cells, each with the first rise of each piece or level. A
    /// constant field has none.
    pub(crate) fn of_field(field: &Field, mut cells: Vec<f64>) -> Vec<(Self, Vec<f64>)> {
        cells.iter_mut().for_each(|cell| *cell += 0.0);
        cells.sort_unstable_by(f64::total_cmp);
        let mut distinct = cells.clone();
        distinct.dedup();
        let levels = |knots: Vec<f64>| {
            let sizes = vec![LEVEL_SIZE; knots.len()];
            (Self { field: field.clone(), knots, softs: Vec::new() }, sizes)
        };
        match field.reading {
            _ if distinct.len() < 2 => Vec::new(),
            Reading::Levels(_) => {
                distinct.retain(|&level| level >= 0.0);
                vec![levels(distinct)]
            }
            _ => {
                let mut axes = vec![Self::curve(field, &cells, &distinct)];
                let may_be_codes = distinct.len() > 2 * PIECES
                    && ROWS_PER_CODE * distinct.len() as f64 <= cells.len() as f64
                    && distinct.iter().all(|cell| cell.fract() == 0.0);
                axes.extend(may_be_codes.then(|| levels(distinct)));
                axes
            }
        }
    }

    /// A curve starts as half rank and half value, so that neither a skew nor a wild cell harms it.
    fn curve(field: &Field, sorted: &[f64], distinct: &[f64]) -> (Self, Vec<f64>) {
        let last = sorted.len() - 1;
        let tail = ((TAIL * last as f64).round() as usize).max(1).min(last / 2);
        let [low, high] = [sorted[tail], sorted[last - tail]];
        let mut knots = distinct.to_vec();
        if knots.len() > PIECES + 1 {
            knots = quantiles(sorted, PIECES).chain(quantiles(distinct, DISTINCT_PIECES)).collect();
            knots.extend([low, high]);
            knots.sort_unstable_by(f64::total_cmp);
            knots.dedup();
        }
        let [low, high] = if low < high { [low, high] } else { [sorted[0], sorted[last]] };
        // In units of the range, so that no square overflows.
        let (median, range) = (sorted[last / 2], high / 2.0 - low / 2.0);
        let centred = |cell: f64| (cell / 2.0 - median / 2.0) / range.max(f64::MIN_POSITIVE);
        let unit = deviation(sorted.iter().map(|cell| centred(cell.clamp(low, high))));
        let soft = |cell: f64| {
            let standard = (centred(cell) / unit).clamp(-1e9, 1e9);
            standard / (standard / SOFT_LIMIT).hypot(1.0)
        };
        let rank = |knot: f64| {
            let below = sorted.partition_point(|&cell| cell < knot);
            (below + sorted.partition_point(|&cell| cell <= knot)) as f64 / (2 * last + 2) as f64
        };
        let height = |knot| rank(knot) / 2.0 + soft(knot) / (2.0 * SOFT_LIMIT + 1.0);
        let rise = |ends: &[f64]| (height(ends[1]) - height(ends[0])).max(LEAST_RISE);
        let rises = knots.windows(2).map(rise).collect();
        let soft_unit = deviation(sorted.iter().map(|&cell| soft(cell)));
        let softs = knots.iter().map(|&knot| soft(knot) / soft_unit).collect();
        (Self { field: field.clone(), knots, softs }, rises)
    }

    /// Whether it is a curve, and not a set of levels.
    pub fn is_curve(&self) -> bool {
        !self.softs.is_empty()
    }

    /// On a curve, the number of whole pieces below a cell plus its share of the next. Among levels,
    /// the number of its own, or NaN if it has none.
    pub(crate) fn position(&self, cell: f64) -> f64 {
        let above = self.knots.partition_point(|&knot| knot <= cell);
        match (above.checked_sub(1).map(|at| self.knots[at]), self.knots.get(above)) {
            (Some(knot), _) if knot == cell => (above - 1) as f64,
            _ if !self.is_curve() => f64::NAN,
            (None, _) => 0.0,
            (_, None) => (above - 1) as f64,
            (Some(low), Some(high)) => {
                let span = (high / 2.0 - low / 2.0).max(f64::MIN_POSITIVE);
                (above - 1) as f64 + (cell / 2.0 - low / 2.0) / span
            }
        }
    }
}

/// The piece of a curve that a position lies in, and its share of it.
#[inline]
pub(crate) fn piece(position: f64, pieces: usize) -> (usize, f64) {
    let piece = (position as usize).min(pieces - 1);
    (piece, position - piece as f64)
}

/// Of values at the knots of a curve, the one at a position between them.
#[inline]
pub(crate) fn interpolate(values: &[f64], position: f64) -> f64 {
    let (piece, share) = piece(position, values.len() - 1);
    values[piece] + share * (values[piece + 1] - values[piece])
}

fn quantiles(sorted: &[f64], pieces: usize) -> impl Iterator<Item = f64> {
    (0..=pieces).map(move |knot| sorted[(knot * (sorted.len() - 1) + pieces / 2) / pieces])
}

fn deviation(values: impl ExactSizeIterator<Item = f64> + Clone) -> f64 {
    let count = values.len() as f64;
    let mean = values.clone().sum::<f64>() / count;
    let deviation = (values.map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt();
    if deviation.is_normal() { deviation } else { 1.0 }
}
