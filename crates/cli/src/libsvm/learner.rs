//! From the flags of `svm-train` to a fit.

use std::collections::{BTreeMap, HashSet};

use rkbs::kernel::AnyKernel;
use rkbs::{
    LibsvmModel, Method, Model, NuSvc, NuSvr, OneClassSvm, Points, Result, Schema, Svc, Svr,
};
use rkbs_kernel::{Spec, check, error};

use super::Data;
use super::arguments::Arguments;
use crate::console::ProgressBar;

/// In the order of `-s` and of `-t`.
const METHODS: [Method; 5] =
    [Method::Svc, Method::NuSvc, Method::OneClass, Method::Svr, Method::NuSvr];
const KERNELS: [&str; 5] = ["linear", "poly", "rbf", "sigmoid", "precomputed"];

/// The flags that shape a model. Each is checked only where it is used.
pub struct Learner {
    pub method: Method,
    kernel: &'static str,
    degree: f64,
    gamma: f64,
    coef0: f64,
    pub c: f64,
    nu: f64,
    epsilon: f64,
    cache_mib: f64,
    tolerance: f64,
    pub probability: bool,
    pub class_weights: BTreeMap<i32, f64>,
}

impl Default for Learner {
    fn default() -> Self {
        Self {
            method: Method::Svc,
            kernel: "rbf",
            degree: 3.0,
            gamma: 0.0,
            coef0: 0.0,
            c: 1.0,
            nu: 0.5,
            epsilon: 0.1,
            cache_mib: 100.0,
            tolerance: 1e-3,
            probability: false,
            class_weights: BTreeMap::new(),
        }
    }
}

impl Learner {
    /// Takes a flag's value.
    pub fn set(&mut self, flag: &str, arguments: &mut Arguments) -> Result<()> {
        match flag {
            "-s" => self.method = METHODS[arguments.whole(0..=4)?],
            "-t" => self.kernel = KERNELS[arguments.whole(0..=4)?],
            "-d" => self.degree = arguments.number()?,
            "-g" => self.gamma = arguments.number()?,
            "-r" => self.coef0 = arguments.number()?,
            "-c" => self.c = arguments.number()?,
            "-n" => self.nu = arguments.number()?,
            "-p" => self.epsilon = arguments.number()?,
            "-m" => self.cache_mib = arguments.positive()?,
            "-e" => self.tolerance = arguments.positive()?,
            "-b" => self.probability = arguments.switch()?,
            "-h" => drop(arguments.switch()?),
            _ => {
                let label = flag.strip_prefix("-w").ok_or_else(|| arguments.unknown())?;
                let label = label.parse().map_err(|_| {
                    error!(Parameter, "{flag:?} must end in a whole label, as in -w1 5 or -w-1 5")
                })?;
                *self.class_weights.entry(label).or_insert(1.0) *=
                    arguments.number_that("a number from 0 up", |weight| weight >= 0.0)?;
            }
        }
        Ok(())
    }

    pub fn is_classifier(&self) -> bool {
        matches!(self.method, Method::Svc | Method::NuSvc)
    }

    /// The kernel for this data, where a gamma of zero stands for 1 / the largest index.
    pub fn kernel(&self, data: &Data) -> Result<AnyKernel> {
        let largest = (data.points.features() + data.base()).saturating_sub(1).max(1);
        let gamma = if self.gamma == 0.0 { 1.0 / largest as f64 } else { self.gamma };
        let spec = Spec::new(self.kernel);
        let spec = match self.kernel {
            "poly" => {
                spec.with("degree", self.degree).with("gamma", gamma).with("coef0", self.coef0)
            }
            "rbf" => spec.with("gamma", gamma),
            "sigmoid" => spec.with("gamma", gamma).with("coef0", self.coef0),
            "precomputed" if data.base() == 1 => {
                return Err(error!(
                    Data,
                    "with -t 4, each row must start with its serial number, such as 0:1"
                ));
            }
            _ => spec,
        };
        spec.to_string().parse()
    }

    /// Learns from points with labels `y`, which a classifier cuts to whole numbers.
    pub fn fit(
        &self,
        kernel: &AnyKernel,
        x: &Points,
        y: &[f64],
        schema: &Schema,
        is_quiet: bool,
    ) -> Result<LibsvmModel> {
        let classes: Vec<i32> = y.iter().map(|&label| label as i32).collect();
        let order = label_order(&classes);
        if let (true, &[only]) = (self.is_classifier(), &order[..]) {
            check::positive("C", self.c)?;
            return LibsvmModel::one_label(self.method, kernel, only, self.probability);
        }
        let bar = (!is_quiet).then(|| ProgressBar::new("training").towards(self.tolerance));
        macro_rules! estimator {
            ($kind:ident) => {{
                let svm = $kind::new(kernel.clone()).tolerance(self.tolerance);
                let svm = svm.cache_mb(self.cache_mib * 1.048576).probability(self.probability);
                bar.iter().fold(svm, |svm, bar| svm.observer(bar.observer()))
            }};
        }
        let model: Model<i32> = match self.method {
            Method::NuSvc => estimator!(NuSvc).nu(self.nu).fit(x, &classes)?.into(),
            Method::OneClass => estimator!(OneClassSvm).nu(self.nu).fit(x)?.into(),
            Method::Svr => estimator!(Svr).c(self.c).epsilon(self.epsilon).fit(x, y)?.into(),
            Method::NuSvr => estimator!(NuSvr).c(self.c).nu(self.nu).fit(x, y)?.into(),
            _ => {
                let weigh = |svc: Svc<i32>, (&label, &weight)| svc.class_weight(label, weight);
                self.class_weights
                    .iter()
                    .fold(estimator!(Svc), weigh)
                    .c(self.c)
                    .fit(x, &classes)?
                    .into()
            }
        };
        LibsvmModel::from_model(&model.with_schema(schema.clone())?)?.with_label_order(&order)
    }
}

/// The labels by first appearance, except that 1 goes before −1 if there are no others.
fn label_order(classes: &[i32]) -> Vec<i32> {
    let mut seen = HashSet::new();
    let order: Vec<i32> = classes.iter().copied().filter(|&label| seen.insert(label)).collect();
    if order == [-1, 1] { vec![1, -1] } else { order }
}
