//! The maximum mean discrepancy of a positive definite kernel.

use std::ops::Range;

use rkbs_kernel::gram::{self, Gram, Packed, Targets};
use rkbs_kernel::{
    Batch, Definiteness, Input, Result, Scale, ScaleKind, SharedKernel, adapted, ensure,
};

use super::form::{self, Form, Tick, Values};
use super::pair::Pair;
use super::{Measurement, Witness};

/// The kernel matrix of both samples together.
pub(super) struct KernelForm<T: Input> {
    pub kernel: SharedKernel<T>,
    pooled: Batch<T>,
    gram: Box<dyn Gram>,
}

impl<T: Input> KernelForm<T> {
    pub fn new(kernel: &SharedKernel<T>, pair: &Pair<T>, seed: u64) -> Result<Self> {
        let pooled = pair.pooled();
        let kernel = with_median_scale(kernel, pair, seed)?;
        let kernel = adapted(&kernel, &pooled)?;
        let claim = kernel.definiteness(pair.features());
        ensure!(
            !matches!(claim, Definiteness::Indefinite | Definiteness::Asymmetric),
            Parameter,
            "the MMD needs a positive definite kernel, but {} is {}",
            kernel.spec().as_deref().unwrap_or("this one"),
            if claim == Definiteness::Indefinite { "indefinite" } else { "asymmetric" },
            hint = "use a space instead"
        );
        Ok(Self { gram: gram::bind(&kernel, &pooled), kernel, pooled })
    }

    /// The squared norms of the difference of the means, and of each mean.
    fn squares(&self, pair: &Pair<T>, tick: Tick) -> Result<Values> {
        let coefficient = |vector: usize, row: usize| match (vector, pair.coefficient(row)) {
            (0, signed) => signed,
            (1, signed) => signed.max(0.0),
            (_, signed) => signed.min(0.0),
        };
        let squares = form::evaluate(self, 3, coefficient, tick)?;
        let square = squares.values[0];
        ensure!(
            square >= -1e6 * squares.rounding,
            Parameter,
            "the MMD needs a positive definite kernel, but this one gives its square as {square:.3e}"
        );
        Ok(squares)
    }

    pub fn measure(&self, pair: &Pair<T>, tick: Tick) -> Result<Measurement> {
        let (squares, [m, n]) = (self.squares(pair, tick)?, pair.sizes());
        // Leaving out the diagonal changes each sample's own mean by this much.
        let bias = |square: f64, rows: Range<usize>| {
            let count = rows.len() as f64;
            let trace: f64 = rows.map(|row| self.gram.diagonal(row as u32)).sum();
            (trace / count - square) / (count - 1.0)
        };
        let [square, first, second] = [0, 1, 2].map(|vector| squares.values[vector]);
        let mut found = Measurement::new(squares.root(2.0), None);
        found.unbiased_square =
            (m > 1 && n > 1).then(|| square - bias(first, 0..m) - bias(second, m..m + n));
        Ok(found)
    }

    pub fn witness(self, pair: &Pair<T>, tick: Tick) -> Result<Witness<T>> {
        let squares = self.squares(pair, tick)?;
        let (distance, middle) =
            (squares.root(2.0).value, (squares.values[1] - squares.values[2]) / 2.0);
        let coefficients: Vec<f64> = (0..self.len()).map(|row| pair.coefficient(row)).collect();
        let distance = if squares.values[0] > squares.rounding { distance } else { 0.0 };
        let gram = self.gram;
        Ok(Witness::new(distance, middle, pair.features(), move |queries| {
            let rows: Vec<u32> = (0..queries.len() as u32).collect();
            gram.accepts(Targets::queries(queries, &rows))?;
            Ok(gram::block_times(&*gram, &coefficients, queries))
        }))
    }
}

impl<T: Input> Form for KernelForm<T> {
    fn len(&self) -> usize {
        self.pooled.len()
    }

    fn tile(&self, rows: Range<usize>, columns: Range<usize>) -> Result<Vec<f64>> {
        let [sources, targets] =
            [&rows, &columns].map(|span| Vec::from_iter(span.start as u32..span.end as u32));
        let tile = Packed::<f64>::new(&*self.gram, Targets::sources(&targets)).block(&sources);
        if rows == columns {
            let (size, top) =
                (rows.len(), tile.iter().fold(0.0, |top, value| value.abs().max(top)));
            let differs =
                |at: usize| (tile[at] - tile[at % size * size + at / size]).abs() > 1e-6 * top;
            let asymmetric = (0..tile.len()).any(differs);
            ensure!(
                !asymmetric,
                Parameter,
                "the MMD needs a symmetric kernel, but this one is not"
            );
        }
        Ok(tile)
    }

    fn coefficients(&self, start: usize, of_row: impl Fn(usize) -> f64, out: &mut [f64]) {
        out.iter_mut().zip(start..).for_each(|(out, row)| *out = of_row(row));
    }
}

/// The kernel, with the median distance for its length scale if that is open.
pub(super) fn with_median_scale<T: Input>(
    kernel: &SharedKernel<T>,
    pair: &Pair<T>,
    seed: u64,
) -> Result<SharedKernel<T>> {
    let key = match kernel.known_properties().scale {
        Some(Scale { kind: ScaleKind::Length, name, value: None }) => name,
        Some(Scale { kind: ScaleKind::Gamma, value: None, .. }) => "sigma",
        _ => return Ok(kernel.clone()),
    };
    kernel.with_parameter(key, pair.median_distance(seed)?)
}
