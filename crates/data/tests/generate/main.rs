//! The generators follow their stated laws, and the shipped files follow the generators.

use rkbs_data::generate::Generator;
use rkbs_kernel::{ErrorKind, Points};

fn rows(points: &Points) -> impl Iterator<Item = &[f64]> + Clone {
    points.as_slice().unwrap().chunks(points.features())
}

fn mean(values: impl Iterator<Item = f64> + Clone) -> f64 {
    values.clone().sum::<f64>() / values.count() as f64
}

fn all() -> impl Iterator<Item = (&'static str, Generator)> {
    Generator::NAMES.iter().map(|&name| (name, Generator::named(name).unwrap()))
}

#[test]
fn a_seed_fixes_the_rows_whatever_the_size() {
    for (name, generator) in all() {
        let (small, small_labels) = generator.clone().rows(50).seed(3).generate().unwrap();
        let (large, labels) = generator.clone().noise_columns(3).seed(3).generate().unwrap();
        assert!(rows(&small).zip(rows(&large)).all(|(a, b)| b.starts_with(a)), "{name}");
        assert_eq!(small_labels, labels[..50], "{name}");
        assert_ne!(small, generator.rows(50).seed(4).generate().unwrap().0, "{name}");
    }
}

#[test]
fn noise_columns_spread_like_the_shape_and_ignore_the_label() {
    for (name, generator) in all() {
        let (x, y) = generator.rows(40_000).noise_columns(1).generate().unwrap();
        let own = x.features() - 1;
        let shape = mean(rows(&x).flat_map(|row| &row[..own]).map(|value| value * value));
        let noise = mean(rows(&x).map(|row| row[own] * row[own]));
        assert!((noise / shape - 1.0).abs() < 0.03, "{name}: {noise} against {shape}");
        let link = mean(rows(&x).zip(&y).map(|(row, &label)| row[own] * f64::from(label)));
        assert!(link.abs() < 0.02 * noise.sqrt(), "{name}");
        assert!(mean(y.iter().map(|&label| f64::from(label))).abs() < 0.15, "{name}");
    }
}

#[test]
fn rings_have_their_radii_noise_and_alternating_labels() {
    let rings = Generator::rings().radii(&[1.0, 2.0, 3.0, 4.0]).noise(0.22).rows(20_000);
    let (x, y) = rings.noise_columns(1).noise_spread(7.0).generate().unwrap();
    for ring in 0..4 {
        let offsets = rows(&x).skip(ring).step_by(4).map(|p| p[0].hypot(p[1]) - (ring + 1) as f64);
        assert!(mean(offsets.clone()).abs() < 0.01);
        assert!((mean(offsets.map(|offset| offset * offset)).sqrt() - 0.22).abs() < 0.01);
        assert!(y.iter().skip(ring).step_by(4).all(|&label| label == [1, -1][ring % 2]));
    }
    assert!((mean(rows(&x).map(|row| row[2] * row[2])).sqrt() - 7.0).abs() < 0.1);
}

#[test]
fn a_checkerboard_has_unit_squares_unless_stretched() {
    let board = Generator::checkerboard().cells(4).noise_columns(8);
    for (generator, square) in [(board.clone(), 1.0), (board.extent(6.0), 3.0)] {
        let (x, y) = generator.generate().unwrap();
        for (row, &label) in rows(&x).zip(&y) {
            assert!(row.iter().all(|value| value.abs() <= 2.0 * square));
            let steps = (row[0] / square).floor() + (row[1] / square).floor();
            assert_eq!(steps % 2.0 == 0.0, label == 1);
        }
    }
}

#[test]
fn noiseless_erratic_labels_follow_the_formula() {
    let (x, y) = Generator::erratic().noise(0.0).generate().unwrap();
    for (row, &label) in rows(&x).zip(&y) {
        let (a, b) = (row[0], row[1]);
        let sum = f64::sin(1.3 * a + f64::cos(b)) + f64::cos(1.1 * b - 0.4 * a) + 0.03 * a;
        assert_eq!(sum.signum(), f64::from(label));
    }
}

#[test]
fn only_the_second_sample_is_rippled() {
    let (plain, rippled) = Generator::rippled().rows(200_000).samples().unwrap();
    assert_eq!((plain.len(), rippled.len()), (100_000, 100_000));
    // The mean of sin 6x is 0.45 times the normal mean of sin² 6x, which is 1/2.
    for (sample, expected) in [(plain, 0.0), (rippled, 0.225)] {
        assert!((mean(rows(&sample).map(|x| (6.0 * x[0]).sin())) - expected).abs() < 0.008);
        assert!((mean(rows(&sample).map(|x| x[0] * x[0])) - 1.0).abs() < 0.02);
    }
}

#[test]
fn bad_settings_are_refused_by_name() {
    let cases = [
        (Generator::moons().rows(0), ErrorKind::Parameter, "rows"),
        (Generator::moons().rows(usize::MAX), ErrorKind::Limit, "limit"),
        (Generator::moons().noise_columns(usize::MAX), ErrorKind::Limit, "noise columns"),
        (Generator::moons().noise(f64::NAN), ErrorKind::Parameter, "noise"),
        (Generator::moons().noise(f64::MAX), ErrorKind::Parameter, "overflow"),
        (Generator::moons().noise_spread(-1.0), ErrorKind::Parameter, "spread"),
        (Generator::moons().cells(4), ErrorKind::Parameter, "takes no cells"),
        (Generator::erratic().radii(&[1.0, 2.0]), ErrorKind::Parameter, "takes no radii"),
        (Generator::rings().radii(&[]), ErrorKind::Parameter, "two radii"),
        (Generator::checkerboard().cells(1), ErrorKind::Parameter, "cells"),
        (Generator::checkerboard().extent(0.0), ErrorKind::Parameter, "extent"),
    ];
    for (generator, kind, words) in cases {
        let error = generator.generate().unwrap_err();
        assert!(error.kind() == kind && error.to_string().contains(words), "{error}");
    }
    assert!(Generator::named("ring").unwrap_err().to_string().contains("rings"));
}

#[test]
fn shipped_files_are_the_default_output_to_four_decimals() {
    for (name, generator) in all() {
        let (x, y) = generator.generate().unwrap();
        let mut expected = generator.column_names().unwrap().join(",") + ",label\n";
        for (row, label) in rows(&x).zip(y) {
            expected.extend(row.iter().map(|value| format!("{value:.4},")));
            expected += &format!("{label}\n");
        }
        let path = format!("{}/../../datasets/{name}.csv", env!("CARGO_MANIFEST_DIR"));
        if std::env::var_os("RKBS_WRITE_DATASETS").is_some() {
            std::fs::write(&path, &expected).unwrap();
        }
        assert!(std::fs::read_to_string(&path).unwrap().lines().eq(expected.lines()), "{name}");
    }
}
