//! Prior × kernel density for each class, in logarithms.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use once_cell::race::OnceBox;
use rayon::prelude::*;
use rkbs_kernel::conformance::evenly_spaced;
use rkbs_kernel::gram::{Gram, Panel, Targets, padded};
use rkbs_kernel::{Batch, Input, Result, Setting, ensure, error};
use serde::{Deserialize, Serialize};

use super::{Expansion, Function, Method, Reduce, best};
use crate::class::differences;
use crate::probability::softmax;

/// The block path flushes values below about 1e-270, so a smaller sum than this may lack terms.
const LEAST_SUM: f64 = 1e-240;

/// A class that far below the best has no probability in `f64`.
const LOG_OF_NOTHING: f64 = -746.0;

/// The most logarithms to hold at once.
const BLOCK_VALUES: usize = 1 << 20;

/// Each class has the function prior × mean kernel value.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Densities<T: Input> {
    pub expansion: Expansion<T>,
}

impl<T: Input> Densities<T> {
    /// Refuses a kernel that is negative on some of the training inputs.
    pub fn new(expansion: Expansion<T>, inputs: &Batch<T>) -> Result<Self> {
        let densities = Self { expansion };
        densities.sums(&inputs.gather(evenly_spaced(inputs.len(), 32).into_iter()))?;
        Ok(densities)
    }

    pub fn classes(&self) -> usize {
        self.expansion.functions().len()
    }

    /// The value of a pair is the logarithm of the odds of its later class.
    pub fn map_rows(&self, x: &Batch<T>, width: usize, reduce: Reduce<'_>) -> Result<Vec<f64>> {
        self.map_logs(x, true, width, &|logs, out| reduce(&Vec::from_iter(differences(logs)), out))
    }

    /// The densest class wins all its pairs, so they need not vote.
    pub fn screen(&self, x: &Batch<T>) -> Vec<Option<usize>> {
        match self.map_logs(x, false, 1, &|logs, out| out[0] = best(logs) as f64) {
            Ok(winners) => winners.into_iter().map(|class| Some(class as usize)).collect(),
            Err(_) => vec![None; x.len()],
        }
    }

    /// The probability of each class, input after input.
    pub fn probabilities(&self, x: &Batch<T>) -> Result<Vec<f64>> {
        self.map_logs(x, false, self.classes(), &softmax)
    }

    /// `width` outputs per input, from the finite logarithms of the classes' functions. Those that
    /// are negligible beside the best are only rough, unless `all_matter`.
    fn map_logs(
        &self,
        x: &Batch<T>,
        all_matter: bool,
        width: usize,
        reduce: Reduce<'_>,
    ) -> Result<Vec<f64>> {
        let (classes, mut out) = (self.classes(), vec![0.0; x.len() * width]);
        let step = (BLOCK_VALUES / classes).min(8192);
        let support = OnceBox::new();
        for (start, out) in (0..).step_by(step).zip(out.chunks_mut(step * width)) {
            let block = x.gather(start..x.len().min(start + step));
            let mut sums = self.sums(&block)?;
            let rows = sums.par_chunks_mut(classes).zip(out.par_chunks_mut(width)).enumerate();
            rows.with_min_len(16).try_for_each(|(row, (sums, out))| -> Result<()> {
                let redoes = all_matter || sums[best(sums)] < 1e20 * LEAST_SUM;
                for (sum, function) in sums.iter_mut().zip(self.expansion.functions()) {
                    *sum = if redoes && *sum < LEAST_SUM {
                        let support =
                            support.get_or_init(|| Box::new(self.expansion.support().items()));
                        self.log_sum(function, support, &block.gather(row..row + 1).items()[0])?
                    } else {
                        sum.ln()
                    };
                }
                self.make_finite(sums);
                reduce(sums, out);
                Ok(())
            })?;
        }
        Ok(out)
    }

    /// The classes' functions on the block path.
    fn sums(&self, x: &Batch<T>) -> Result<Vec<f64>> {
        let ((gram, evaluator), rows) =
            (self.expansion.prepared(), Vec::from_iter(0..x.len() as u32));
        let watched = Watched { gram, any_negative: AtomicBool::new(false) };
        let copy = |values: &[f64], out: &mut [f64]| out.copy_from_slice(values);
        let sums =
            evaluator.map_rows(&watched, Targets::queries(x, &rows), self.classes(), &copy)?;
        self.refuse_negative(watched.any_negative.into_inner())?;
        Ok(sums)
    }

    fn refuse_negative(&self, is_negative: bool) -> Result<()> {
        if !is_negative {
            return Ok(());
        }
        let name = self.expansion.kernel().map_or("this one".into(), rkbs_kernel::text::brief);
        Err(error!(
            Parameter,
            "{} needs a kernel that is never negative, but {name} is negative on these inputs",
            Method::ParzenDensity,
            hint = "use one such as rbf",
            hint = ("use ", Setting::Method.to(Method::Parzen))
        ))
    }

    /// The logarithm of a function that is too small for `f64`.
    fn log_sum(&self, function: &Function, support: &[T], x: &T) -> Result<f64> {
        let (kernel, mut most, mut sum) = (self.expansion.shared_kernel(), f64::MIN, 0.0);
        for (&number, coefficient) in function.support.iter().zip(&function.coefficients) {
            let log = kernel.log_eval(&support[number as usize], x);
            self.refuse_negative(log.is_nan())?;
            if log > most {
                (sum, most) = (sum * (most - log).exp(), log);
            }
            sum += coefficient * (log - most).exp();
        }
        Ok(most + sum.ln())
    }

    /// Ranks classes of no density last. Where none has any, the priors decide.
    fn make_finite(&self, logs: &mut [f64]) {
        match logs.iter().copied().filter(|log| log.is_finite()).reduce(f64::min) {
            Some(least) => {
                // The bound keeps a sum of differences finite.
                let floor = (least + LOG_OF_NOTHING - 1e-9 * least.abs()).max(-1e300);
                logs.iter_mut().for_each(|log| *log = log.max(floor));
            }
            None => {
                for (log, function) in logs.iter_mut().zip(self.expansion.functions()) {
                    *log = function.coefficients.iter().sum::<f64>().max(f64::MIN_POSITIVE).ln();
                }
            }
        }
    }

    pub fn validate(&self, features: usize) -> Result<()> {
        for (class, function) in self.expansion.functions().iter().enumerate() {
            let Function { coefficients, offset, .. } = function;
            ensure!(
                *offset == 0.0 && coefficients.iter().all(|share| (0.0..=1.0).contains(share)),
                Model,
                "the density of class {class} has an offset, or a weight outside 0 to 1"
            );
        }
        self.expansion.validate(features)
    }
}

/// A kernel that notes whether any value that it gave was negative.
struct Watched<'a> {
    gram: &'a dyn Gram,
    any_negative: AtomicBool,
}

struct WatchedPanel<'a> {
    panel: Box<dyn Panel<f64> + 'a>,
    len: usize,
    any_negative: &'a AtomicBool,
}

impl Gram for Watched<'_> {
    fn diagonal(&self, source: u32) -> f64 {
        self.gram.diagonal(source)
    }

    fn cost(&self) -> f64 {
        self.gram.cost()
    }

    fn panel_width(&self) -> usize {
        self.gram.panel_width()
    }

    fn pack(&self, targets: Targets<'_>) -> Box<dyn Panel<f64> + '_> {
        let (panel, len) = (self.gram.pack(targets), targets.rows.len());
        Box::new(WatchedPanel { panel, len, any_negative: &self.any_negative })
    }

    fn accepts(&self, queries: Targets<'_>) -> Result<()> {
        self.gram.accepts(queries)
    }
}

impl Panel<f64> for WatchedPanel<'_> {
    fn fill(&self, sources: &[u32], tile: &mut [f64]) {
        self.panel.fill(sources, tile);
        let has_negative =
            |row: &[f64]| row[..self.len].iter().fold(false, |any, &k| any | (k < 0.0));
        if tile.chunks_exact(padded::<f64>(self.len)).take(sources.len()).any(has_negative) {
            self.any_negative.store(true, Relaxed);
        }
    }
}
