//! From the flags of `svm-train` to a fit.

use std::collections::{BTreeMap, HashSet};

use rkbs::kernel::AnyKernel;
use rkbs::{LibsvmModel, Method, Result, Schema};
use rkbs_kernel::{Setting, Spec, check, error};
use rkbs_solver::{Examples, Plan, TargetKind, Targets};

use super::arguments::Arguments;
use super::data::Data;

/// In the order of `-s` and of `-t`.
const METHODS: [Method; 5] =
    [Method::Svc, Method::NuSvc, Method::OneClass, Method::Svr, Method::NuSvr];
const KERNELS: [&str; 5] = ["linear", "poly", "rbf", "sigmoid", "precomputed"];

/// Stands for `-c inf` in ε-SVR: no coefficient gets this far. ν-SVR, whose coefficients add up
/// to a multiple of C, has no solution then.
const VAST_C: f64 = 1e30;

const MEGABYTES_IN_A_MEBIBYTE: f64 = 1.048576;

/// The flags that shape a model. Each is checked only where it is used.
pub struct Learner {
    /// It lacks its kernel and class weights, and C may be infinite.
    pub plan: Plan<i32>,
    kernel: &'static str,
    degree: f64,
    gamma: f64,
    coef0: f64,
    pub class_weights: BTreeMap<i32, f64>,
}

impl Default for Learner {
    fn default() -> Self {
        let plan = Plan {
            c: Some(1.0),
            nu: Some(0.5),
            epsilon: Some(0.1),
            cache_mb: Some(100.0 * MEGABYTES_IN_A_MEBIBYTE),
            tolerance: Some(1e-3),
            scaling: Some(rkbs::Scaling::None),
            ..Plan::new(Method::Svc, AnyKernel::default().into())
        };
        Self { plan, kernel: "rbf", degree: 3.0, gamma: 0.0, coef0: 0.0, class_weights: [].into() }
    }
}

impl Learner {
    /// Takes a flag's value.
    pub fn set(&mut self, flag: &str, arguments: &mut Arguments) -> Result<()> {
        match flag {
            "-s" => self.plan.method = METHODS[arguments.whole(0..=4)?],
            "-t" => self.kernel = KERNELS[arguments.whole(0..=4)?],
            "-d" => self.degree = arguments.number()?,
            "-g" => self.gamma = arguments.number()?,
            "-r" => self.coef0 = arguments.number()?,
            "-c" => self.plan.c = Some(arguments.number_that("a number", |c| !c.is_nan())?),
            "-n" => self.plan.nu = Some(arguments.number()?),
            "-p" => self.plan.epsilon = Some(arguments.number()?),
            "-m" => self.plan.cache_mb = Some(arguments.positive()? * MEGABYTES_IN_A_MEBIBYTE),
            "-e" => self.plan.tolerance = Some(arguments.positive()?),
            "-b" => self.plan.probability = arguments.switch()?,
            "-h" => drop(arguments.switch()?),
            _ => {
                let label = flag.strip_prefix("-w").ok_or_else(|| arguments.unknown())?;
                let label = label.parse().map_err(|_| {
                    error!(Parameter, "{flag:?} must end in a whole label, as in -w1 5 or -w-1 5")
                })?;
                *self.class_weights.entry(label).or_insert(1.0) *= arguments
                    .number_that("a number from 0 up", |weight| {
                        (0.0..=f64::MAX).contains(&weight)
                    })?;
            }
        }
        Ok(())
    }

    pub fn is_classifier(&self) -> bool {
        self.plan.method.target_kind() == TargetKind::Classes
    }

    /// The kernel for this data, where a gamma of zero stands for 1 / the largest index.
    fn kernel(&self, data: &Data) -> Result<AnyKernel> {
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
        spec.kernel()
    }

    /// The estimator that the flags describe, for this data.
    pub fn estimator(&self, data: &Data) -> Result<Plan<i32>> {
        let mut plan = Plan { basis: self.kernel(data)?.into(), ..self.plan.clone() };
        plan.hard_margin = plan.c == Some(f64::INFINITY);
        if plan.hard_margin && plan.method != Method::NuSvr {
            plan.c = Some(VAST_C);
        }
        if plan.method == Method::Svc {
            plan.class_weights.extend(self.class_weights.clone());
        }
        Ok(plan)
    }

    /// The rows of the data. A classifier cuts their labels to whole numbers.
    pub fn examples(&self, data: &Data) -> Result<Examples<i32>> {
        let targets = match self.plan.method.target_kind() {
            TargetKind::Classes => {
                Targets::Classes(data.labels.iter().map(|&label| label as i32).collect())
            }
            TargetKind::Values => Targets::Values(data.labels.clone()),
            TargetKind::None => Targets::None,
        };
        Examples::new(data.points.clone().into(), targets, None)
    }
}

/// Learns a model with its labels in LIBSVM's order. A single class is no error here.
pub fn fit(
    estimator: &Plan<i32>,
    examples: &Examples<i32>,
    schema: &Schema,
) -> Result<LibsvmModel> {
    let order = match examples.targets() {
        Targets::Classes(classes) => label_order(classes),
        _ => Vec::new(),
    };
    if let [only] = order[..] {
        let kernel = &estimator.basis.to_string().parse()?;
        estimator.c.map_or(Ok(()), |c| check::positive(Setting::C, c))?;
        return LibsvmModel::one_label(estimator.method, kernel, only, estimator.probability);
    }
    let model = estimator.fit(examples)?.with_schema(schema.clone())?;
    LibsvmModel::from_model(&model)?.with_label_order(&order)
}

/// The labels by first appearance, except that 1 goes before −1 if there are no others.
fn label_order(classes: &[i32]) -> Vec<i32> {
    let mut seen = HashSet::new();
    let order: Vec<i32> = classes.iter().copied().filter(|&label| seen.insert(label)).collect();
    if order == [-1, 1] { vec![1, -1] } else { order }
}
