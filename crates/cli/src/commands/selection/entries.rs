//! What `rkbs compare` compares.

use clap::parser::ValueSource;
use clap::{ArgAction, ArgMatches, Args, Command, FromArgMatches};
use rkbs::kernel::AnyKernel;
use rkbs::{Method, Result};
use rkbs_kernel::ensure;
use rkbs_kernel::space::AnySpace;
use rkbs_solver::Plan;

use crate::options::{Basis, TrainOptions};

const MOST_ENTRIES: usize = 200;

const KERNELS: [&str; 6] =
    ["linear", "poly:degree=3,coef0=1", "rbf", "laplacian", "matern", "sinc"];

/// The options of `train`, with a `--method` that may be repeated.
pub struct MethodOptions {
    /// Empty if none was given.
    methods: Vec<Method>,
    pub shared: TrainOptions,
}

impl Args for MethodOptions {
    fn augment_args(command: Command) -> Command {
        TrainOptions::augment_args(command).mut_arg("method", |method| {
            let help = "svc, nu-svc, parzen or parzen-density, or else svr or nu-svr; repeat it, or \
                        separate with commas";
            method.action(ArgAction::Append).value_delimiter(',').help(help)
        })
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for MethodOptions {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let is_given = matches.value_source("method") == Some(ValueSource::CommandLine);
        let methods = matches.get_many("method").filter(|_| is_given).into_iter().flatten();
        let shared = TrainOptions::from_arg_matches(matches)?;
        Ok(Self { methods: methods.copied().collect(), shared })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|parsed| *self = parsed)
    }
}

/// Any number of kernels, spaces and methods.
#[derive(Args)]
#[command(next_help_heading = "Learning")]
pub struct Entries {
    /// A kernel to compare, as for train; repeat it for each [default: linear, poly, rbf, laplacian,
    /// matern and sinc]
    #[arg(long, value_name = "SPEC")]
    kernel: Vec<AnyKernel>,
    /// A Banach space to compare, such as rbf:p=1.5; repeat it for each [default: table, unless
    /// a kernel is given]
    #[arg(long, value_name = "SPEC")]
    space: Vec<AnySpace>,
    #[command(flatten)]
    pub options: MethodOptions,
}

impl Entries {
    /// Every method with every kernel, and with every space that it can learn in.
    pub fn list(&self) -> Result<Vec<(Method, Basis)>> {
        let MethodOptions { methods, shared } = &self.options;
        let kernels = self.kernel.iter().cloned().map(Basis::from);
        let mut bases = Vec::from_iter(kernels.chain(self.space.iter().cloned().map(Basis::from)));
        let is_bare = bases.is_empty() && methods.is_empty();
        let is_default = bases.is_empty();
        if is_default {
            bases = KERNELS
                .iter()
                .map(|spec| spec.parse::<AnyKernel>().map(Basis::from))
                .collect::<Result<_>>()?;
            bases.push(AnySpace::table().into());
        }
        let methods = if methods.is_empty() { &[shared.method] } else { &methods[..] };
        ensure!(
            methods.iter().all(|&method| method.target_kind() == shared.method.target_kind()),
            Parameter,
            "--method names both a classifier and a regression or one-class, whose scores cannot be compared"
        );
        let mut entries = Vec::new();
        for basis in &bases {
            let is_signed = !basis.properties().is_non_negative;
            let is_possible = |method| Plan { method, ..shared.plan(basis) }.is_possible();
            let suits = |method: &&Method| match basis {
                Basis::Space(_) => is_possible(**method),
                Basis::Kernel(_) => !(is_default && is_signed && **method == Method::ParzenDensity),
            };
            // Among several methods, an option need not apply to all.
            if is_default && !methods.iter().any(|&method| is_possible(method)) {
                continue;
            }
            if methods.len() == 1 || !methods.iter().any(|method| suits(&method)) {
                shared.plan(basis).check()?;
            }
            entries.extend(methods.iter().filter(suits).map(|&method| (method, basis.clone())));
        }
        if is_bare {
            let rbf = Basis::from(AnyKernel::default());
            entries.extend(
                [Method::Parzen, Method::ParzenDensity].map(|method| (method, rbf.clone())),
            );
        }
        let count = entries.len();
        ensure!(
            count <= MOST_ENTRIES,
            Limit,
            "{count} entries are past the limit of {MOST_ENTRIES}"
        );
        Ok(entries)
    }
}
