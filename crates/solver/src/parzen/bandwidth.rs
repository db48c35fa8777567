//! The width of a density estimate, where none is given.

use rkbs_kernel::{Batch, Input, Result, Scale, ScaleKind, SharedKernel};

/// Wider data is taken to lie near this many dimensions. With all of them the rule would leave each
/// row to its nearest neighbour, and every kernel value would underflow.
const MOST_DIMENSIONS: usize = 20;

/// Fills in an open scale by Scott's rule: a standard deviation times rows^(−1 / (features + 4)).
pub(super) fn with_scotts_rule<T: Input>(
    kernel: &SharedKernel<T>,
    x: &Batch<T>,
) -> Result<SharedKernel<T>> {
    let Some(Scale { name, kind, value: Some(usual) }) = kernel.open_scale(x)? else {
        return Ok(kernel.clone());
    };
    let dimensions = x.features().clamp(1, MOST_DIMENSIONS) as f64;
    // The square of the usual length is half the sum of the features' variances.
    let squared_ratio = 2.0 / dimensions * (x.len() as f64).powf(-2.0 / (dimensions + 4.0));
    let value = match kind {
        ScaleKind::Length => usual * squared_ratio.sqrt(),
        ScaleKind::SumDivisor => usual * squared_ratio,
        ScaleKind::Gamma | ScaleKind::SumFactor => usual / squared_ratio,
        ScaleKind::DotFactor => usual,
    };
    kernel.with_parameter(name, value)
}
