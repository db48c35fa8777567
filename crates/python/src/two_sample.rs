//! The two-sample test.

use pyo3::prelude::*;
use rkbs_kernel::kernels::AnyKernel;
use rkbs_kernel::space::AnySpace;
use rkbs_solver::two_sample::{Part, TwoSampleTest};

use crate::job::run;
use crate::model::messages;
use crate::points::PyPoints;

/// The arguments of `rkbs.two_sample_test`, checked for their types.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Plan {
    kernels: Vec<String>,
    spaces: Vec<String>,
    permutations: usize,
    alpha: f64,
    scale: String,
    tolerance: Option<f64>,
    seed: u64,
}

/// The fields of an `rkbs.TwoSamplePart`, by name.
#[derive(IntoPyObject)]
struct Figures {
    kernel: Option<String>,
    space: Option<String>,
    distance: f64,
    error: f64,
    p_value: f64,
    nodes: Option<usize>,
    unbiased_square: Option<f64>,
    injective: Option<bool>,
}

/// The p-value, whether to reject, the most significant part, all parts and the warnings.
#[derive(IntoPyObject)]
pub struct Outcome(f64, bool, Figures, Vec<Figures>, Vec<(bool, String)>);

fn figures(part: &Part) -> Figures {
    let found = part.measurement();
    Figures {
        kernel: (!part.is_space()).then(|| part.spec().into()),
        space: part.is_space().then(|| part.spec().into()),
        distance: found.distance(),
        error: found.error(),
        p_value: part.p_value(),
        nodes: found.nodes(),
        unbiased_square: found.unbiased_square(),
        injective: part.is_injective(),
    }
}

#[pyfunction]
pub fn two_sample_test(samples: [Bound<'_, PyPoints>; 2], plan: Plan) -> PyResult<Outcome> {
    let [a, b] = samples.each_ref().map(|sample| sample.get().0.clone());
    run(samples[0].py(), move |stop| {
        let test = TwoSampleTest::combined().permutations(plan.permutations).alpha(plan.alpha);
        let test = plan.tolerance.into_iter().fold(test, TwoSampleTest::tolerance);
        let mut test = test.scaling(plan.scale.parse()?).seed(plan.seed);
        for kernel in plan.kernels {
            test = test.kernel(kernel.parse::<AnyKernel>()?);
        }
        for space in plan.spaces {
            test = test.space(space.parse::<AnySpace>()?);
        }
        let found = test.observer(stop).run(&a, &b)?;
        let (best, parts) = (figures(found.most_significant()), found.parts().iter().map(figures));
        let warnings = messages(found.warnings());
        Ok(Outcome(found.p_value(), found.reject(), best, parts.collect(), warnings))
    })
}
