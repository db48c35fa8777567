//! Distances in a sum of kernels: the q-norm of its parts' MMDs.

use rkbs_kernel::space::{Estimate, SumSpace};
use rkbs_kernel::{Error, Input, Point, Result, error};
use serde::Serialize;

use super::form::Tick;
use super::mmd::{KernelForm, with_median_scale};
use super::pair::Pair;
use super::ranks::Statistics;
use super::relabel::Labellings;
use super::{Measurement, Witness, permuted};

/// One kernel of a sum, and how much of the distance it sees.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summand {
    /// The kernel's SPEC, with its scale filled in, or else `custom`.
    pub kernel: String,
    /// Its MMD between the samples.
    pub distance: f64,
    /// Its share of the sum's distance to the power q.
    pub share: f64,
}

/// A sum, with the scales of its kernels filled in for two samples.
#[derive(Clone)]
pub(super) struct BoundSum {
    space: SumSpace,
    pair: Pair<Point>,
}

pub(super) fn table_needs_labels() -> Error {
    error!(
        Parameter,
        "the table space learns from labels, which two samples lack",
        hint = "give a sum(...) of kernels, or no space"
    )
}

impl BoundSum {
    pub fn new<T: Input>(given: &SumSpace, pair: &Pair<T>, seed: u64) -> Result<Self> {
        given.validate()?;
        let [a, b] = pair.points()?;
        let pair = Pair::new(a, b)?;
        let space = given.with_kernels(|kernel| with_median_scale(kernel, &pair, seed))?;
        Ok(Self { space: space.adapted(&pair.pooled())?, pair })
    }

    pub fn spec(&self) -> Option<String> {
        let terms = self.space.hilbert_kernel().spec()?;
        Some(format!("sum({terms}):p={}", self.space.exponent().p()))
    }

    /// Does a job with each kernel's matrix in turn.
    fn each<R>(
        &self,
        tick: Tick,
        job: impl Fn(&KernelForm<Point>, Tick) -> Result<R>,
    ) -> Result<Vec<R>> {
        let kernels = self.space.kernels();
        let run = |(done, kernel)| {
            let tick = |share: f64| tick((done as f64 + share) / kernels.len() as f64);
            job(&KernelForm::new(kernel, &self.pair, 0)?, &tick)
        };
        kernels.iter().enumerate().map(run).collect()
    }

    pub fn measure(&self, tick: Tick) -> Result<(Measurement, Vec<Summand>)> {
        let parts = self.each(tick, |form, tick| form.measure(&self.pair, tick))?;
        let squares = |errors: f64| {
            Vec::from_iter(
                parts.iter().map(|part| (part.distance() + errors * part.error()).powi(2)),
            )
        };
        let energies = squares(0.0);
        let distance = self.space.squared_norm(&energies).sqrt();
        let error = self.space.squared_norm(&squares(1.0)).sqrt() - distance;
        let shares = self.space.shares(&self.space.dual_weights(&energies), &energies);
        let summands = self.space.kernels().iter().zip(&parts).zip(shares);
        let summands = summands.map(|((kernel, part), share)| Summand {
            kernel: kernel.spec().unwrap_or_else(|| "custom".into()),
            distance: part.distance(),
            share,
        });
        Ok((Measurement::new(Estimate::new(distance, error), None), summands.collect()))
    }

    /// The squared distance under every labelling.
    pub fn statistics(&self, labellings: Labellings, tick: Tick) -> Result<Statistics> {
        let parts = self.each(tick, |form, tick| permuted::values(form, labellings, tick))?;
        let square = |at: usize| {
            self.space.squared_norm(&Vec::from_iter(parts.iter().map(|part| part.values[at])))
        };
        let roundings = Vec::from_iter(parts.iter().map(|part| part.rounding));
        Ok(Statistics::new(
            (0..labellings.count).map(square).collect(),
            self.space.squared_norm(&roundings),
        ))
    }

    /// It is the witness of the MMD whose kernel weighs each part by what it sees.
    pub fn witness<T: Input>(&self, pair: &Pair<T>, tick: Tick) -> Result<Witness<T>> {
        let energies =
            Vec::from_iter(self.measure(tick)?.1.iter().map(|part| part.distance.powi(2)));
        let kernel = self.space.kernel_with(&self.space.dual_weights(&energies)).for_inputs();
        KernelForm::new(&kernel.expect("the samples are points"), pair, 0)?.witness(pair, tick)
    }
}
