//! The table model: a kernel that is learned from the rows, and one exact fit with it.
//!
//! The crate `rkbs-recipe` learns the kernel. Here the model is first *rehearsed*: learned from
//! scratch without some rows, whose answers then score it, and correct its C and its
//! probabilities.

mod course;
mod fields;
mod fitter;
mod link;
mod parts;
mod rehearsal;
mod score;

pub(crate) use course::{Aim, Course, without_lone_targets};
pub(crate) use fitter::Goal;
pub(crate) use rehearsal::HeldOut;
use rkbs_kernel::space::SharedSpace;
use rkbs_kernel::{Point, Result, ensure};

use self::fitter::{Fitter, Studied};
use self::rehearsal::rehearse;
use crate::model::{Functions, TableFunctions};
use crate::svm::learned::Learned;
use crate::training::{Options, Training};

/// A fit holds about a dozen numbers for each row and class.
const MOST_COEFFICIENTS: usize = 1 << 25;

/// Learns the functions, and tells the C that they were fitted with. `class_factors` are what errors
/// on each class cost.
pub(crate) fn learn(
    space: &SharedSpace,
    course: &Course,
    training: &Training<Point>,
    goal: Goal,
    class_factors: &[f64],
    options: &Options,
) -> Result<(Learned<'static>, f64, HeldOut)> {
    if let Aim::Classes { count, .. } = course.aim {
        let rows = course.len();
        ensure!(
            rows.saturating_mul(count) <= MOST_COEFFICIENTS,
            Limit,
            "{rows} rows of {count} classes are past the table model's limit of {MOST_COEFFICIENTS} \
             rows × classes",
            hint = "use a kernel"
        );
    }
    let (features, encoder) = (training.points(), training.scaler.encoder());
    let study = || Studied::new(course, features, encoder, goal.p, options);
    let (studied, advice) = rayon::join(study, || rehearse(course, goal, options));
    let (studied, advice) = (studied?, advice?);

    let gram = studied.kernel.bind(features)?;
    let c = studied.penalty(course, goal) * advice.factor;
    let watch = |gap| options.control.report(0, 1, gap);
    let mut fitter = Fitter::new(&*gram, course, goal, options, options.cache_bytes())?;
    let (mut functions, solves) = fitter.fit(c, &watch)?;
    advice.link.apply(&mut functions);

    let sum = parts::describe(space, &studied.kernel, features);
    let functions = TableFunctions::new(studied.kernel, training, &functions, class_factors, sum);
    let functions = Functions::Table(Box::new(functions));
    Ok((Learned { functions, solves, warnings: Vec::new(), scorer: None }, c, advice.held_out))
}
