//! The kernel before any learning, in which every axis counts alike.

use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rayon::prelude::*;
use rkbs_kernel::gram::{self, Gram};
use rkbs_kernel::kernels::Linear;
use rkbs_kernel::{Points, Result, SharedKernel};

use crate::axis::{Axis, Field};
use crate::kernel::{AxisWeights, DIRECTIONS, TableKernel, Text, Weights};
use crate::placed::{Placed, Rows};

/// The factors of the rough, sharp and smooth parts, that of each text, and the ridge.
const ROUGH: f64 = 0.3;
const SHARP: f64 = 0.1;
const SMOOTH: f64 = 0.3;
const TEXT: f64 = 0.3;
const RIDGE: f64 = 0.3;

/// The axes' weights in the rough, additive and smooth parts, times the mean distance between rows.
const AXIS_WEIGHTS: [f64; 3] = [0.6, 0.36, 0.075];
/// That mean is taken over this many pairs, and counts as no less than this.
const PAIRS: usize = 256;
const LEAST_DISTANCE: f64 = 0.1;

/// With fewer rows for each curve, directions would learn the rows by heart, so there are none.
const ROWS_PER_DIRECTED_CURVE: usize = 100;
/// A direction starts at random within this, over the root of the number of curves.
const DIRECTION_REACH: f64 = 0.17;

/// The kernel, and the rows on its axes.
pub(crate) fn start(
    features: &Points,
    fields: &[Field],
    texts: &[Text],
    random: &mut ChaCha8Rng,
) -> Result<(TableKernel, Rows)> {
    let count = features.len();
    let of_field = |field: &Field| {
        let cells = Vec::from_iter(features.rows().map(|row| field.reading.cell(row)));
        let place = |(axis, rises)| {
            let placed = Placed::new(&axis, &cells);
            ((axis, placed), AxisWeights { rises, ..AxisWeights::default() })
        };
        Vec::from_iter(Axis::of_field(field, cells.clone()).into_iter().map(place))
    };
    let mut all: Vec<_> = fields.par_iter().flat_map_iter(of_field).collect();
    all.sort_by_key(|((axis, _), _)| !axis.is_curve());
    let ((axes, placed), mut weights): ((Vec<_>, Vec<_>), Vec<_>) = all.into_iter().unzip();

    let pairs = [(); PAIRS].map(|()| [(); 2].map(|()| random.random_range(0..count)));
    let mean_distance = |(placed, weights): (&Placed, &AxisWeights)| {
        let distance = placed.distances(weights);
        pairs.iter().map(|&[a, b]| distance(a, b)).sum::<f64>() / PAIRS as f64
    };
    let total = placed.iter().zip(&weights).map(mean_distance).sum::<f64>().max(LEAST_DISTANCE);
    for axis in &mut weights {
        [axis.rough, axis.additive, axis.smooth] = AXIS_WEIGHTS.map(|weight| weight / total);
    }
    let curves = axes.partition_point(Axis::is_curve);
    if curves * ROWS_PER_DIRECTED_CURVE <= count {
        let reach = DIRECTION_REACH / (curves as f64).sqrt();
        for curve in &mut weights[..curves] {
            curve.directions = Some([(); DIRECTIONS].map(|()| random.random_range(-reach..=reach)));
        }
    }

    let bind = |text| {
        let words = TableKernel::words(std::slice::from_ref(text), &[1.0], features)?;
        Ok(gram::bind(&SharedKernel::new(Linear), &words.into()))
    };
    let grams = texts.iter().map(bind).collect::<Result<Vec<Box<dyn Gram>>>>()?;
    let text_weights = grams.iter().map(|text| {
        let squares: f64 = (0..count as u32).map(|row| text.diagonal(row)).sum();
        if squares.is_normal() { TEXT * count as f64 / squares } else { TEXT }
    });
    let weights = Weights {
        rough: ROUGH,
        sharp: SHARP,
        smooth: SMOOTH,
        ridge: RIDGE,
        texts: text_weights.collect(),
        axes: weights,
    };
    Ok((TableKernel { axes, texts: texts.to_vec(), weights }, Rows { placed, texts: grams }))
}
