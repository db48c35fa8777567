//! The q-th power of the distance, for even q, as a sum over all q-tuples of rows.

use std::ops::Range;

use rkbs_kernel::space::{Estimate, NodeSpace};
use rkbs_kernel::{Input, Result, ensure, error};

use super::form::{self, Form, Tick};
use super::pair::Pair;

/// The most [`cost`] that is accepted, which is about a minute of one core.
const MAX_COST: f64 = 1e11;
const MAX_VALUES: f64 = (1 << 26) as f64;

/// The order within each half of a tuple does not matter, so the halves are listed as multisets.
pub(super) struct ClosedForm<'a> {
    space: &'a NodeSpace,
    half: usize,
    features: usize,
    scaled: Vec<f64>,
    /// The rows of each multiset, `half` at a time.
    members: Vec<u32>,
    /// How many tuples each multiset stands for.
    orderings: Vec<f64>,
}

/// Roughly the operations that the closed form takes, for so many labellings of the rows.
pub(super) fn cost<T: Input>(half: usize, pair: &Pair<T>, labellings: usize) -> f64 {
    let multisets: f64 = (0..half).map(|k| (pair.len() + k) as f64 / (k + 1) as f64).product();
    let per_pair = (2 * half + 4) * pair.features() + 40 + labellings / 16;
    multisets * multisets / 2.0 * per_pair as f64
}

impl<'a> ClosedForm<'a> {
    pub fn new<T: Input>(space: &'a NodeSpace, pair: &Pair<T>, labellings: usize) -> Result<Self> {
        let (q, rows, features) = (space.exponent().q(), pair.len(), pair.features());
        let half = space.exponent().half_of_even().ok_or_else(|| {
            error!(
                Parameter,
                "the closed form needs an even q, but q is {q:?}",
                hint = "use quadrature"
            )
        })?;
        let cost = cost(half, pair, labellings);
        ensure!(
            cost <= MAX_COST && rows as f64 * features as f64 <= MAX_VALUES,
            Limit,
            "the closed form for q = {q} on {rows} rows of {features} features is too costly: \
             {cost:.0e} operations, where the limit is {MAX_COST:.0e}",
            hint = "use quadrature"
        );
        ensure!(features > 0, Data, "a space needs at least one feature");
        let ([a, b], scale) = (pair.points()?, space.scale());
        let mut scaled = vec![0.0; rows * features];
        for (out, row) in scaled.chunks_mut(features).zip(a.rows().chain(b.rows())) {
            row.write_dense(out);
        }
        if space.named().is_some_and(|space| space.is_shift_invariant()) {
            let origin = scaled[..features].to_vec();
            scaled
                .iter_mut()
                .zip(origin.iter().cycle())
                .for_each(|(value, origin)| *value -= origin);
        }
        scaled.iter_mut().for_each(|value| *value /= scale);

        let (mut members, mut orderings, mut multiset) = (Vec::new(), Vec::new(), vec![0; half]);
        loop {
            members.extend(&multiset);
            let repeats = multiset.chunk_by(|a, b| a == b).flat_map(|run| 1..=run.len());
            orderings
                .push(repeats.zip(1..).map(|(repeat, k)| f64::from(k) / repeat as f64).product());
            let Some(place) = multiset.iter().rposition(|&row| row + 1 < rows as u32) else {
                break;
            };
            let next = multiset[place] + 1;
            multiset[place..].fill(next);
        }
        Ok(Self { space, half, features, scaled, members, orderings })
    }

    pub fn distance<T: Input>(&self, pair: &Pair<T>, tick: Tick) -> Result<Estimate> {
        let values = form::evaluate(self, 1, |_, row| pair.coefficient(row), tick)?;
        Ok(values.root(2.0 * self.half as f64))
    }

    fn points(&self, multisets: Range<usize>) -> Vec<&[f64]> {
        let members = &self.members[multisets.start * self.half..multisets.end * self.half];
        let point = |&row: &u32| &self.scaled[row as usize * self.features..][..self.features];
        members.iter().map(point).collect()
    }
}

impl Form for ClosedForm<'_> {
    fn len(&self) -> usize {
        self.orderings.len()
    }

    fn tile(&self, rows: Range<usize>, columns: Range<usize>) -> Result<Vec<f64>> {
        let mut tile = Vec::with_capacity(rows.len() * columns.len());
        let (lefts, rights) = (self.points(rows), self.points(columns));
        for left in lefts.chunks(self.half) {
            for right in rights.chunks(self.half) {
                let missing =
                    || error!(Parameter, "the space has no closed form", hint = "use quadrature");
                tile.push(self.space.moment(left, right).ok_or_else(missing)?);
            }
        }
        Ok(tile)
    }

    fn coefficients(&self, start: usize, of_row: impl Fn(usize) -> f64, out: &mut [f64]) {
        let multisets = self.members[start * self.half..].chunks(self.half);
        for ((out, members), &orderings) in
            out.iter_mut().zip(multisets).zip(&self.orderings[start..])
        {
            *out = members.iter().fold(orderings, |product, &row| product * of_row(row as usize));
        }
    }
}
