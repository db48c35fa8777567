//! What to learn, and how.

use std::fmt;

use clap::Args;
use rkbs::data::Label;
use rkbs::kernel::AnyKernel;
use rkbs::space::AnySpace;
use rkbs::{Method, Result, Scaling};
use rkbs_kernel::{check, ensure};

/// What a model is built on.
#[derive(Clone)]
pub enum Basis {
    /// Kernel values, in the Hilbert way.
    Kernel(AnyKernel),
    /// The norm of a Banach space.
    Space(AnySpace),
}

impl fmt::Display for Basis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Kernel(kernel) => kernel.fmt(f),
            Self::Space(space) => space.fmt(f),
        }
    }
}

/// One kernel or one space.
#[derive(Args, Clone)]
#[command(next_help_heading = "Learning")]
pub struct BasisOptions {
    /// rbf, linear, poly, sigmoid, laplacian, matern, sinc, radial-sinc, mgf, mgf-gaussian,
    /// twinpeak or precomputed, with parameters as in rbf:gamma=0.5 [default: rbf]
    #[arg(long, value_name = "SPEC")]
    pub kernel: Option<AnyKernel>,
    /// Learn in a Banach space: rbf, laplacian, matern, sinc, mgf, mgf-gaussian, twinpeak or
    /// linear, with parameters as in rbf:sigma=1,p=1.2
    #[arg(long, value_name = "SPEC", conflicts_with = "kernel")]
    pub space: Option<AnySpace>,
}

impl BasisOptions {
    /// The one that was given, or the default kernel.
    pub fn basis(&self) -> Basis {
        let kernel = || Basis::Kernel(self.kernel.clone().unwrap_or_default());
        self.space.clone().map_or_else(kernel, Basis::Space)
    }
}

/// The options of every command that fits models. One that was not given is `None`.
#[derive(Args, Clone)]
#[command(next_help_heading = "Learning")]
pub struct TrainOptions {
    /// svc, nu-svc, svr, nu-svr, one-class, parzen or parzen-density
    #[arg(long, default_value_t = Method::Svc)]
    pub method: Method,
    /// The penalty on errors, for svc, svr and nu-svr [default: 1]
    #[arg(short = 'C', value_name = "C")]
    pub c: Option<f64>,
    /// Allow no training error, and fail if the classes overlap
    #[arg(long, conflicts_with = "c")]
    pub hard_margin: bool,
    /// The bound on the share of errors, for nu-svc, nu-svr and one-class [default: 0.5]
    #[arg(long)]
    pub nu: Option<f64>,
    /// The error that costs nothing, for svr [default: 0.1]
    #[arg(long)]
    pub epsilon: Option<f64>,
    /// none, standard or minmax; kept in the model [default: none, but standard in tune and compare]
    #[arg(long, value_name = "SCALING")]
    pub scale: Option<Scaling>,
    /// Calibrate probabilities for predict --probability, or find the noise scale of a regression
    #[arg(long)]
    pub probability: bool,
    /// balanced, or LABEL=WEIGHT; repeat it, or separate with commas
    #[arg(long, value_name = "WEIGHTS", value_parser = class_weights)]
    pub class_weight: Vec<ClassWeights>,
    /// The name of a column that says how much each row counts
    #[arg(long, value_name = "NAME")]
    pub weight_column: Option<String>,
    /// The gap at which the solver stops [default: 0.001]
    #[arg(long)]
    pub tol: Option<f64>,
    /// The most solver steps for each pair of classes [default: 30 million, and 300 per row]
    #[arg(long, value_name = "N")]
    pub max_iter: Option<u64>,
    /// The most megabytes of kernel values to keep
    #[arg(long, value_name = "MB", default_value_t = 1000.0)]
    pub cache_mb: f64,
    /// The seed of whatever is random: folds and sampled nodes
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
}

impl TrainOptions {
    /// The gap at which the solver stops.
    pub fn tolerance(&self) -> f64 {
        self.tol.unwrap_or(1e-3)
    }

    /// Refuses an option that the method would ignore, and a value out of range, before any
    /// data is read.
    pub fn check(&self, basis: &Basis) -> Result<()> {
        use Method::{NuSvc, NuSvr, OneClass, Parzen, ParzenDensity, Svc, Svr};
        let (method, solvers) = (self.method, &[Svc, NuSvc, Svr, NuSvr, OneClass]);
        let is_banach = matches!(basis, Basis::Space(_));
        let options: [(&str, bool, &[Method]); 9] = [
            ("--space", is_banach, &[Svc, Parzen]),
            ("-C", self.c.is_some(), &[Svc, Svr, NuSvr]),
            ("--hard-margin", self.hard_margin, &[Svc]),
            ("--nu", self.nu.is_some(), &[NuSvc, NuSvr, OneClass]),
            ("--epsilon", self.epsilon.is_some(), &[Svr]),
            ("--probability", self.probability, &[Svc, NuSvc, Svr, NuSvr, OneClass, ParzenDensity]),
            ("--class-weight", !self.class_weight.is_empty(), &[Svc, NuSvc, ParzenDensity]),
            ("--tol", self.tol.is_some() && !is_banach, solvers),
            ("--max-iter", self.max_iter.is_some(), solvers),
        ];
        for (option, is_given, methods) in options {
            ensure!(
                !is_given || methods.contains(&method),
                Parameter,
                "{option} does not apply to --method {method}; it is for {}",
                Vec::from_iter(methods.iter().map(Method::to_string)).join(", ")
            );
        }
        ensure!(
            !(self.hard_margin && is_banach),
            Parameter,
            "--hard-margin does not apply to --space; use a large -C"
        );
        if let Some(nu) = self.nu {
            let holds = nu > 0.0 && nu <= 1.0;
            ensure!(holds, Parameter, "--nu must be above 0 and at most 1, but is {nu:?}");
        }
        ensure!(self.max_iter != Some(0), Parameter, "--max-iter must be positive, but is 0");
        ensure!(
            self.c != Some(f64::INFINITY),
            Parameter,
            "C must be finite, but is inf; --hard-margin allows no error"
        );
        self.c.map_or(Ok(()), |c| check::positive("C", c))?;
        self.epsilon.map_or(Ok(()), |epsilon| check::non_negative("--epsilon", epsilon))?;
        check::positive("--tol", self.tolerance())?;
        check::non_negative("--cache-mb", self.cache_mb)
    }
}

/// One use of `--class-weight`.
#[derive(Clone, Default)]
pub struct ClassWeights {
    pub balanced: bool,
    pub factors: Vec<(Label, f64)>,
}

/// A comma ends an entry only after its weight, so a label may hold commas.
fn class_weights(text: &str) -> Result<ClassWeights> {
    let (mut weights, mut entry) = (ClassWeights::default(), String::new());
    for piece in text.split_inclusive(',') {
        entry += piece;
        let whole = entry.trim_end_matches(',').trim();
        let weighted = whole.rsplit_once('=');
        if whole == "balanced" {
            weights.balanced = true;
        } else if let Some((label, Ok(weight))) = weighted.map(|(a, b)| (a, b.trim().parse())) {
            let label = Label::new(label.trim());
            check::non_negative(&format!("the weight of class {label:?}"), weight)?;
            weights.factors.push((label, weight));
        } else {
            continue;
        }
        entry.clear();
    }
    let is_whole = entry.is_empty() && !text.is_empty();
    ensure!(is_whole, Parameter, "{entry:?} is neither balanced nor LABEL=WEIGHT, as in spam=2.5");
    Ok(weights)
}
