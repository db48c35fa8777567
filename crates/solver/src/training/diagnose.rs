//! Noticing data and kernels that will disappoint.

use rkbs_kernel::conformance::{
    ASYMMETRY_REMEDY, KernelSample, Symmetry, evenly_spaced, precomputed_symmetry,
};
use rkbs_kernel::gram::{Gram, Packed, Targets, bind};
use rkbs_kernel::{Batch, Definiteness, Input, Points, Result, SharedKernel, error, standardise};

use crate::scale::columns;
use crate::{Warning, WarningKind};

fn some_sources(len: usize, most: usize) -> Vec<u32> {
    evenly_spaced(len, most).into_iter().map(|row| row as u32).collect()
}

/// Warns when one feature's range dwarfs another's.
pub(crate) fn uneven_spread_warning(points: &Points) -> Option<Warning> {
    // A sample this large costs little beside the smallest fit on such data.
    let rows =
        if points.is_sparse() { 500 } else { (200_000 / points.features()).clamp(100, 1000) };
    let sample = points.gather(evenly_spaced(points.len(), rows).into_iter());
    let mut ranges: Vec<f64> =
        columns(&sample).iter().map(|column| column.most - column.least).collect();
    ranges.retain(|&range| range > 0.0);
    ranges.sort_by(f64::total_cmp);
    // Among many features, such as pixels or words, a few faint ones are normal.
    let faint =
        if points.is_sparse() { ranges.len().saturating_sub(1) / 2 } else { ranges.len() / 10 };
    let ratio = ranges.last()? / ranges[faint];
    let message = format!(
        "the ranges of the features differ {ratio:.0}-fold, so the widest will drown the others"
    );
    (ratio >= 50.0).then(|| Warning::new(WarningKind::Scaling, message).hint(standardise()))
}

/// Warns when a typical point resembles no other, so that the model can only memorise.
pub(crate) fn narrow_kernel_warning(gram: &dyn Gram, len: usize) -> Option<Warning> {
    let (probes, others) = (some_sources(len, 9), some_sources(len, 4000));
    let block = Packed::<f64>::new(gram, Targets::sources(&others)).block(&probes);
    let is_alone = |(&probe, values): (&u32, &[f64])| {
        let faint = 1e-3 * gram.diagonal(probe).abs();
        others.iter().zip(values).all(|(&other, value)| other == probe || value.abs() < faint)
    };
    let alone =
        probes.iter().zip(block.chunks_exact(others.len())).filter(|&pair| is_alone(pair)).count();
    let message = "the kernel is almost zero between the training points, so the model only \
                   memorises them";
    let warning = Warning::new(WarningKind::Scaling, message).hint(standardise());
    (len > 1 && 2 * alone > probes.len())
        .then(|| warning.hint("widen the kernel (a smaller gamma)"))
}

/// Refuses an asymmetric kernel, and warns of an indefinite one. One that makes no claim is tested
/// on a sample of the inputs. If it is asymmetric only by rounding, `gram` becomes its average with
/// its transpose.
pub(crate) fn check_symmetric_kernel<T: Input>(
    kernel: &SharedKernel<T>,
    inputs: &Batch<T>,
    gram: &mut Box<dyn Gram>,
) -> Result<Vec<Warning>> {
    let sample = |gram: &dyn Gram| {
        let rows = some_sources(inputs.len(), 128);
        let values = Packed::<f64>::new(gram, Targets::sources(&rows)).block(&rows);
        KernelSample::new(rows.into_iter().map(|row| row as usize).collect(), values)
    };
    let mut warnings = Vec::new();
    let is_definite = match kernel.definiteness(inputs.features()) {
        Definiteness::PositiveDefinite => true,
        Definiteness::Indefinite => false,
        Definiteness::Asymmetric => {
            return Err(error!(Parameter, "the kernel is asymmetric", hint = ASYMMETRY_REMEDY));
        }
        _ => {
            let mut values = sample(&**gram)?;
            let is_plain_matrix =
                kernel.known_properties().is_precomputed() && kernel.named().is_some();
            let symmetry = match inputs.points() {
                Some(matrix) if is_plain_matrix => precomputed_symmetry(matrix)?,
                _ => values.symmetry()?,
            };
            if symmetry == Symmetry::Rounded {
                *gram = bind(&kernel.clone().symmetrised(), inputs);
                values = sample(&**gram)?;
                let message = "the kernel is asymmetric as if by rounding, so the fit averaged \
                    K(a, b) and K(b, a)";
                let hint = "give its values with more digits to avoid that";
                warnings.push(Warning::new(WarningKind::Asymmetric, message).hint(hint));
            }
            values.is_positive_semidefinite()
        }
    };
    let message = "the kernel is indefinite, so the solution is a stationary point and may not be \
                   the optimum";
    let hint = "a positive definite kernel such as rbf has no such doubt";
    warnings
        .extend((!is_definite).then(|| Warning::new(WarningKind::Indefinite, message).hint(hint)));
    Ok(warnings)
}
