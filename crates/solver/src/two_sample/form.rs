//! Quadratic forms of a symmetric matrix that is never held whole.

use std::ops::Range;

use rayon::prelude::*;
use rkbs_kernel::space::{Estimate, Strided, add_dots};
use rkbs_kernel::{Result, ensure, simd};

const TILE: usize = 256;

/// Told the share of a job that is done. It fails if the job is to stop.
pub(super) type Tick<'a> = &'a (dyn Fn(f64) -> Result<()> + Sync);

/// A symmetric matrix A over tuples of rows, such that cᵀAc is a power of the distance.
pub(super) trait Form: Sync {
    /// The number of tuples.
    fn len(&self) -> usize;

    /// Some entries, row after row.
    fn tile(&self, rows: Range<usize>, columns: Range<usize>) -> Result<Vec<f64>>;

    /// The coefficients of the tuples from `start` on, given those of the rows.
    fn coefficients(&self, start: usize, of_row: impl Fn(usize) -> f64, out: &mut [f64]);
}

/// The values of a form, and how far rounding may have moved the first.
pub(super) struct Values {
    pub values: Vec<f64>,
    pub rounding: f64,
}

impl Values {
    /// The first value's root of the given degree.
    pub fn root(&self, degree: f64) -> Estimate {
        let root = |shift: f64| (self.values[0] + shift).max(0.0).powf(1.0 / degree);
        let value = root(0.0);
        Estimate::new(value, (root(self.rounding) - value).max(value - root(-self.rounding)))
    }
}

/// cᵀAc for `count` vectors c, where `coefficient(vector, row)` gives their entries.
pub(super) fn evaluate(
    form: &impl Form,
    count: usize,
    coefficient: impl Fn(usize, usize) -> f64 + Sync,
    tick: Tick,
) -> Result<Values> {
    let span = |block: usize| block * TILE..form.len().min((block + 1) * TILE);
    let expand = |span: &Range<usize>| {
        let mut vectors = vec![0.0; count * span.len()];
        for (vector, out) in vectors.chunks_mut(span.len()).enumerate() {
            form.coefficients(span.start, |row| coefficient(vector, row), out);
        }
        vectors
    };
    let blocks = form.len().div_ceil(TILE);
    let total = blocks as f64 * (blocks + 1) as f64 / 2.0;
    let share = |&(place, (i, j)): &(usize, (usize, usize))| -> Result<Values> {
        tick(place as f64 / total)?;
        let (rows, columns, factor) = (span(i), span(j), if i == j { 1.0 } else { 2.0 });
        let (tile, left, right) =
            (form.tile(rows.clone(), columns.clone())?, expand(&rows), expand(&columns));
        let mut products = vec![0.0; left.len()];
        add_dots(
            Strided::new(&right, columns.len()),
            Strided::new(&tile, columns.len()),
            &mut products,
        );
        let pairs = left.chunks(rows.len()).zip(products.chunks(rows.len()));
        let size = |(line, c): (&[f64], &f64)| {
            line.iter().zip(&right).map(|(entry, d)| (c * entry * d).abs()).sum::<f64>()
        };
        let size: f64 = tile.chunks(columns.len()).zip(&left).map(size).sum();
        let values = pairs.map(|(c, product)| factor * simd::dot(c, product)).collect();
        Ok(Values { values, rounding: 4.0 * f64::EPSILON * factor * size })
    };

    let mut sum = Values { values: vec![0.0; count], rounding: 0.0 };
    let mut tiles = (0..blocks).flat_map(|j| (0..=j).map(move |i| (i, j))).enumerate().peekable();
    while tiles.peek().is_some() {
        let wave: Vec<_> = tiles.by_ref().take(256).collect();
        for part in wave.par_iter().map(share).collect::<Result<Vec<_>>>()? {
            sum.values.iter_mut().zip(part.values).for_each(|(sum, value)| *sum += value);
            sum.rounding += part.rounding;
        }
    }
    let finite = sum.values.iter().chain([&sum.rounding]).all(|value| value.is_finite());
    ensure!(
        finite,
        Data,
        "the kernel is not finite on these points",
        hint = "scale the data or use a larger width"
    );
    Ok(sum)
}
