//! Every layout, precision and SIMD level against the plain formula.

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::*;
use crate::simd::levels;
use crate::{Batch, Points};

const SHAPES: [(Metric, Profile); 14] = [
    (Metric::Dot, Profile::Identity),
    (Metric::Dot, Profile::Power { degree: 0, offset: 1.0 }),
    (Metric::Dot, Profile::Power { degree: 3, offset: 0.5 }),
    (Metric::Dot, Profile::Power { degree: 6, offset: -1.0 }),
    (Metric::Dot, Profile::Tanh { offset: -0.3 }),
    (Metric::SquaredDistance, Profile::Decay),
    (Metric::SquaredDistance, Profile::Matern { order: 0 }),
    (Metric::SquaredDistance, Profile::Matern { order: 1 }),
    (Metric::SquaredDistance, Profile::Matern { order: 2 }),
    (Metric::SquaredDistance, Profile::RadialSinc),
    (Metric::SincProduct, Profile::Identity),
    (Metric::Manhattan, Profile::Decay),
    (Metric::ChiSquared, Profile::Decay),
    (Metric::Minimum, Profile::Identity),
];

fn shapes(scale: f64) -> [Shape; SHAPES.len()] {
    SHAPES.map(|(metric, profile)| {
        let takes_scale = profile != Profile::Identity || metric == Metric::SincProduct;
        Shape::new(metric, profile, if takes_scale { scale } else { 1.0 })
    })
}

/// Feature `k` is non-zero with probability `density(k)`.
fn random(rng: &mut ChaCha8Rng, rows: usize, features: usize, density: fn(usize) -> f64) -> Points {
    let mut value = |at: usize| match rng.random_bool(density(at % features)) {
        true => rng.random_range(-1.0..2.0),
        false => 0.0,
    };
    Points::from_vec((0..rows * features).map(&mut value).collect(), features).unwrap()
}

fn all(points: &Points) -> Vec<u32> {
    (0..points.len() as u32).collect()
}

fn plain(shape: Shape, sources: &Points, targets: &Points) -> Vec<f64> {
    sources.rows().flat_map(|a| targets.rows().map(move |b| shape.eval(a, b))).collect()
}

#[test]
fn every_level_matches_the_plain_formula_within_its_bound() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let dense: fn(usize) -> f64 = |_| 1.0;
    let zipf: fn(usize) -> f64 = |feature| 0.9 / (1 + feature) as f64;
    // Queries are narrower, as wide, and wider than the sources.
    let cases = [
        (1, 1, dense),
        (3, 5, dense),
        (17, 17, dense),
        (40, 31, dense),
        (300, 300, dense),
        (30, 34, zipf),
        (400, 380, zipf),
    ];
    let mut checked_in_f32 = 0;
    for (features, query_features, density) in cases {
        let sources = random(&mut rng, 61, features, density);
        let queries = random(&mut rng, 139, query_features, density);
        let (batch, rows, own) = (Batch::from(queries.clone()), all(&queries), all(&sources));
        for shape in [0.05, 3.0].into_iter().flat_map(shapes) {
            for (targets, points) in
                [(Targets::queries(&batch, &rows), &queries), (Targets::sources(&own), &sources)]
            {
                let expected = plain(shape, &sources, points);
                let size = expected.iter().fold(1.0_f64, |most, value| most.max(value.abs()));
                for (name, level) in levels() {
                    let Some(gram) = shape.gram(&sources, level) else { continue };
                    let case = format!("{shape:?}, {features} features, {name}");
                    for (fast, plain) in
                        Packed::<f64>::new(&*gram, targets).block(&own).iter().zip(&expected)
                    {
                        assert!((fast - plain).abs() <= 1e-12 * size, "{case}: {fast} {plain}");
                    }
                    let Some((_, bound)) = gram.pack_single(targets) else { continue };
                    checked_in_f32 += 1;
                    for (&fast, plain) in
                        Packed::<f32>::new(&*gram, targets).block(&own).iter().zip(&expected)
                    {
                        let error = (f64::from(fast) - plain).abs();
                        assert!(
                            error <= bound.relative * plain + bound.absolute,
                            "{case}: {fast} {plain}"
                        );
                        assert!(plain.abs() <= bound.largest * 1.0001, "{case}: {plain}");
                    }
                }
            }
        }
    }
    assert!(checked_in_f32 > 200 * levels().len(), "{checked_in_f32}");
}

#[test]
fn binary_rows_are_counted_exactly_and_other_queries_still_work() {
    let mut rng = ChaCha8Rng::seed_from_u64(5);
    let mut binary = |rows, features| {
        let values = random(&mut rng, rows, features, |feature| [0.9, 0.1, 0.4][feature % 3]);
        let ones = values.as_slice().unwrap().iter().map(|&value| f64::from(value != 0.0));
        Points::from_vec(ones.collect(), features).unwrap()
    };
    let sources = binary(61, 90);
    let own = all(&sources);
    // Narrower, wider, with too many ones to count, and not binary.
    let others = [binary(300, 80), binary(139, 100), binary(9, 700), sources.times(0.5).unwrap()];
    for queries in others.into_iter().chain([sources.clone()]) {
        let batch = Batch::from(queries.clone());
        let rows = all(&queries);
        let targets = Targets::queries(&batch, &rows);
        for (shape, (name, level)) in
            shapes(0.05).into_iter().flat_map(|s| levels().into_iter().map(move |l| (s, l)))
        {
            let Some(gram) = shape.gram(&sources, level) else { continue };
            let values = Packed::<f64>::new(&*gram, targets).block(&own);
            let expected = plain(shape, &sources, &queries);
            for (fast, plain) in values.iter().zip(&expected) {
                assert!((fast - plain).abs() <= 1e-12 * plain.abs().max(1.0), "{shape:?}, {name}");
            }
            let Some((_, bound)) = gram.pack_single(targets) else { continue };
            for (&fast, plain) in
                Packed::<f32>::new(&*gram, targets).block(&own).iter().zip(expected)
            {
                let error = (f64::from(fast) - plain).abs();
                assert!(error <= bound.relative * plain + bound.absolute, "{shape:?}, {name}");
            }
        }
    }
    // A binary query has the same values beside one that is not.
    let gram = Shape::new(Metric::SquaredDistance, Profile::Decay, 0.05);
    let gram = gram.gram(&sources, crate::simd::level()).unwrap();
    let halved = sources.times(0.5).unwrap();
    let mixed = Points::collect([sources.row(3), halved.row(4)].into_iter(), 90, false);
    let beside = block(&*gram, 61, &Batch::from(mixed));
    let alone = block(&*gram, 61, &Batch::from(sources.gather(3..4)));
    assert_eq!(alone, Vec::from_iter(beside.into_iter().step_by(2)));
    assert!(gram.cost() < 2.0);
}

#[test]
fn near_points_far_from_the_origin_keep_their_distance() {
    let mut rows = vec![[0.0; 40]; 4];
    for (row, value) in rows.iter_mut().zip([1e8 + 1.0, 1e8 + 2.0, -1e8, -1e8 - 0.5]) {
        row[7] = value;
    }
    let sparse = Points::from_rows(&rows).unwrap();
    rows.iter_mut().for_each(|row| row[8..].fill(1e7));
    for points in [sparse, Points::from_rows(&rows).unwrap()] {
        for profile in [Profile::Decay, Profile::Matern { order: 0 }] {
            let shape = Shape::new(Metric::SquaredDistance, profile, 1.0);
            let gram = shape.gram(&points, crate::simd::level()).unwrap();
            assert!(gram.single_rounding().is_none());
            let values = block(&*gram, 4, &Batch::from(points.clone()));
            for (fast, plain) in values.iter().zip(plain(shape, &points, &points)) {
                assert!((fast - plain).abs() < 1e-14, "{fast} {plain}");
            }
        }
    }
}

#[test]
fn sums_are_right_at_every_level() {
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    let rows: Vec<Vec<f32>> = (0..GROUP).map(|_| (0..96).map(|_| rng.random()).collect()).collect();
    let rows: Vec<&[f32]> = rows.iter().map(Vec::as_slice).collect();
    let coefficients: Vec<f64> = (0..GROUP).map(|_| rng.random_range(-1.0..1.0)).collect();
    for (name, level) in levels() {
        let (mut values, mut absolute) = ([1.0; 83], [0.0; 83]);
        sums::add_group(
            level,
            &rows,
            &coefficients,
            &mut Sums { values: &mut values, absolute: Some(&mut absolute) },
        );
        for lane in 0..83 {
            let terms = || rows.iter().zip(&coefficients).map(|(row, c)| c * f64::from(row[lane]));
            assert!((values[lane] - 1.0 - terms().sum::<f64>()).abs() < 1e-5, "{name}");
            assert!((absolute[lane] - terms().map(f64::abs).sum::<f64>()).abs() < 1e-5, "{name}");
        }
    }
}

#[test]
fn stored_rows_and_lone_targets_give_the_same_sums_bit_for_bit() {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    for density in [(|_| 1.0) as fn(usize) -> f64, |feature| 0.9 / (1 + feature) as f64] {
        let points = random(&mut rng, 700, 60, density);
        let gram = Shape::new(Metric::SquaredDistance, Profile::Decay, 0.1)
            .gram(&points, crate::simd::level())
            .unwrap();
        let (rows, sources) = (all(&points), &all(&points)[..55]);
        let coefficients: Vec<f64> = sources.iter().map(|_| rng.random_range(-1.0..1.0)).collect();
        let packed = Packed::<f32>::new(&*gram, Targets::sources(&rows));
        let (mut direct, mut stored, mut alone) = (vec![0.0; 700], vec![0.0; 700], [0.0]);
        packed.add_product(sources, &coefficients, &mut Sums::plain(&mut direct));
        let mut cache = vec![vec![0.0; padded::<f32>(700)]; 55];
        packed.fill_rows(sources, cache.iter_mut().map(Vec::as_mut_slice));
        let cache: Vec<&[f32]> = cache.iter().map(Vec::as_slice).collect();
        add_rows(&cache, &coefficients, &mut Sums::plain(&mut stored));
        assert_eq!(direct, stored);
        let lone = Packed::<f32>::new(&*gram, Targets::sources(&[300]));
        lone.add_product(sources, &coefficients, &mut Sums::plain(&mut alone));
        assert_eq!(alone[0], direct[300]);
    }
}

#[test]
fn a_column_equals_its_lane_of_a_panel_bit_for_bit() {
    let (mut rng, mut columns) = (ChaCha8Rng::seed_from_u64(4), 0);
    for (features, query_features) in [(1, 1), (3, 5), (17, 17), (40, 31), (128, 128)] {
        let sources = random(&mut rng, 77, features, |_| 1.0);
        let batch = Batch::from(random(&mut rng, 1, query_features, |_| 1.0));
        let query = Targets::queries(&batch, &[0]);
        for (shape, (name, level)) in
            shapes(0.05).into_iter().flat_map(|p| levels().into_iter().map(move |level| (p, level)))
        {
            let gram = shape.gram(&sources, level).unwrap();
            let Some(column) = gram.column(query) else { continue };
            let lane = Packed::<f64>::new(&*gram, query).block(&all(&sources));
            assert_eq!(column[..77], lane[..], "{shape:?}, {features} features, {name}");
            columns += 1;
        }
    }
    assert_eq!(columns, 40 * levels().len());
}
