//! Functions that are sums of kernel values.

use std::sync::Arc;

use once_cell::race::OnceBox;
use rkbs_kernel::conformance::evenly_spaced;
use rkbs_kernel::gram::{self, Gram, Targets};
use rkbs_kernel::kernels::{AnyKernel, Precomputed};
use rkbs_kernel::{Batch, Input, Point, Points, Result, SharedKernel, ensure, error};
use serde::{Deserialize, Serialize};

use super::evaluate::{Decide, Reduce};
use super::linear::Linear;
use super::{Evaluator, Function, LearnedSum, tournament, votes};
use crate::packing;

/// A kernel, support vectors, and the functions that they make: one for each pair of classes, or
/// a single one. A Parzen rule has one for each class, and keeps every training row.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Expansion<T: Input = Point> {
    /// A built-in kernel's SPEC.
    #[serde(rename = "kernel")]
    spec: Option<String>,
    /// Some values of any other kernel, which tell whether the one handed back is the same.
    fingerprint: Vec<f64>,
    /// The training row of each support vector.
    rows: Vec<usize>,
    #[serde(with = "packing")]
    functions: Vec<Function>,
    support: Batch<T>,
    /// If the kernel was learned as a sum.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) sum: Option<LearnedSum>,
    #[serde(skip, default = "Option::default")]
    kernel: Option<SharedKernel<T>>,
    #[serde(skip)]
    prepared: Arc<OnceBox<(Box<dyn Gram>, Evaluator)>>,
    #[serde(skip)]
    linear: Arc<OnceBox<Option<Linear>>>,
}

impl<T: Input> Expansion<T> {
    /// Keeps those `inputs` that the functions use, once each, and renumbers the terms.
    pub(crate) fn new(
        kernel: SharedKernel<T>,
        inputs: &Batch<T>,
        rows: &[usize],
        mut functions: Vec<Function>,
    ) -> Self {
        let mut numbers = vec![None; inputs.len()];
        functions
            .iter()
            .flat_map(|function| &function.support)
            .for_each(|&input| numbers[input as usize] = Some(0));
        numbers.iter_mut().flatten().zip(0..).for_each(|(number, rank)| *number = rank);
        for input in functions.iter_mut().flat_map(|function| &mut function.support) {
            *input = numbers[*input as usize].unwrap_or_default();
        }
        let used: Vec<usize> =
            (0..inputs.len()).filter(|&input| numbers[input].is_some()).collect();
        let support = kernel.trim(inputs.gather(used.iter().copied()));
        let spec = kernel.spec();
        let fingerprint = if spec.is_some() { Vec::new() } else { fingerprint(&kernel, &support) };
        let rows = used.into_iter().map(|input| rows[input]).collect();
        Self {
            spec,
            fingerprint,
            rows,
            functions,
            support,
            sum: None,
            kernel: Some(kernel),
            prepared: Arc::default(),
            linear: Arc::default(),
        }
    }

    /// The kernel with all its parameters filled in, if it is a built-in one.
    pub fn kernel(&self) -> Option<AnyKernel> {
        match &self.kernel {
            Some(kernel) => kernel.built_in(),
            // A model that is being loaded has only its SPEC.
            None => self.spec.as_ref()?.parse().ok(),
        }
    }

    /// The number of support vectors.
    pub fn support_count(&self) -> usize {
        self.rows.len()
    }

    /// The row of the training data that each support vector came from, in rising order.
    pub fn support_rows(&self) -> &[usize] {
        &self.rows
    }

    /// The functions. Pairs of classes run (0, 1), (0, 2), …, (1, 2), …, positive for the later class.
    pub fn functions(&self) -> &[Function] {
        &self.functions
    }

    pub(crate) fn shared_kernel(&self) -> &SharedKernel<T> {
        self.kernel.as_ref().expect("loading attaches the kernel")
    }

    pub(crate) fn support(&self) -> &Batch<T> {
        &self.support
    }

    pub(crate) fn prepared(&self) -> (&dyn Gram, &Evaluator) {
        let (gram, evaluator) = self.prepared.get_or_init(|| {
            let gram = gram::bind(self.shared_kernel(), &self.support);
            let evaluator = Evaluator::new(&*gram, &self.functions, self.support.len());
            Box::new((gram, evaluator))
        });
        (&**gram, evaluator)
    }

    fn linear(&self) -> Option<&Linear> {
        let unfold = || {
            let is_linear = self.shared_kernel().known_properties().is_linear();
            Linear::new(self.support.points().filter(|_| is_linear)?, &self.functions)
        };
        self.linear.get_or_init(|| Box::new(unfold())).as_ref()
    }

    pub(crate) fn map_rows(
        &self,
        x: &Batch<T>,
        width: usize,
        reduce: Reduce<'_>,
    ) -> Result<Vec<f64>> {
        if let Some((linear, queries)) = self.linear().zip(x.points()) {
            return linear.table.map_rows(queries, width, reduce);
        }
        let ((gram, evaluator), rows) = (self.prepared(), Vec::from_iter(0..x.len() as u32));
        evaluator.map_rows(gram, Targets::queries(x, &rows), width, reduce)
    }

    /// Like [`Self::screen`], for functions that are the votes of the pairs of classes.
    pub(crate) fn screen_votes(&self, x: &Batch<T>, classes: usize) -> Vec<Option<usize>> {
        if let Some((linear, queries)) = self.linear().zip(x.points()) {
            return linear.screen(queries);
        }
        let ((gram, _), rows) = (self.prepared(), Vec::from_iter(0..x.len() as u32));
        tournament::winners(gram, &self.functions, self.support.len(), Targets::queries(x, &rows))
            .unwrap_or_else(|| {
                self.screen(x, &|values, errors| votes::sure_winner(classes, values, errors))
            })
    }

    pub(crate) fn screen(&self, x: &Batch<T>, decide: Decide<'_>) -> Vec<Option<usize>> {
        if self.linear().is_some() {
            return vec![None; x.len()];
        }
        let ((gram, evaluator), rows) = (self.prepared(), Vec::from_iter(0..x.len() as u32));
        evaluator.screen(gram, Targets::queries(x, &rows), decide)
    }

    pub(crate) fn validate(&self, features: usize) -> Result<()> {
        let (count, rows) = (self.support.len(), self.rows.len());
        ensure!(rows == count, Model, "there are {rows} training rows for {count} support vectors");
        let (width, is_precomputed) =
            (self.support.features(), self.kernel().is_some_and(|kernel| kernel.is_precomputed()));
        let needed = if is_precomputed { 1 } else { features };
        ensure!(
            width == needed,
            Model,
            "the support vectors have {width} features where {needed} are needed"
        );
        for (index, Function { support, coefficients, .. }) in self.functions.iter().enumerate() {
            let (terms, values) = (support.len(), coefficients.len());
            ensure!(
                terms == values,
                Model,
                "function {index} has {values} coefficients for {terms} terms"
            );
            if let Some(stray) = support.iter().find(|&&number| number as usize >= count) {
                return Err(error!(
                    Model,
                    "function {index} uses support vector {stray}, but there are {count}"
                ));
            }
        }
        Ok(())
    }

    pub(crate) fn attach(&mut self, handed_back: Option<SharedKernel<T>>) -> Result<()> {
        let kernel = match (&self.spec, handed_back) {
            (Some(spec), _) => {
                let kernel = SharedKernel::new(spec.parse::<AnyKernel>()?).for_inputs();
                kernel.ok_or_else(|| {
                    error!(Model, "kernel {spec:?} takes points, not this type of input")
                })?
            }
            (None, Some(kernel)) => {
                kernel.validate()?;
                ensure!(
                    is_same_fingerprint(&fingerprint(&kernel, &self.support), &self.fingerprint),
                    Model,
                    "this kernel's values differ from those the model was trained with",
                    hint = "give it the same parameters, and set any gamma, sigma or width \
                            explicitly"
                );
                kernel
            }
            (None, None) => {
                return Err(error!(
                    Model,
                    "the model was trained with a custom kernel, which must be handed back to load it"
                ));
            }
        };
        self.kernel = Some(kernel);
        Ok(())
    }
}

impl Expansion {
    /// The support vectors, as the kernel sees them: after the model's scaling.
    pub fn support_vectors(&self) -> &Points {
        self.support.points().expect("a batch of points holds points")
    }

    /// For support vectors that are serial numbers, takes the kernel's values from the queries.
    pub(super) fn make_precomputed(&mut self) {
        let kernel = SharedKernel::new(Precomputed);
        (self.spec, self.kernel) = (kernel.spec(), Some(kernel));
        self.fingerprint.clear();
        self.prepared = Arc::default();
    }

    /// For the linear kernel, one row w per function, such that f(x) = offset + ⟨w, scaled x⟩.
    pub fn linear_weights(&self) -> Option<Points> {
        if !self.shared_kernel().known_properties().is_linear() {
            return None;
        }
        let (points, mut weights) = (self.support_vectors(), rkbs_kernel::SparseBuilder::default());
        for function in &self.functions {
            if let ([number], [1.0]) = (&function.support[..], &function.coefficients[..]) {
                let own = points.row(*number as usize).entries();
                own.for_each(|(feature, value)| weights.push(feature as u32, value));
                weights.end_row();
                continue;
            }
            let mut sums = std::collections::BTreeMap::new();
            for (&number, coefficient) in function.support.iter().zip(&function.coefficients) {
                for (feature, value) in points.get(number as usize)?.entries() {
                    *sums.entry(feature as u32).or_insert(0.0) += coefficient * value;
                }
            }
            sums.into_iter().for_each(|(feature, sum)| weights.push(feature, sum));
            weights.end_row();
        }
        let weights = weights.finish(points.features()).ok()?;
        Some(if points.is_sparse() { weights } else { weights.to_dense() })
    }
}

fn fingerprint<T: Input>(kernel: &SharedKernel<T>, support: &Batch<T>) -> Vec<f64> {
    let some = support.gather(evenly_spaced(support.len(), 4).into_iter());
    let items = some.items();
    items.iter().flat_map(|a| items.iter().map(|b| kernel.eval(a, b))).collect()
}

/// Whether values agree with stored ones, but for rounding.
pub(crate) fn is_same_fingerprint(values: &[f64], stored: &[f64]) -> bool {
    let size = stored.iter().fold(0.0_f64, |most, value| most.max(value.abs()));
    values.len() == stored.len()
        && values.iter().zip(stored).all(|(new, old)| (new - old).abs() <= 1e-9 * size)
}
