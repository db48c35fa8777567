//! Probabilities from their logarithms.

/// The probability of each class. Two classes have one value, the logarithm of the later one's odds.
pub(crate) fn softmax(values: &[f64], out: &mut [f64]) {
    let skipped = out.len() - values.len();
    out[..skipped].fill(0.0);
    out[skipped..].copy_from_slice(values);
    let top = out.iter().copied().fold(f64::MIN, f64::max);
    out.iter_mut().for_each(|value| *value = (*value - top).exp());
    let total: f64 = out.iter().sum();
    out.iter_mut().for_each(|value| *value /= total);
}
