//! Nodes drawn from a measure through randomised Sobol points.

use std::f64::consts::PI;

use rayon::prelude::*;

use super::integral::Integral;
use super::peak::Peak;
use super::sobol::{LENGTH, Sobol, normal_quantile};
use super::tilted::Mixture;
use crate::space::family::Family;
use crate::space::nodes::{Check, Reach, check_size};
use crate::space::{Nodes, Region};
use crate::{Points, Result, ensure};

const REPLICATES: usize = 16;

/// The most nodes that can be sampled.
pub const MAX_SAMPLED: usize = REPLICATES * LENGTH;

pub(super) fn nodes(integral: &Integral, region: Option<&Region>, count: f64) -> Result<Nodes> {
    let Integral { family, request, .. } = *integral;
    let features = request.features;
    let most = MAX_SAMPLED;
    ensure!(count <= most as f64, Limit, "{count} sampled nodes are past the limit of {most}");
    check_size(count, features)?;
    let count = count as usize;
    let replicated = request.wants_error_estimate();
    let sequences = if replicated { REPLICATES.min(count) } else { count.div_ceil(LENGTH) };

    let (mut mass, mut reach) = (1.0, Reach::Everywhere);
    let law = match (family, region) {
        (Family::Mgf | Family::MgfGaussian, _) => Law::Tilted(Mixture::new(integral)),
        (Family::Twinpeak, Some(region)) => {
            let margin = integral.twinpeak_margin(1.0);
            let cover = region.widened(features, |_| margin)?;
            mass = (0..features).map(|feature| cover.extent(feature)).product();
            reach = Reach::Grid(vec![margin + 30.0; features]);
            Law::Box(cover)
        }
        _ => {
            // By this distance the kernel is smaller than the noise of sampling it.
            reach = Reach::Sampled(if family == Family::Sinc { 32.0 } else { 8.0 });
            match replicated.then(|| Peak::new(integral)).flatten() {
                Some(peak) => Law::Peaked(family, peak),
                None => Law::Fourier(family),
            }
        }
    };

    let dimensions = law.dimensions(features);
    let sobol = Sobol::new(sequences, dimensions, request.seed());
    let mut values = vec![0.0; count * features];
    values.par_chunks_mut(features).enumerate().for_each_init(
        || vec![0.0; dimensions],
        |uniform, (index, node)| {
            sobol.point(index, uniform);
            law.draw(uniform, node);
        },
    );
    let offsets = match &law {
        Law::Tilted(mixture) => values
            .par_chunks(features)
            .map(|node| -mixture.log_density(node) / integral.q)
            .collect(),
        _ => Vec::new(),
    };
    // Each sequence has the same total weight, also when their lengths differ by one.
    let length = |index: usize| (count - index % sequences).div_ceil(sequences);
    let weight = |(index, node): (usize, &[f64])| {
        let ratio = if let Law::Peaked(_, peak) = &law { peak.weight(node) } else { mass };
        ratio / (sequences * length(index)) as f64
    };
    let weights = values.par_chunks(features).enumerate().map(weight).collect();
    let nodes = Nodes::new(Points::from_vec(values, features)?, weights)?;
    let check = if replicated { Check::Replicates(sequences) } else { Check::Unknown };
    Ok(Nodes { offsets, check, reach, ..nodes })
}

enum Law {
    Fourier(Family),
    Peaked(Family, Peak),
    Tilted(Mixture),
    Box(Region),
}

impl Law {
    /// How many uniform numbers make one node.
    fn dimensions(&self, features: usize) -> usize {
        match self {
            Self::Fourier(Family::Matern { nu }) => features + (2.0 * nu) as usize,
            Self::Fourier(Family::SparseRbf { order }) => 1 + 2 * features.min(*order),
            Self::Peaked(family, _) => 1 + Self::Fourier(*family).dimensions(features),
            Self::Tilted(_) => features + 1,
            _ => features,
        }
    }

    fn draw(&self, uniform: &mut [f64], node: &mut [f64]) {
        let family = match self {
            Self::Fourier(family) => *family,
            Self::Peaked(family, peak) => {
                let (choice, rest) = (2.0 * uniform[0], &mut uniform[1..]);
                return match choice < 1.0 {
                    true => peak.draw(choice, rest, node),
                    false => Self::Fourier(*family).draw(rest, node),
                };
            }
            Self::Tilted(mixture) => return mixture.draw(uniform, node),
            Self::Box(cover) => {
                for (feature, (value, uniform)) in node.iter_mut().zip(uniform).enumerate() {
                    *value = cover.bounds(feature).0 + *uniform * cover.extent(feature);
                }
                return;
            }
        };
        if let Family::SparseRbf { .. } = family {
            return draw_sparse(uniform, node);
        }
        let (mixing, uniform) = uniform.split_at_mut(uniform.len() - node.len());
        // t and −t carry the same information, so half of the law is covered twice as finely.
        uniform[0] = (1.0 + uniform[0]) / 2.0;
        let squares = mixing.iter().map(|&u| normal_quantile((1.0 + u) / 2.0).powi(2));
        let stretch = match mixing.len() {
            0 => 1.0,
            freedom => (freedom as f64 / squares.sum::<f64>()).sqrt(),
        };
        for (value, &mut u) in node.iter_mut().zip(uniform) {
            *value = match family {
                Family::Sinc => PI * (2.0 * u - 1.0),
                _ => stretch * normal_quantile(u),
            };
        }
    }
}

/// Picks how many coordinates are used, then each of them and its normal value.
fn draw_sparse(uniform: &[f64], node: &mut [f64]) {
    let pairs = uniform[1..].chunks(2);
    let size = 1 + (uniform[0] * pairs.len() as f64) as usize;
    let mut taken: Vec<usize> = Vec::with_capacity(size);
    for pair in pairs.take(size) {
        let rank = (pair[0] * (node.len() - taken.len()) as f64) as usize;
        let feature =
            taken.iter().fold(rank, |feature, &used| feature + usize::from(used <= feature));
        node[feature] =
            normal_quantile(if taken.is_empty() { (1.0 + pair[1]) / 2.0 } else { pair[1] });
        taken.insert(taken.partition_point(|&used| used < feature), feature);
    }
}
