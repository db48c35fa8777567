//! Rows on a lattice, near one and off one, against the plain formula.

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::{HAS_FAST_PRODUCT, on_lattice};
use crate::gram::{Metric, Packed, Profile, Shape, Targets};
use crate::simd::levels;
use crate::{Batch, Points};

const RBF: Shape = Shape::new(Metric::SquaredDistance, Profile::Decay, 0.05);

/// Random pixels, each stored as `stored(feature, brightness)`.
fn pixels(seed: u64, rows: usize, features: usize, stored: fn(usize, f64) -> f64) -> Points {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let value = |at: usize| stored(at % features, f64::from(rng.random::<u8>()) / 255.0);
    Points::from_vec((0..rows * features).map(value).collect(), features).unwrap()
}

fn with_value(points: &Points, at: usize, value: f64) -> Points {
    let mut values = points.as_slice().unwrap().to_vec();
    values[at] = value;
    Points::from_vec(values, points.features()).unwrap()
}

/// Checks both precisions at every level, among the sources or against queries.
#[track_caller]
fn assert_matches(shape: Shape, sources: &Points, queries: Option<&Points>) {
    let others = queries.unwrap_or(sources);
    let batch = Batch::from(others.clone());
    let [own, rows] = [sources, others].map(|points| Vec::from_iter(0..points.len() as u32));
    let targets = queries.map_or(Targets::sources(&rows), |_| Targets::queries(&batch, &rows));
    let plain = sources.rows().flat_map(|a| others.rows().map(move |b| shape.eval(a, b)));
    let plain = Vec::from_iter(plain);
    for (name, level) in levels() {
        let gram = shape.gram(sources, level).unwrap();
        for (fast, plain) in Packed::<f64>::new(&*gram, targets).block(&own).iter().zip(&plain) {
            assert!((fast - plain).abs() <= 1e-12, "{shape:?}, {name}: {fast} {plain}");
        }
        let Some((_, bound)) = gram.pack_single(targets) else { continue };
        for (&fast, plain) in Packed::<f32>::new(&*gram, targets).block(&own).iter().zip(&plain) {
            let error = (f64::from(fast) - plain).abs();
            assert!(error <= bound.relative * plain + bound.absolute, "{shape:?}, {name}: {error}");
        }
    }
}

#[test]
fn pixels_are_counted_however_they_were_stored() {
    let ways: [fn(usize, f64) -> f64; 5] = [
        |_, value| value,
        |_, value| 2.0 * value - 1.0,
        |feature, value| value - (feature as f64).sin(),
        |_, value| f64::from(value as f32),
        |_, value| (value * 1e6).round() / 1e6,
    ];
    let profiles = [Profile::Decay, Profile::Matern { order: 0 }, Profile::RadialSinc];
    for (stored, features) in ways.into_iter().zip([32, 33, 47, 100, 64]) {
        let sources = pixels(1, 41, features, stored);
        for shape in profiles.map(|profile| Shape { profile, ..RBF }) {
            assert_eq!(on_lattice(shape, &sources).is_some(), HAS_FAST_PRODUCT, "{features}");
            assert_matches(shape, &sources, None);
            assert_matches(shape, &sources, Some(&pixels(2, 23, features, stored)));
        }
    }
}

#[test]
fn one_value_off_the_lattice_or_far_out_on_it_is_not_rounded() {
    let sources = pixels(1, 100, 40, |_, value| value);
    let queries = pixels(2, 9, 40, |_, value| value);
    // Between two steps, past a 16-bit number, and past any whole one.
    for value in [0.5001, 100.0, -300.0, 1e17] {
        // The step is not read from this row.
        let spoilt = with_value(&sources, 2 * 40 + 7, value);
        assert!(on_lattice(RBF, &spoilt).is_none(), "{value}");
        assert_matches(RBF, &spoilt, None);
        assert_matches(RBF, &sources, Some(&with_value(&queries, 50, value)));
    }
    for features in [31, 45] {
        assert_matches(RBF, &sources, Some(&pixels(3, 9, features, |_, value| value)));
    }
}

#[test]
fn the_longest_distances_do_not_overflow() {
    let shape = Shape { scale: 1e-9, ..RBF };
    let rows =
        |far: f64| Points::from_rows(&[[0.0; 32], [1.0; 32], [far; 32], [-far; 32]]).unwrap();
    for (far, fits) in [(3950.0, true), (4100.0, false)] {
        assert_eq!(on_lattice(shape, &rows(far)).is_some(), fits && HAS_FAST_PRODUCT);
        assert_matches(shape, &rows(far), None);
    }
}
