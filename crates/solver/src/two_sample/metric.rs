//! The kernels and spaces that a test tries.

use std::sync::Arc;

use rkbs_kernel::space::{AnySpace, Exponent, Feature, Parts, Space};
use rkbs_kernel::{Domain, Input, Result, SharedKernel, Width};

#[derive(Clone)]
pub(super) enum Metric<T: Input> {
    Kernel(SharedKernel<T>),
    Space(Arc<dyn Space>),
}

impl<T: Input> Metric<T> {
    /// What is tried when nothing is named, for data with this median distance.
    pub fn defaults(median: f64) -> Result<Vec<Self>> {
        let mut metrics = Vec::new();
        for factor in [0.125, 0.25, 0.5, 1.0, 2.0] {
            for q in [2.0, 4.0, 16.0] {
                let space = AnySpace::rbf(Exponent::from_q(q)?).with_scale(factor * median)?;
                metrics.push(Self::Space(Arc::new(space)));
            }
        }
        Ok(metrics)
    }

    pub fn width(&self) -> Width {
        match self {
            Self::Kernel(kernel) => Width::of(&**kernel),
            Self::Space(space) => space.as_builtin().map_or(Width::Absent, AnySpace::width),
        }
    }

    pub fn domain(&self) -> Domain {
        match self {
            Self::Kernel(kernel) => kernel.known_properties().domain,
            Self::Space(space) => match space.sum_parts() {
                Some(Parts::Given(sum)) => sum.kernel_with(sum.factors()).known_properties().domain,
                _ => Domain::Any,
            },
        }
    }

    pub fn space(&self) -> Option<&Arc<dyn Space>> {
        match self {
            Self::Space(space) => Some(space),
            Self::Kernel(_) => None,
        }
    }
}

/// Groups the Fourier spaces that differ in the exponent alone, by rising q, because their
/// embeddings are the same. Any other metric stands alone.
pub(super) fn groups<T: Input>(metrics: &[Metric<T>]) -> Vec<Vec<usize>> {
    let key = |at: usize| {
        let space = metrics[at]
            .space()?
            .as_builtin()
            .filter(|space| space.feature() == Feature::FOURIER)?;
        Some(space.clone().with_exponent(Exponent::HILBERT))
    };
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for at in 0..metrics.len() {
        match groups.iter_mut().find(|group| key(at).is_some() && key(group[0]) == key(at)) {
            Some(group) => group.push(at),
            None => groups.push(vec![at]),
        }
    }
    let q = |at: &usize| metrics[*at].space().map_or(2.0, |space| space.exponent().q());
    groups.iter_mut().for_each(|group| group.sort_by(|a, b| q(a).total_cmp(&q(b))));
    groups
}
