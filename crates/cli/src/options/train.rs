//! What to learn, and how.

use clap::Args;
use rkbs::data::{Label, Task};
use rkbs::kernel::AnyKernel;
use rkbs::selection::Threshold;
use rkbs::space::AnySpace;
use rkbs::{Loss, Method, Result, Scaling};
use rkbs_kernel::{check, ensure};
use rkbs_solver::Basis;

pub const PLAIN: &str = "A plain model, in place of the table model";
const SOLVING: &str = "Solving";

/// One method, with one kernel or one space.
#[derive(Args, Clone)]
#[command(next_help_heading = PLAIN)]
pub struct MethodOptions {
    /// svc, nu-svc, svr, nu-svr, one-class, parzen or parzen-density [default: svc, or svr if the
    /// label holds quantities]
    #[arg(long)]
    pub method: Option<Method>,
    /// rbf, linear, poly, sigmoid, laplacian, manhattan, matern, chi2, intersection, sinc, radial-sinc,
    /// mgf, mgf-gaussian, twinpeak or precomputed, with parameters as in rbf:gamma=0.5 [default: rbf]
    #[arg(long, value_name = "SPEC")]
    pub kernel: Option<AnyKernel>,
    /// Learn in a Banach space: table, rbf, laplacian, matern, sinc, mgf, mgf-gaussian, twinpeak or
    /// linear, with parameters as in rbf:sigma=1,p=1.2; table is the table model
    #[arg(long, value_name = "SPEC", conflicts_with = "kernel")]
    pub space: Option<AnySpace>,
}

impl MethodOptions {
    /// Whether none of them was given.
    pub fn is_open(&self) -> bool {
        self.method.is_none() && self.kernel.is_none() && self.space.is_none()
    }

    /// The one that was given, or the default kernel.
    pub fn basis(&self) -> Basis {
        self.space
            .clone()
            .map_or_else(|| self.kernel.clone().unwrap_or_default().into(), Basis::from)
    }
}

/// The options of every command that fits models. One that was not given is `None`.
#[derive(Args, Clone)]
#[command(next_help_heading = "The job")]
pub struct TrainOptions {
    /// classify or regress [default: judged from the label]
    #[arg(long)]
    pub task: Option<Task>,
    /// Judge by new patients, customers or the like, as this column names them; it is no feature
    #[arg(long, value_name = "COLUMN")]
    pub group: Option<String>,
    /// Judge by later rows, in the order of this column of dates or numbers
    #[arg(long, value_name = "COLUMN")]
    pub time: Option<String>,
    /// Of two classes, the one that is looked for [default: the rarer]
    #[arg(long, value_name = "LABEL")]
    pub positive: Option<String>,
    /// Choose where two classes part, on held-out rows, and save it: for the best f1, mcc,
    /// balanced-accuracy or accuracy, or for a share as in top=5%, precision=0.9 or recall=0.8
    #[arg(long, value_name = "GOAL")]
    pub threshold: Option<Threshold>,
    /// balanced, or LABEL=WEIGHT; repeat it, or separate with commas
    #[arg(long, value_name = "WEIGHTS", value_parser = class_weights)]
    pub class_weight: Vec<ClassWeights>,
    /// The name of a column that says how much each row counts
    #[arg(long, value_name = "NAME")]
    pub weight_column: Option<String>,
    /// For classes hinge, squared-hinge or logistic; for quantities epsilon, squared, huber or
    /// quantile:q=0.9 [default: the table model has logistic or squared; else hinge or epsilon]
    #[arg(long, value_name = "SPEC")]
    pub loss: Option<Loss>,

    /// The penalty on errors [default: the table model chooses; else 1, or with the epsilon or
    /// quantile loss the targets' spread]
    #[arg(short = 'C', value_name = "C", help_heading = SOLVING)]
    pub c: Option<f64>,
    /// Fit cells of about N nearby rows, each exactly, in time linear in the rows [default: for the
    /// table model 6000, past 40,000 rows]
    #[arg(long, value_name = "N", help_heading = SOLVING)]
    pub cell_rows: Option<usize>,
    /// The gap at which the solver stops [default: 0.001; for svr and nu-svr, times the targets'
    /// spread; for a kernel with a smooth loss 1e-6]
    #[arg(long, help_heading = SOLVING)]
    pub tol: Option<f64>,
    /// The most solver steps for each pair of classes [default: 30 million, and 300 per row]
    #[arg(long, value_name = "N", help_heading = SOLVING)]
    pub max_iter: Option<u64>,
    /// The most megabytes of kernel values to keep [default: 1000, or a fifth of the memory if less]
    #[arg(long, value_name = "MB", help_heading = SOLVING)]
    pub cache_mb: Option<f64>,
    /// The seed of whatever is random: folds, sampled nodes and the table model's batches
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = SOLVING)]
    pub seed: u64,

    /// none, standard or minmax; kept in the model [default: standard for a table, unless the SPEC
    /// gives its own width]
    #[arg(long, value_name = "SCALING", help_heading = PLAIN)]
    pub scale: Option<Scaling>,
    /// Allow no training error, and fail if the classes overlap
    #[arg(long, conflicts_with = "c", help_heading = PLAIN)]
    pub hard_margin: bool,
    /// The bound on the share of errors, for nu-svc, nu-svr and one-class [default: 0.5, or for
    /// one-class 0.05]
    #[arg(long, help_heading = PLAIN)]
    pub nu: Option<f64>,
    /// The error that costs nothing, for svr [default: a tenth of the targets' spread]
    #[arg(long, help_heading = PLAIN)]
    pub epsilon: Option<f64>,
    /// Calibrate probabilities for predict --probability, or a regression for predict --interval;
    /// the table model always has them
    #[arg(long, help_heading = PLAIN)]
    pub probability: bool,
    /// With the linear kernel, fit each class against the rest, and keep only the weights
    #[arg(long, help_heading = PLAIN)]
    pub one_vs_rest: bool,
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
            check::non_negative(format!("the weight of class {label:?}"), weight)?;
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
