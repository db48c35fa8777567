//! The two-sample test.

use pyo3::prelude::*;
use rkbs_kernel::kernels::AnyKernel;
use rkbs_kernel::space::AnySpace;
use rkbs_solver::two_sample::{Part, TwoSampleTest};

use crate::job::run;
use crate::model::messages;
use crate::points::PyPoints;

/// The SPEC, whether it names a space, the distance, its error and the p-value.
type Figures = (String, bool, f64, f64, f64);

/// The distance, its error, the p-value, whether to reject, the parts and the warnings.
#[derive(IntoPyObject)]
pub struct Outcome(f64, f64, f64, bool, Vec<Figures>, Vec<(bool, String)>);

fn figures(part: &Part) -> Figures {
    let found = part.measurement();
    (part.name().into(), part.is_space(), found.distance(), found.error(), part.p_value())
}

#[pyfunction]
pub fn two_sample_test(
    samples: [Bound<'_, PyPoints>; 2],
    kernels: Vec<String>,
    spaces: Vec<String>,
    permutations: usize,
    alpha: f64,
    seed: u64,
) -> PyResult<Outcome> {
    let [a, b] = samples.each_ref().map(|sample| sample.get().0.clone());
    run(samples[0].py(), move |stop| {
        let mut test = TwoSampleTest::combined().permutations(permutations).alpha(alpha).seed(seed);
        for kernel in kernels {
            test = test.kernel(kernel.parse::<AnyKernel>()?);
        }
        for space in spaces {
            test = test.space(space.parse::<AnySpace>()?);
        }
        let found = test.observer(stop).run(&a, &b)?;
        let (parts, warnings) = (found.parts().iter().map(figures), messages(found.warnings()));
        let (distance, error) = (found.distance(), found.error());
        Ok(Outcome(distance, error, found.p_value(), found.reject(), parts.collect(), warnings))
    })
}
