//! From the probabilities within pairs of classes to one probability per class.
//!
//! This is the second method of Wu, Lin and Weng (2004): with r(i, j) the probability of i within
//! its pair with j, minimise Σ (r(j, i) p(i) − r(i, j) p(j))² = pᵀQp over all p that sum to one.

use crate::class::pairs;

/// Fills `p` from the probability of the later class of each pair. Sweeps over the classes until
/// all entries of Qp lie within `tolerance` / classes of pᵀQp, as they do at the optimum.
pub(crate) fn couple(mut later: impl Iterator<Item = f64>, tolerance: f64, p: &mut [f64]) {
    let classes = p.len();
    if classes == 2 {
        p[1] = later.next().unwrap_or(0.5);
        p[0] = 1.0 - p[1];
        return;
    }
    let mut q = vec![0.0; classes * classes];
    for ((first, second), r) in pairs(classes).zip(later) {
        q[first * classes + first] += r * r;
        q[second * classes + second] += (1.0 - r) * (1.0 - r);
        q[first * classes + second] = -r * (1.0 - r);
        q[second * classes + first] = -r * (1.0 - r);
    }
    p.fill(1.0 / classes as f64);
    let mut slopes = vec![0.0; classes];
    for _ in 0..classes.max(100) {
        slopes.iter_mut().zip(q.chunks_exact(classes)).for_each(|(out, row)| *out = dot(row, p));
        let mut form = dot(&slopes, p);
        if slopes.iter().all(|slope| (slope - form).abs() < tolerance / classes as f64) {
            return;
        }
        // Within a sweep p is left unnormalised: `slopes` is Qp and `form` is pᵀQp for that p.
        let mut total = 1.0;
        for (class, row) in q.chunks_exact(classes).enumerate() {
            let change = (form / total - slopes[class]) / row[class];
            form += change * (change * row[class] + 2.0 * slopes[class]);
            slopes.iter_mut().zip(row).for_each(|(slope, entry)| *slope += change * entry);
            (p[class], total) = (p[class] + change, total + change);
        }
        p.iter_mut().for_each(|share| *share /= total);
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn consistent_pairs_give_back_their_source() {
        let source = [0.5, 0.001, 0.2, 0.049, 0.25];
        let later =
            pairs(5).map(|(first, second)| source[second] / (source[first] + source[second]));
        let mut p = [0.0; 5];
        couple(later, 1e-10, &mut p);
        assert!(p.iter().zip(source).all(|(p, source)| (p - source).abs() < 1e-9), "{p:?}");
    }
}
