//! The table model: a kernel that is learned from the rows, and one exact fit with it.
//!
//! The crate `rkbs-recipe` learns the kernel. Here the model is first *rehearsed*: learned from
//! scratch without some rows, whose answers then score it, and correct its C and its
//! probabilities.

pub(crate) mod cells;
mod course;
mod fields;
mod fitter;
mod link;
mod parts;
mod rehearsal;
mod score;

pub(crate) use course::{Aim, Course, lone_targets_warning, without_lone_targets};
pub(crate) use fitter::Goal;
pub(crate) use rehearsal::{Advice, splits};
use rkbs_kernel::space::SharedSpace;
use rkbs_kernel::{Point, Result, ensure};

use self::fitter::{Fitter, Studied};
use self::rehearsal::rehearse;
use crate::Solve;
use crate::model::TableFunctions;
use crate::training::{Options, Training};

/// A fit holds about a dozen numbers for each row and class.
const MOST_COEFFICIENTS: usize = 1 << 25;

/// Refuses a table that is past the limit, if so many of its rows are fitted at once.
pub(crate) fn check_size(rows: usize, classes: usize) -> Result<()> {
    ensure!(
        rows.saturating_mul(classes) <= MOST_COEFFICIENTS,
        Limit,
        "{rows} rows of {classes} classes are past the table model's limit of {MOST_COEFFICIENTS} \
         rows × classes",
        hint = "use a kernel"
    );
    Ok(())
}

/// The functions of a table model before they are linked, and how they came about.
pub(crate) struct Fitted {
    pub functions: TableFunctions,
    pub solves: Vec<Solve>,
    pub c: f64,
    pub advice: Advice,
}

/// Learns the kernel, and fits all rows at once.
pub(crate) fn learn(
    space: &SharedSpace,
    course: &Course,
    training: &Training<Point>,
    goal: Goal,
    options: &Options,
) -> Result<Fitted> {
    let (features, encoder) = (training.points(), training.scaler.encoder());
    let study = || Studied::new(course, features, encoder, goal.p, options);
    let (studied, advice) = rayon::join(study, || rehearse(course, goal, options));
    let (studied, advice) = (studied?, advice?);

    let gram = studied.kernel.bind(features)?;
    let c = studied.penalty(course, goal) * advice.factor;
    let watch = |gap| options.control.report(0, 1, gap);
    let mut fitter = Fitter::new(&*gram, course, goal, options, options.cache_bytes())?;
    let (functions, solves) = fitter.fit(c, &watch)?;
    let sum = parts::describe(space, &studied.kernel, features);
    let functions = TableFunctions::new(studied.kernel, training, &functions, sum);
    Ok(Fitted { functions, solves, c, advice })
}
